// Keeps a page's `dcc.Store` and its address in step, on pages that have a user's panels.

import * as address from "./address.js";

const MIRROR_EVERY_MS = 200; // Dash answers every update, so a drag must not send one a frame.
let panels = null;
let shown = {};
// What the store holds; null while there is none, because no callback uses it.
let held = null;
let timer = null;

function send(part) {
  const { page } = panels.closest("[data-page]").dataset;
  window.dash_clientside.set_props(`${page}-${part}`, { data: shown });
}

function mirrorSoon() {
  timer ??= setTimeout(() => {
    timer = null;
    if (!held || !panels.isConnected || JSON.stringify(held) === JSON.stringify(shown)) return;
    held = shown;
    send("state");
  }, MIRROR_EVERY_MS);
}

function follow({ values, steps }) {
  const mounted = document.querySelector(".panels");
  if (!mounted) return;
  shown = { ...(values ?? shown), ...(steps && { step: String(steps.current) }) };
  if (mounted === panels) return held && mirrorSoon();
  [panels, held] = [mounted, null];
  send("first-state");
}

function asText(value) {
  if (typeof value === "boolean") return value ? "on" : "off";
  return value === null ? null : String(value);
}

/** Called as the panels mount and as the store changes. Values only handed back stay out. */
function adopt(data) {
  if (!data) return;
  const [before, asked] = [held ?? data, address.query];
  held = data;
  const changed = Object.entries(data).filter(([key, value]) => value !== before[key]);
  address.set(Object.fromEntries(changed.map(([key, value]) => [key, asText(value)])));
  // No new view will follow to bring the store up to date.
  if (address.query === asked) mirrorSoon();
}

export function listenToStore() {
  window.dash_clientside = Object.assign(window.dash_clientside ?? {}, { store: { adopt } });
  document.addEventListener("painted", ({ detail }) => follow(detail));
}
