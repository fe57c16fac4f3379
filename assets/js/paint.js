// Puts a view from the server into the page's slots.

import { all, tell } from "./dom.js";
import { drawFigures, showStep } from "./figures.js";
import { offerPanels, showFocus } from "./panels.js";

let turn = 0;
let flags = new Set();
let shownParts = new WeakMap();

export function showProblem(message) {
  const problem = document.getElementById("problem");
  problem.textContent = message ?? "";
  problem.hidden = !message;
}

export function showIfFlagged(element) {
  const flag = element.dataset.when;
  element.hidden = flag.startsWith("!") ? flags.has(flag.slice(1)) : !flags.has(flag);
}

export function forgetView() {
  [flags, shownParts] = [new Set(), new WeakMap()];
}

function showParts(parts) {
  for (const [name, children] of Object.entries(parts)) {
    const slot = document.getElementById(`part-${name}`);
    const json = JSON.stringify(children);
    // A box that is being typed in is ahead of the server.
    if (!slot || shownParts.get(slot) === json || slot.querySelector("[data-saves]:focus")) continue;
    shownParts.set(slot, json);
    window.dash_clientside.set_props(slot.id, { children });
  }
}

/**
 * What is worth painting while a newer picture of a drag is on its way: the chart under the hand,
 * and the other figures in turn. Tables wait for the hand to rest.
 */
export function hurried(view) {
  const entries = Object.entries(view.figures);
  const others = entries.filter(([, figure]) => !figure.handles?.onDrag);
  const due = others[turn++ % (others.length + 1)];
  const figures = Object.fromEntries(entries.filter((entry) => entry === due || !others.includes(entry)));
  return { ...view, figures, parts: {} };
}

/** A `whole` view also clears what it leaves out. `latest` says that no newer step is wanted. */
export async function paint(view, whole, latest) {
  if (whole) {
    document.querySelector("[data-page]").dataset.painted = "";
    flags = new Set(view.flags);
    all("[data-when]").forEach(showIfFlagged);
    showFocus(view);
  }
  for (const element of all("[data-text]")) {
    const text = view.texts[element.dataset.text] ?? (whole ? "" : element.textContent);
    if (element.textContent !== text) element.textContent = text;
  }
  // A caption that takes up the headline must have its height before the figures get theirs.
  if (whole) tell("worded");
  showParts(view.parts);
  await drawFigures(view.figures, whole, view.refreshMs === 0);
  if (view.steps) showStep(view.steps, latest);
  if (whole) offerPanels();
  tell("painted", { values: view.values, steps: view.steps, asked: view.asked });
}
