// Lets one panel, or two, fill the page, and hides series. Both choices live in the address.

import * as address from "./address.js";
import { add, all, isShown } from "./dom.js";
import { isForControl } from "./player.js";

// What stays in view: the headline with whatever shares its line, and the bars.
const KEPT = ":not(main, .column):has(> .headline), :is(main, .column) > .headline, .step-bar, .run-bar, .fault";
let shown = "";
// The panels of the whole page, when it was last in view.
let offered = [];

const cards = () => all("main [data-panel]");
const nameOf = (card) => card.dataset.panel;
const holds = (focus, card) => `-${focus}-`.includes(`-${nameOf(card)}-`);
const focused = () => cards().filter((card) => holds(address.query.focus, card));

function focus(chosen) {
  all(".waiting").forEach((card) => card.classList.remove("waiting"));
  const names = cards().filter((card) => chosen.includes(card)).map(nameOf);
  address.set({ focus: [...new Set(names)].join("-") || null });
}

function alone(card) {
  const waiting = all(".waiting");
  if (waiting.length) focus([...waiting, card]);
  else focus(focused().length === 1 && focused()[0] === card ? [] : [card]);
}

/** Joins the panel that waits for a partner, or else shows the page and waits for one. */
function pair(card) {
  if (all(".waiting").length) return focus(card.matches(".waiting") ? [] : [...all(".waiting"), card]);
  focus([]);
  card.classList.add("waiting");
}

function addTools(card) {
  const tools = add(card, "div", "panel-tools");
  for (const [name, title] of [["pair", "Show beside one other panel"], ["alone", "Fill the page, or go back"]]) {
    Object.assign(add(tools, "button", name), { title, ariaLabel: title });
  }
}

function arrange(main, chosen) {
  all("[data-role]", main).forEach((element) => delete element.dataset.role);
  main.dataset.focused = chosen.length || "";
  if (!chosen.length) return;
  const isWanted = (element) => !element.closest(".column") || chosen.some((card) => element.closest(".column").contains(card));
  for (const element of [...all(KEPT, main).filter(isWanted), ...chosen]) {
    element.dataset.role = chosen.includes(element) ? "focused" : "kept";
    for (let outer = element.parentElement; outer !== main; outer = outer.parentElement) outer.dataset.role ??= "around";
  }
}

/** Arranges the page for a whole view. A focus that it can never meet is taken out of the address. */
export function showFocus({ figures, values, refreshMs }) {
  const main = all("main").find((one) => !one.closest(".when[hidden]"));
  if (!main) return;
  const isComing = (card) => refreshMs === 0 && !card.hidden;
  const exists = (card) => !card.closest(".when[hidden]") && (!card.dataset.figure || card.dataset.figure in figures || isComing(card));
  const chosen = cards().filter((card) => holds(values.focus, card) && exists(card)).slice(0, 2);
  const names = chosen.map(nameOf).join();
  if (names !== shown || main.dataset.focused === undefined) arrange(main, chosen);
  shown = names;
  const isStacked = chosen.length === 2 && chosen[0].parentElement === chosen[1].parentElement && getComputedStyle(chosen[0].parentElement).flexDirection === "column";
  main.classList.toggle("stacked", isStacked);
  if (!chosen.length && refreshMs === null && address.query.focus === values.focus) address.amend({ focus: null });
}

/** Gives the panels in view their buttons and their keys. */
export function offerPanels() {
  const visible = cards().filter(isShown);
  visible.filter((card) => !card.querySelector(":scope > .panel-tools")).forEach(addTools);
  if (!shown) offered = visible;
  else if (!offered[0]?.isConnected) offered = cards().filter((card) => !card.closest(".when[hidden]"));
}

function toggleSeries(element) {
  const key = `${element.closest("[data-figure]").dataset.figure}:${element.dataset.series}`;
  const hidden = new Set(address.query.hide?.split(","));
  if (!hidden.delete(key)) hidden.add(key);
  address.set({ hide: [...hidden].join(",") || null });
}

export function listenToPanels() {
  document.addEventListener("click", ({ target }) => {
    const card = target.closest("[data-panel]");
    if (target.matches("[data-series]")) toggleSeries(target);
    else if (target.matches(".panel-tools .alone")) alone(card);
    else if (target.matches(".panel-tools .pair")) pair(card);
  });
  document.addEventListener("keydown", (event) => {
    // By the key's place, since with Shift its character depends on the keyboard's language.
    const digit = event.code.match(/^(?:Digit|Numpad)(\d)$/)?.[1];
    const isBack = event.key === "Escape" && !address.query.present && !document.querySelector(".menu[open]");
    if (isForControl(event)) return;
    if (digit) event.preventDefault();
    const card = offered[digit - 1];
    if (digit === "0" || isBack) focus([]);
    else if (card && event.shiftKey) focus([...focused().slice(0, 1), card]);
    else if (card) alone(card);
  }, { capture: true });
}
