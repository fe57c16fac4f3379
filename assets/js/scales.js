// The scales that change with the values: a colour bar, and the y axis of a chart by step.
// Plotly would take longer than a frame to draw either again.

import { add, rem } from "./dom.js";

/** Of ticks as [share of the length, text, is minor], those with room. The one at zero stays. */
export function thinned(ticks, length) {
  const gaps = ticks.slice(1).map(([share], k) => share - ticks[k][0]);
  const every = Math.ceil((1.05 * rem()) / (length * Math.min(...gaps, 1)));
  const major = ticks.filter(([, , isMinor]) => !isMinor);
  if (every > 1 && major.length > 1 && major.length < ticks.length) return thinned(major, length);
  const zero = Math.max(ticks.findIndex(([, text]) => text === "0"), 0);
  return ticks.filter((_, k) => (k - zero) % every === 0);
}

/** Shows the figure's colour bar to the right of the axes, or its own ticks to the left. */
export function placeScale({ scale, figure }, { across, up }) {
  const { bar, plot } = figure;
  const ticks = bar?.ticks ?? plot.layout.yaxis.ownTicks;
  const place = `left: ${across.start + (bar ? across.length : 0)}px; top: ${up.start}px; height: ${up.length}px`;
  const json = JSON.stringify([bar, ticks, place]);
  if (scale.shown === json) return;
  Object.assign(scale, { shown: json, hidden: !ticks, className: bar ? "scale color-bar" : "scale" }).replaceChildren();
  if (!ticks) return;
  scale.style.cssText = place;
  for (const [share, text] of thinned(ticks, up.length)) add(scale, "span", "", text).style.bottom = `${100 * share}%`;
  if (!bar) return;
  const [under, over] = bar.beyond.map((isPointed) => (isPointed ? "0.9rem" : "0px"));
  scale.style.cssText += `--room: ${bar.room}em; --colors: linear-gradient(to top, ${bar.colors}); --under: ${under}; --over: ${over}`;
  if (bar.label) add(scale, "p", "", bar.label);
}
