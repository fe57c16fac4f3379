// The speaker's window: this app once more, a scene ahead, beside the notes and a clock.

import * as address from "./address.js";
import { showMarkup } from "./dom.js";

export const isSpeaker = "speaker" in address.query;
// Only the window that opened the notes is kept in step with them.
const name = address.query.speaker ?? (sessionStorage.speaker ??= crypto.randomUUID());
const channel = new BroadcastChannel(name);
const byId = (id) => document.getElementById(id);
let agreed = null;

export function openNotes(deck, scene) {
  const query = new URLSearchParams({ present: "on", deck, scene, speaker: name, theme: document.documentElement.dataset.theme });
  open(`/scenes?${query}`, "", "popup,noopener,width=1100,height=640");
}

/** Tells the other window where the talk is, unless the news came from there. */
export function tellOther(deck, number, isFresh = false) {
  if (isFresh || agreed !== `${deck} ${number}`) channel.postMessage({ deck, number, isFresh });
  agreed = `${deck} ${number}`;
}

export function showNotes(scenes, number) {
  const scene = scenes[number - 1];
  showMarkup(byId("now"), scene?.caption || scene?.slide || "");
  showMarkup(byId("notes"), scene?.notes ?? "");
  byId("speaker-count").textContent = `${number} / ${scenes.length}`;
}

function tick() {
  const seconds = Math.floor((Date.now() - sessionStorage.began) / 1000);
  byId("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  byId("time").textContent = new Date().toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
}

export function restartClock() {
  sessionStorage.began = Date.now();
  tick();
}

/** `follow(deck, number, isFresh)` is told where the other window has gone. */
export function listenToOther(follow) {
  channel.onmessage = ({ data: { deck, number, isFresh } }) => {
    agreed = `${deck} ${number}`;
    if (isFresh) restartClock();
    follow(deck, number, isFresh);
  };
  if (!isSpeaker) return;
  agreed = `${address.query.deck} ${address.query.scene}`;
  document.documentElement.classList.add("speaker");
  sessionStorage.began ??= Date.now();
  tick();
  setInterval(tick, 500);
}
