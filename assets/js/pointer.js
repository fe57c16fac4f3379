// Reports clicks and drags on a figure as events.

import { decode } from "./arrays.js";
import { rem, tell } from "./dom.js";
import { geometryOf } from "./plotly.js";

const SLIP = 4; // A press that moves no more pixels than this is a click.
const DOUBLE_CLICK_MS = 300;

/** Where a pointer event falls in data units, kept within the axes, and whether it was inside. */
export function locate(slot, event) {
  const { across, up } = geometryOf(slot.plot);
  const box = slot.plot.getBoundingClientRect();
  const [left, top] = [event.clientX - box.left, event.clientY - box.top];
  const within = ({ start, length }, pixel) => Math.min(Math.max(pixel, start), start + length);
  const [x, y] = [within(across, left), within(up, top)];
  return { x: across.toValue(x), y: up.toValue(y), inside: x === left && y === top };
}

/** The index, as text, of the node or point under the pointer; empty if there is none. */
function pointUnder(slot, event) {
  const flat = decode(slot.figure.handles?.points ?? slot.figure.nodes);
  const { across, up } = geometryOf(slot.plot);
  const box = slot.plot.getBoundingClientRect();
  const [left, top] = [event.clientX - box.left, event.clientY - box.top];
  // Among dense nodes there must still be room to click beside them.
  const spacing = Math.sqrt((across.length * up.length) / (flat.length / 2));
  let [nearest, gap] = ["", Math.min(0.8 * rem(), Math.max(spacing / 3, 3))];
  for (let k = 0; k < flat.length; k += 2) {
    const distance = Math.hypot(across.toPixel(flat[k]) - left, up.toPixel(flat[k + 1]) - top);
    if (distance < gap) [nearest, gap] = [String(k / 2), distance];
  }
  return nearest;
}

/** Calls `moved` once the press has become a drag, or else `clicked` as it ends. */
function followPress(press, moved, clicked) {
  const ended = new AbortController();
  const on = (name, listener) => addEventListener(name, listener, { signal: ended.signal });
  let dragging = false;
  on("pointermove", (event) => {
    dragging ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > SLIP;
    if (dragging) moved(event);
  });
  on("pointercancel", () => ended.abort());
  on("pointerup", () => {
    ended.abort();
    if (!dragging) clicked();
  });
}

export function listenToPointer(slot) {
  let [isSecond, waiting] = [false, null];
  function click(detail) {
    if (isSecond) clearTimeout(waiting);
    // A double click undoes a zoom, so on a zoomed map the first click waits to see.
    else if (slot.figure.zoomed) waiting = setTimeout(() => tell("act", detail), DOUBLE_CLICK_MS);
    else tell("act", detail);
  }
  // Only mouse events count clicks.
  slot.stage.addEventListener("mousedown", ({ detail }) => (isSecond = detail > 1), { capture: true });
  slot.stage.addEventListener("pointerdown", (press) => {
    isSecond = false;
    const { byStep, handles, onClick } = slot.figure;
    const { x, y, inside } = locate(slot, press);
    const argument = handles || onClick ? pointUnder(slot, press) : "";
    if (press.button || !(inside || argument) || press.target.closest("[data-series]")) return;
    function moved(event) {
      const { x, y } = locate(slot, event);
      if (argument && handles?.onDrag) tell("dragged", { action: handles.onDrag, gesture: { argument, x, y } });
      else if (byStep) tell("seek", Math.round(x));
    }
    if (byStep) tell("seek", Math.round(x));
    followPress(press, moved, () => onClick && click({ action: onClick, gesture: { argument, x, y } }));
  });
  slot.stage.addEventListener("pointermove", (event) => {
    if (event.buttons || !slot.figure.handles?.onDrag) return;
    slot.stage.classList.toggle("grabbing", pointUnder(slot, event) !== "");
  });
}
