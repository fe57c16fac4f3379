// The step slider, play and pause, and their keys.

import { all, isShown } from "./dom.js";

let playing = false;
let seekTo = () => {};
let isBehind = () => false;

const slider = () => all("[data-step]").find(isShown);

function seek(step) {
  const track = slider();
  if (!track) return;
  track.value = step;
  seekTo(Number(track.value));
}

export function stepBy(change) {
  pause();
  seek(Number(slider()?.value) + change);
}

function showPlaying(on) {
  playing = on;
  const button = document.querySelector("[data-play]");
  button?.classList.toggle("playing", Boolean(on));
  button?.setAttribute("aria-label", on ? "Pause" : "Play");
}

export function pause() {
  showPlaying(false);
}

export function play() {
  const track = slider();
  if (!track) return;
  if (track.value === track.max) seek(1);
  const run = { due: 0 };
  showPlaying(run);
  requestAnimationFrame(function tick(now) {
    if (playing !== run) return;
    if (!track.isConnected || track.value === track.max) return pause();
    // Play waits for the pictures: it shows every step rather than keep the pace.
    if (now >= run.due && !isBehind()) {
      run.due = now + 1000 / document.querySelector('[data-key="speed"]').value - 8;
      seek(Number(track.value) + 1);
    }
    requestAnimationFrame(tick);
  });
}

/** Whether a key press belongs to the control that has the focus. */
export function isForControl(event) {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("dialog")) return true;
  if (target.matches("textarea")) return true;
  if (target.matches("input[type=text]")) return !key.startsWith("Page");
  if (key === " ") return target === document.activeElement && target.matches("button, summary, select, input:not([type=range])");
  if (key.startsWith("Arrow")) return !event.shiftKey && target.matches("select, [type=range]:not([data-step])");
  // A list that was used with the mouse keeps only its arrows.
  return target.matches("html:not(.pointing) select") && !key.startsWith("Page");
}

/** `onSeek(step)` is told each step asked for; play holds back while `behind()`. */
export function listenToPlayer(onSeek, behind) {
  [seekTo, isBehind] = [onSeek, behind];
  const jump = (step) => {
    pause();
    seek(step);
  };
  document.addEventListener("seek", ({ detail }) => jump(detail));
  document.addEventListener("input", ({ target }) => target.matches("[data-step]") && jump(target.value));
  document.addEventListener("click", ({ target }) => {
    if (target.closest("[data-play]")) (playing ? pause : play)();
    else if (target.closest(".step-bar [data-set]")) pause();
  });
  addEventListener("keydown", (event) => {
    if (event.defaultPrevented || isForControl(event) || !slider()) return;
    const stride = event.shiftKey ? 10 : 1;
    const commands = {
      " ": playing ? pause : play,
      ArrowRight: () => stepBy(stride),
      ArrowLeft: () => stepBy(-stride),
      Home: () => jump(1),
      End: () => jump(slider().max),
    };
    if (!commands[event.key]) return;
    event.preventDefault();
    commands[event.key]();
  });
}
