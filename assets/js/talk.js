// Presentation mode, and moving through a deck of scenes.

import * as address from "./address.js";
import { isForControl, pause, play, stepBy } from "./player.js";
import { read, whileBusy } from "./server.js";

const SCENES_AHEAD = 3;
let deck = { name: null, scenes: [] };
let preparing = null;

const presenting = () => address.query.present === "on";
const position = () => Math.min(Math.max(parseInt(address.query.scene) || 1, 1), deck.scenes.length);

async function load(name) {
  const answer = await read(fetch(`/api/decks/${encodeURIComponent(name)}`, { method: "POST" }));
  deck = { name, scenes: answer.scenes ?? [] };
}

/** Has the server compute the scenes after the one with this number. */
async function prepare(number) {
  preparing?.abort();
  const { signal } = (preparing = new AbortController());
  for (const scene of deck.scenes.slice(number, number + SCENES_AHEAD)) {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, signal };
    await read(fetch("/api/decks/prepare", { ...request, body: JSON.stringify(scene) }));
  }
}

function openScene(number) {
  const scene = deck.scenes[number - 1];
  if (!scene) return;
  pause();
  address.go(scene.address, { present: "on", deck: deck.name, scene: String(number) });
  document.addEventListener("painted", () => prepare(number), { once: true });
  if (scene.play) document.addEventListener("painted", play, { once: true });
}

function move(change) {
  if (address.query.deck) openScene(position() + change);
  else stepBy(change);
}

/** Makes the page's look follow the address. */
export async function showTalk() {
  document.documentElement.classList.toggle("presenting", presenting());
  const { deck: name } = address.query;
  if (name && name !== deck.name) await load(name);
  const scene = address.query.deck && deck.scenes[position() - 1];
  document.documentElement.classList.toggle("in-deck", Boolean(scene));
  const caption = document.getElementById("caption");
  if (!caption) return;
  caption.textContent = scene ? scene.caption : "";
  document.getElementById("scene-count").textContent = scene ? `${position()} / ${deck.scenes.length}` : "";
}

function fullScreen() {
  // Refused without a click or a key press, or by policy; the talk then runs in the window.
  document.documentElement.requestFullscreen?.().catch(() => {});
}

const commands = {
  present() {
    fullScreen();
    address.set({ present: "on" });
  },
  exit() {
    preparing?.abort();
    if (document.fullscreenElement) document.exitFullscreen();
    document.documentElement.classList.remove("with-controls");
    address.set({ present: null, deck: null, scene: null });
  },
  controls: () => document.documentElement.classList.toggle("with-controls"),
  next: () => move(1),
  previous: () => move(-1),
};

export function listenToTalk() {
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-command], [data-deck]");
    if (!button) return;
    const { command, deck: name } = button.dataset;
    commands[command]?.();
    if (!name) return;
    fullScreen();
    whileBusy(load(name).then(() => openScene(1)));
  });
  // A control used with the mouse would otherwise keep the speaker's keys: C would pick "Cliff".
  const handBackKeys = (control) => presenting() && control?.closest(".pointing") && control.blur();
  document.addEventListener("change", ({ target }) => handBackKeys(target));
  document.addEventListener("click", ({ target }) => handBackKeys(target.closest("button")));
  document.addEventListener("fullscreenchange", () => document.fullscreenElement || commands.exit());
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
      Escape: commands.exit,
    };
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const command = (presenting() ? inTalk : { p: commands.present })[key];
    if (!command) return;
    event.preventDefault();
    command();
  });
}
