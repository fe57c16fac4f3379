// Shows a figure's colour bar beside its axes.

import { add, rem } from "./dom.js";

export function placeBar({ bar, figure }, { across, up }) {
  const place = `left: ${across.start + across.length}px; top: ${up.start}px; height: ${up.length}px`;
  const json = JSON.stringify([figure.bar, place]);
  if (bar.shown === json) return;
  bar.shown = json;
  bar.replaceChildren();
  if (bar.toggleAttribute("hidden", !figure.bar)) return;
  const { colors, ticks, label, room, beyond } = figure.bar;
  bar.style.cssText = `${place}; --room: ${room}em; --colors: linear-gradient(to top, ${colors})`;
  ["--under", "--over"].forEach((end, k) => bar.style.setProperty(end, beyond[k] ? "0.9rem" : "0px"));
  // A short bar has room for fewer ticks, and keeps the one at zero.
  const gaps = ticks.slice(1).map(([share], k) => share - ticks[k][0]);
  const every = Math.ceil((1.2 * rem()) / (up.length * Math.min(...gaps, 1)));
  const zero = Math.max(ticks.findIndex(([, text]) => text === "0"), 0);
  for (const [share, text] of ticks.filter((_, k) => (k - zero) % every === 0)) {
    add(bar, "span", "", text).style.bottom = `${100 * share}%`;
  }
  if (label) add(bar, "p", "", label);
}
