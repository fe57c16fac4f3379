// Presentation mode, and moving through a deck of scenes.

import { acted } from "./actions.js";
import * as address from "./address.js";
import { showCaption } from "./caption.js";
import { around, deck, load, prepare, stopPreparing, viewOf } from "./deck.js";
import { showMarkup } from "./dom.js";
import { isForControl, play, stepBy } from "./player.js";
import { supply, whileBusy } from "./server.js";
import { isSpeaker, listenToOther, openNotes, restartClock, showNotes, tellOther } from "./speaker.js";

const END = { slide: "<p>The end</p>" };
const OPENING_NOTES_MS = 2000;
const PAINTING_MS = 150;
const root = document.documentElement;
// The number of the scene that is on its way, and the one that is to play once it shows.
let coming = null;
let toPlay = null;
let notesOpened = -Infinity;

const presenting = () => address.query.present === "on";
const position = () => Math.min(Math.max(parseInt(address.query.scene) || 1, 1), deck.scenes.length);
const shownAt = (number) => (isSpeaker ? (deck.scenes[number] ?? END) : deck.scenes[number - 1]);
const shown = () => (presenting() && address.query.deck === deck.name ? shownAt(position()) : undefined);

/** The last scene stays up until the next is ready. */
async function openScene(number) {
  if (!deck.scenes[number - 1]) return;
  const scene = shownAt(number);
  coming = number;
  if (!isSpeaker && scene.address && !viewOf(scene.address)) await whileBusy(prepare([scene.address]));
  if (coming !== number) return;
  [coming, toPlay] = [null, scene.play && !isSpeaker ? scene : null];
  // Behind a slide, the view that follows it is drawn already.
  const behind = scene.address || deck.scenes.slice(number).find((next) => next.address)?.address;
  supply(() => viewOf(behind), String(number));
  address.go(behind ?? address.path, { present: "on", deck: deck.name, scene: String(number) });
}

async function begin(name, number) {
  if (!address.query.deck) sessionStorage.talkBegan = address.href();
  await load(name);
  await openScene(number);
}

function move(change) {
  if (address.query.deck) openScene((coming ?? position()) + change);
  else stepBy(change);
}

/** Makes the page's look follow the address. */
export async function showTalk() {
  root.classList.toggle("presenting", presenting());
  const { deck: name } = address.query;
  if (name && name !== deck.name) await load(name);
  const [scene, slide] = [shown(), document.getElementById("slide")];
  root.classList.toggle("in-deck", Boolean(scene));
  slide.hidden = !scene || Boolean(scene.address);
  document.getElementById("page")?.toggleAttribute("inert", !slide.hidden);
  showMarkup(slide, scene?.slide ?? "");
  showCaption(scene);
  if (!scene) return;
  document.getElementById("scene-count").textContent = `${position()} / ${deck.scenes.length}`;
  if (isSpeaker) showNotes(deck.scenes, position());
  if (!coming) tellOther(deck.name, position());
}

function onPainted({ detail: view }) {
  const scene = shown();
  if (!scene || !view.values || view.asked.scene !== address.query.scene) return;
  showCaption(scene, view);
  if (toPlay === scene) play();
  toPlay = null;
  // Not before this picture is on the screen.
  setTimeout(() => shown() && !isSpeaker && !coming && prepare(around(position())), PAINTING_MS);
}

function fullScreen() {
  // A message may name the speaker's files, and is not for the audience.
  document.getElementById("toast").hidden = true;
  // Refused without a click or a key press, or by policy; the talk then runs in the window.
  root.requestFullscreen?.().catch(() => {});
}

const commands = {
  present() {
    const pinned = !presenting() && document.querySelector('[data-deck="pinned"]');
    if (pinned) return pinned.click();
    fullScreen();
    address.set({ present: "on" });
  },
  exit() {
    if (!presenting() || isSpeaker) return;
    const began = address.query.deck && sessionStorage.talkBegan;
    const outside = { present: null, deck: null, scene: null };
    coming = null;
    stopPreparing();
    if (document.fullscreenElement) document.exitFullscreen();
    root.classList.remove("with-controls");
    if (began) address.go(began, outside);
    else address.set(outside);
  },
  notes() {
    notesOpened = performance.now();
    openNotes(address.query.deck ?? "pinned", address.query.scene ?? "1");
  },
  controls: () => root.classList.toggle("with-controls"),
  next: () => move(1),
  previous: () => move(-1),
  return: () => address.query.deck && openScene(position()),
  restart: restartClock,
};

export function listenToTalk() {
  listenToOther((name, number, isFresh) => {
    if (isFresh || name !== address.query.deck) begin(name, number);
    else openScene(number);
  });
  if (isSpeaker) setTimeout(() => begin(address.query.deck, parseInt(address.query.scene) || 1));
  document.addEventListener("worded", () => showCaption(shown()));
  document.addEventListener("painted", onPainted);
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-command], [data-deck]");
    if (!button) return;
    const { command, deck: name } = button.dataset;
    commands[command]?.();
    if (!name) return;
    fullScreen();
    whileBusy(acted().then(() => begin(name, 1)).then(() => tellOther(name, 1, true)));
  });
  // A control used with the mouse would otherwise keep the speaker's keys: C would pick "Cliff".
  const handBackKeys = (control) => presenting() && control?.closest(".pointing") && control.blur();
  document.addEventListener("change", ({ target }) => handBackKeys(target));
  document.addEventListener("click", ({ target }) => handBackKeys(target.closest("button")));
  // In full screen the browser keeps Esc to itself. A new window ends full screen too.
  document.addEventListener("fullscreenchange", () => {
    if (!document.fullscreenElement && performance.now() - notesOpened > OPENING_NOTES_MS) commands.exit();
  });
  document.addEventListener("keydown", (event) => {
    if (isForControl(event)) return;
    const inTalk = {
      ArrowRight: commands.next,
      PageDown: commands.next,
      ArrowLeft: commands.previous,
      PageUp: commands.previous,
      ArrowUp: () => stepBy(1),
      ArrowDown: () => stepBy(-1),
      c: commands.controls,
      r: commands.return,
      n: address.query.deck && !isSpeaker && commands.notes,
      Escape: commands.exit,
    };
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const command = { p: commands.present, ...(presenting() && inTalk) }[key];
    if (!command) return;
    event.preventDefault();
    command();
  });
}
