// The page's state lives in its address. This module reads and writes it.

const WRITE_EVERY_MS = 200; // Browsers refuse history updates at the rate of a drag.
const LASTING = ["theme", "present", "deck", "scene", "speaker"];
const listeners = [];
let written = 0;
let timer = null;
let isNewChange = false;

export let path = location.pathname;
export let query = Object.fromEntries(new URLSearchParams(location.search));

/** Calls `listener(keys)` after each change; `keys` is null when the whole address is new. */
export function onChange(listener) {
  listeners.push(listener);
}

export function href() {
  const search = new URLSearchParams(query).toString().replace(/%2C/g, ",").replace(/%3A/g, ":");
  return search ? `${path}?${search}` : path;
}

function merged(values, changes) {
  return Object.fromEntries(Object.entries({ ...values, ...changes }).filter(([, value]) => value !== null));
}

function write() {
  clearTimeout(timer);
  const wait = written + WRITE_EVERY_MS - performance.now();
  document.body.toggleAttribute("data-unsaved", wait > 0);
  if (wait > 0) {
    timer = setTimeout(write, wait);
    return;
  }
  written = performance.now();
  history.replaceState(null, "", href());
}

/** The next values that are set get an entry in the history, which later ones then share. */
export function beginChange() {
  isNewChange = true;
}

/** Sets values; null removes one. Listeners are not told of a change that is `shown` already. */
export function set(changes, shown = false) {
  const keys = Object.keys(changes).filter((key) => (query[key] ?? null) !== changes[key]);
  if (!keys.length) return;
  if (isNewChange) addEntry();
  query = merged(query, changes);
  write();
  if (!shown) listeners.forEach((listener) => listener(keys));
}

/** Corrects values without an entry in the history, to which Back would return for ever. */
export function amend(changes) {
  const pending = isNewChange;
  isNewChange = false;
  set(changes);
  isNewChange = pending;
}

function addEntry() {
  if (document.body.hasAttribute("data-unsaved")) history.replaceState(null, "", href());
  history.pushState(null, "", href());
  [isNewChange, written] = [false, -Infinity];
}

function adopt(url, extra) {
  clearTimeout(timer);
  document.body.removeAttribute("data-unsaved");
  path = url.pathname;
  query = merged(Object.fromEntries(url.searchParams), extra);
}

/** Opens another address of this app, with `extra` values added. The theme and the talk go along. */
export function go(target, extra = {}) {
  addEntry();
  const lasting = Object.entries(query).filter(([key]) => LASTING.includes(key));
  adopt(new URL(target, location.origin), { ...Object.fromEntries(lasting), ...extra });
  write();
  listeners.forEach((listener) => listener(null));
}

addEventListener("popstate", () => {
  adopt(new URL(location.href));
  listeners.forEach((listener) => listener(null));
});
