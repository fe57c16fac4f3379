// Writes labels on a chart, each where it covers no other label and as little ink as it can.

import { seriesOf } from "./charts.js";
import { add } from "./dom.js";
import { geometryOf } from "./plotly.js";

const CELL = 6; // Ink is counted in squares of this many pixels.
const PLACES = 24; // How many places along a line its label tries.
const ruler = document.createElement("canvas").getContext("2d");

const along = (count) => Array.from({ length: count + 1 }, (_, k) => k / count);
const overlap = (a, b) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

/** What is drawn in the plot area, coarsely. */
class Ink {
  constructor(area) {
    this.area = area;
    this.columns = Math.ceil(area.width / CELL) + 1;
    this.cells = new Uint8Array(this.columns * (Math.ceil(area.height / CELL) + 1));
  }

  holds(x, y) {
    const { area } = this;
    return x >= area.x && x <= area.x + area.width && y >= area.y && y <= area.y + area.height;
  }

  cell(x, y) {
    return Math.floor((y - this.area.y) / CELL) * this.columns + Math.floor((x - this.area.x) / CELL);
  }

  /** Adds points, or the line through them, and returns the places in view that it inked. */
  add(points, joined, weight) {
    const inked = [];
    points.forEach(([x, y], k) => {
      const [fromX, fromY] = joined && k && Number.isFinite(points[k - 1][1]) ? points[k - 1] : [x, y];
      const steps = Math.min(Math.ceil(Math.hypot(x - fromX, y - fromY) / CELL), 400) || 1;
      for (let step = 1; step <= steps; step++) {
        const place = [fromX + ((x - fromX) * step) / steps, fromY + ((y - fromY) * step) / steps];
        if (!this.holds(...place)) continue;
        const cell = this.cell(...place);
        this.cells[cell] = Math.max(this.cells[cell], weight);
        inked.push(place);
      }
    });
    return inked;
  }

  under({ x, y, width, height }) {
    let sum = 0;
    for (let row = y + 2; row < y + height; row += CELL) {
      for (let cell = this.cell(x, row); cell <= this.cell(x + width, row); cell++) sum += this.cells[cell];
    }
    return sum;
  }
}

/** Corners for a box beside a vertical line, from the top down. Each is [x, y, cost]. */
function besideMark(x, { width, height }, area) {
  const rows = Math.max(Math.floor(area.height / height), 1);
  return Array.from({ length: rows }, (_, row) => [
    [x + 2, area.y + row * height, 3 * row],
    [x - 2 - width, area.y + row * height, 3 * row + 1],
  ]).flat();
}

/** Places along a line, from its end backwards. Each is [x, y, cost]. */
function backwards(places) {
  return along(PLACES).map((share) => [...places[Math.round((1 - share) * (places.length - 1))], 8 * share]);
}

/** Corners for a box around a line. */
function aroundLine(places, { width, height }) {
  const gap = height / 4;
  return backwards(places).flatMap(([x, y, cost]) => {
    const lefts = [x - width, x - width / 2, x];
    return lefts.flatMap((left) => [[left, y - height - gap, cost], [left, y + gap, cost + 1]]);
  });
}

/** Corners for a box on a level line. */
function onLine(places, { width, height }) {
  return backwards(places).map(([x, y, cost]) => [x - width - 1, y - height / 2, cost]);
}

/** The cheapest of the corners whose box is in the plot and free. A crowd may use any height. */
function choose(corners, size, ink, taken) {
  const { area } = ink;
  const anywhere = () => along(PLACES).flatMap((down) => corners.map(([x]) => [Math.max(Math.min(x, area.x + area.width - size.width - 1), area.x), area.y + down * (area.height - size.height), 0]));
  for (const places of [() => corners, anywhere]) {
    let [best, least] = [null, Infinity];
    for (const [x, y, cost] of places()) {
      const box = { x, y, ...size };
      if (!ink.holds(x, y) || !ink.holds(x + size.width, y + size.height) || cost >= least) continue;
      const total = taken.some((other) => overlap(box, other)) ? Infinity : cost + ink.under(box);
      if (total < least) [best, least] = [box, total];
    }
    if (best) return best;
  }
  return null;
}

/** Labels the marks and levels, and the series too if they are `direct`. */
export function placeLabels({ figure, labels, plot }, direct) {
  labels.replaceChildren();
  const { marks = [], levels = [], legend = [] } = figure;
  if (!marks.length && !levels.length && !direct) return;
  const { across, up } = geometryOf(plot);
  const area = { x: across.start, y: up.start, width: across.length, height: up.length };
  const [right, bottom] = [area.x + area.width, area.y + area.height];
  const ink = new Ink(area);
  const [rules, series] = [[], []];
  for (const [text, color, value] of marks) {
    const x = across.toPixel(value);
    const seen = ink.add([[x, area.y], [x, bottom]], true, 1).length;
    if (seen) rules.push({ text, color, corners: (size) => besideMark(x, size, area) });
  }
  for (const [text, color, value] of levels) {
    const places = ink.add([[area.x, up.toPixel(value)], [right, up.toPixel(value)]], true, 2);
    // Beside close lines, a label would seem to belong to another. It then sits on its own.
    const isCrowded = ({ height }) => levels.some(([other, , y]) => other !== text && Math.abs(up.toPixel(y) - up.toPixel(value)) < 2 * height);
    if (places.length) rules.push({ text, color, corners: (size) => (isCrowded(size) ? onLine : aroundLine)(places, size) });
  }
  for (const { points, mode, name, line } of seriesOf(figure, { across, up })) {
    const places = ink.add(points, mode.includes("lines"), line?.width === 0 ? 0 : 3).sort((a, b) => a[0] - b[0]);
    const entry = direct && places.length && legend.find(({ trace }) => trace === name);
    if (entry) series.push({ ...entry, text: entry.label, corners: (size) => aroundLine(places, size) });
  }
  const { fontFamily, fontSize, fontWeight } = getComputedStyle(labels);
  ruler.font = `${fontWeight} ${fontSize} ${fontFamily}`;
  const [em, taken] = [parseFloat(fontSize), []];
  for (const { text, color, key, style = "", corners } of [...rules, ...series].filter(({ text }) => text)) {
    const size = { width: Math.min(ruler.measureText(text).width + 0.5 * em, 0.9 * area.width), height: 1.25 * em };
    const box = choose(corners(size), size, ink, taken);
    if (!box) continue;
    taken.push(box);
    const label = add(labels, "span", style, text);
    label.style.cssText = `left: ${box.x}px; top: ${box.y}px; width: ${box.width}px; color: var(--${color})`;
    if (key) label.dataset.series = key;
  }
}
