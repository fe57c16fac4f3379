// Controls: input becomes a change of the address, and the server's values are shown in them.

import * as address from "./address.js";
import { all, isShown } from "./dom.js";

const TYPING_PAUSE_MS = 500;
let values = {};
let errors = {};
let typing = null;

const isText = (element) => element.type === "text";
const listed = (value) => value.split(",").map((name) => name.trim());

function nearestStop(element, value) {
  const gaps = element.dataset.stops.split(" ").map((stop) => Math.abs(stop - value));
  return gaps.indexOf(Math.min(...gaps));
}

const formulaOf = (menu) => menu.matches("select") && menu.parentElement.querySelector(":scope > .formula");

/** A menu that ends in "Formula…" keeps its box open for any value that it does not list. */
function syncMenu(menu, value) {
  const formula = formulaOf(menu);
  if (!formula) return (menu.value = value);
  const asked = menu.dataset.key in errors ? (address.query[menu.dataset.key] ?? value) : value;
  formula.hidden = [...menu.options].some((option) => option.value === asked) && !formula.contains(document.activeElement);
  menu.value = formula.hidden ? asked : "";
}

function openFormula(menu) {
  const formula = formulaOf(menu);
  const box = formula.querySelector("input");
  formula.hidden = false;
  box.value ||= menu.selectedOptions[0].dataset.formula;
  box.focus();
  box.select();
  commit(box);
}

/** Gives menus the entries that depend on the state: pairs of name and label, by key. */
export function showOptions(options) {
  for (const [key, entries] of Object.entries(options)) {
    for (const menu of all(`select[data-key="${key}"]`)) {
      const present = all("option:not([data-formula])", menu);
      if (JSON.stringify(present.map(({ value, textContent }) => [value, textContent])) === JSON.stringify(entries)) continue;
      present.forEach((option) => option.remove());
      menu.prepend(...entries.map(([name, label]) => new Option(label, name)));
      sync(menu);
    }
  }
}

/** Opens the folded group around a control, once for each value other than its default. */
function unfold(element) {
  const { key } = element.dataset;
  if (element.unfoldedFor === address.query[key]) return;
  element.unfoldedFor = address.query[key];
  const fold = key in address.query && element.closest("details.group");
  if (fold && JSON.parse(fold.closest("[data-defaults]").dataset.defaults)[key] !== address.query[key]) fold.open = true;
}

/** Shows the current value in one control. */
export function sync(element) {
  const { key, set, stops, tick } = element.dataset;
  if (set) {
    const chosen = Object.entries(JSON.parse(set)).filter(([, value]) => value !== null);
    const holds = chosen.every(([name, value]) => values[name] === value);
    if (chosen.length) element.setAttribute("aria-pressed", holds);
  }
  if (!(key in values)) return;
  unfold(element);
  const value = values[key];
  if (stops) {
    element.setAttribute("aria-valuetext", value);
    element.classList.toggle("unset", isNaN(value));
    if (!isNaN(value)) element.value = nearestStop(element, value);
  } else if (tick) element.checked = listed(value).includes(tick);
  else if (element.type === "checkbox") element.checked = value === "on";
  else if (!isText(element)) syncMenu(element, value);
  else if (!element.dataset.typed && !element.closest(".formula[hidden]")) {
    const text = key in errors ? (address.query[key] ?? value) : value;
    const isListed = element.closest(".formula") && all("option", element.closest(".control")).some((o) => o.value === text);
    if (!isListed && element.value !== text) element.value = text;
  }
}

/** Takes the server's values, but for those that the user has changed since `asked`. */
export function showValues(answered, asked) {
  const fresh = Object.entries(answered).map(([key, value]) => [
    key,
    asked[key] === address.query[key] ? value : (address.query[key] ?? value),
  ]);
  values = Object.fromEntries(fresh);
}

/** Presses the button of a named step. Frames bring no values, and most need nothing done. */
export function showJump() {
  const [before, step] = [values.step, address.query.step ?? "stop"];
  values.step = step;
  if (isNaN(before) || isNaN(step)) all(".step-bar [data-set]").forEach(sync);
}

export function showErrors(messages) {
  errors = messages;
  const homeless = new Set(Object.keys(errors));
  for (const element of all("[data-error]")) {
    const message = errors[element.dataset.error] ?? "";
    if (element.textContent !== message) {
      element.textContent = message;
      if (message) element.closest("details")?.setAttribute("open", "");
    }
    if (message && isShown(element)) homeless.delete(element.dataset.error);
  }
  for (const element of all("[data-key], [data-set]")) {
    if (element.dataset.key) element.setAttribute("aria-invalid", element.dataset.key in errors);
    sync(element);
  }
  const problem = document.getElementById("problem");
  if (homeless.size && problem.hidden) {
    problem.textContent = [...homeless].map((key) => errors[key]).join(". ");
    problem.hidden = false;
  }
}

function valueOf(element) {
  const { key, stops, tick } = element.dataset;
  if (stops) return stops.split(" ")[element.value];
  if (tick) {
    const chips = [...all(`[data-tick][data-key="${key}"]`)];
    const names = chips.map((chip) => chip.dataset.tick);
    const typed = listed(values[key] ?? "").filter((name) => name && !names.includes(name));
    return [...names.filter((_, index) => chips[index].checked), ...typed].join(",");
  }
  if (element.type === "checkbox") return element.checked ? "on" : "off";
  return isText(element) ? element.value.trim() || null : element.value;
}

function commit(element) {
  const value = valueOf(element);
  if (formulaOf(element) && !value) return openFormula(element);
  if (element.closest(".formula") && !value) return;
  if (value !== null) values[element.dataset.key] = value;
  const replaced = element.closest("[data-replaces]")?.dataset.replaces.split(" ") ?? [];
  address.set({ ...Object.fromEntries(replaced.map((key) => [key, null])), [element.dataset.key]: value });
}

function endPause() {
  clearTimeout(typing?.timer);
  typing = null;
}

/** Applies what has been typed and not yet sent, so that a click acts on it. */
export function commitTyping() {
  if (!typing) return;
  const { box } = typing;
  endPause();
  commit(box);
  all(`[data-tick][data-key="${box.dataset.key}"]`).forEach(sync);
}

/** The message about a refused value in a control, if there is one. */
export function refusal() {
  return errors[document.querySelector('[data-key][aria-invalid="true"]')?.dataset.key];
}

export function listenToControls() {
  addEventListener("popstate", () => {
    endPause();
    all("[data-typed]").forEach((box) => delete box.dataset.typed);
  });
  document.addEventListener("input", ({ target }) => {
    if (!target.dataset.key) return;
    if (typing?.box === target) endPause();
    commitTyping();
    if (isText(target)) target.dataset.typed = "yes";
    if (isText(target) && !target.closest(".formula")) typing = { box: target, timer: setTimeout(commitTyping, TYPING_PAUSE_MS) };
    else commit(target);
  });
  document.addEventListener("change", ({ target }) => {
    if (!target.dataset.key) return;
    const isSent = isText(target) && address.query[target.dataset.key] === valueOf(target);
    commitTyping();
    delete target.dataset.typed;
    if (isSent) sync(target);
    else if (!formulaOf(target) || target.value) commit(target);
  });
  document.addEventListener("focusout", ({ target }) => delete target.dataset.typed);
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-set]");
    if (button) address.set(JSON.parse(button.dataset.set));
  });
}
