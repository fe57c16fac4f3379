// Tells where one act of the user ends and the next begins: for Back, and for double clicks.

import * as address from "./address.js";
import { commitTyping } from "./controls.js";
import { tell } from "./dom.js";

const ONE_OFF = "[data-action], [data-download], [data-deck]";
const STEP_KEYS = /^(Arrow|Home|End)/;
let source = null;
let first = null;

/** Input from the same `lasting` source, such as one box or one slider, is all one change. */
function begin(lasting = null) {
  if (!lasting || lasting !== source) address.beginChange();
  source = lasting;
}

const isText = (element) => element.matches("input[type=text], textarea");

function onKey({ key, repeat, target }) {
  const { classList } = document.documentElement;
  if (key === "Tab") classList.remove("pointing");
  if (isText(target)) return;
  // Space would press again the button that was clicked last. It belongs to the player.
  if (key === " " && classList.contains("pointing") && !target.closest("dialog")) target.blur();
  if (!repeat && key !== "Shift") begin(STEP_KEYS.test(key) ? target : null);
}

/** The second click of two repeats the first if that may be repeated, whatever is there by now. */
function onClick(event) {
  const button = event.target.closest("button, a, [data-link]");
  commitTyping();
  if (!event.detail) begin();
  if (event.detail < 2) return (first = button && { button, ...button.dataset });
  if (!first || (button === first.button && !first.action && !button.matches(ONE_OFF))) return;
  event.stopPropagation();
  event.preventDefault();
  if (first.repeats) tell("act", { action: first.action, gesture: { argument: first.argument } });
}

export function listenToGestures() {
  const on = (name, listener) => addEventListener(name, listener, { capture: true });
  on("pointerdown", ({ target }) => {
    document.documentElement.classList.add("pointing");
    commitTyping();
    begin();
    source = target;
  });
  on("input", ({ target }) => begin(target.matches("[type=range], [type=text]") ? target : null));
  on("keydown", onKey);
  on("click", onClick);
  on("drop", () => begin());
  on("popstate", () => begin());
  // Enter ends a spell of typing.
  on("change", ({ target }) => isText(target) && (source = null));
}
