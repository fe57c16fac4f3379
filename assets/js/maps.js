// Paints a map's field and points on the canvas beneath its Plotly axes, and reads values off it.

import { decode } from "./arrays.js";
import { rem } from "./dom.js";
import { geometryOf } from "./plotly.js";

const NUMBERED = 12; // In a crowd, only this many of the earliest centres carry their number.
const CROWD = 36;
const tile = document.createElement("canvas");

/** From a field's code to its value, or to the value's logarithm on a log scale. */
function levelOf({ low, step, gap }, code) {
  return code === gap ? NaN : low + step * code;
}

/** From a level to its colour, packed as RGBA; NaN is transparent. */
function colorScale({ palette, span, log }) {
  const colors = new Uint32Array(decode(palette).buffer);
  const [low, high] = log ? span.map(Math.log) : span;
  const gain = 256 / (high - low);
  return (level) => {
    if (level !== level) return 0;
    const index = (level - low) * gain;
    return colors[index < 0 ? 0 : index > 255 ? 255 : index | 0];
  };
}

function pixelsOf({ across, up }) {
  const [[left, right], [bottom, top]] = [across.range, up.range];
  return {
    x: (x) => across.start + ((x - left) / (right - left)) * across.length,
    y: (y) => up.start + ((top - y) / (top - bottom)) * up.length,
    holds: (x, y) => x >= left && x <= right && y >= bottom && y <= top,
  };
}

function paintField(context, figure, at) {
  const { field } = figure;
  const [codes, { columns }] = [decode(field), field];
  const rows = codes.length / columns;
  const image = new ImageData(columns, rows);
  const pixels = new Uint32Array(image.data.buffer);
  const color = colorScale(figure);
  for (let row = 0; row < rows; row++) {
    const [from, to] = [row * columns, (rows - 1 - row) * columns];
    for (let column = 0; column < columns; column++) {
      pixels[to + column] = color(levelOf(field, codes[from + column]));
    }
  }
  if (tile.width !== columns || tile.height !== rows) Object.assign(tile, { width: columns, height: rows });
  tile.getContext("2d", { willReadFrequently: true }).putImageData(image, 0, 0);
  const [left, right, bottom, top] = figure.extent;
  const [x, y] = [at.x(left), at.y(top)];
  context.drawImage(tile, 0.5, 0.5, columns - 1, rows - 1, x, y, at.x(right) - x, at.y(bottom) - y);
}

/** The points in view, as [x, y, index] in pixels. */
function inView(points, at) {
  const flat = decode(points);
  const seen = [];
  for (let k = 0; k < flat.length; k += 2) {
    if (at.holds(flat[k], flat[k + 1])) seen.push([at.x(flat[k]), at.y(flat[k + 1]), k / 2]);
  }
  return seen;
}

function disc(context, x, y, radius, fill) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fillStyle = fill;
  context.fill();
}

function paintNodes(context, figure, at, side) {
  const nodes = inView(figure.nodes, at);
  const spacing = side / Math.sqrt(nodes.length + 1);
  if (!figure.nodeValues) {
    const size = Math.min(Math.max(spacing / 7, 1), side / 90);
    context.fillStyle = figure.field ? "rgba(10, 14, 22, 0.5)" : "#808a99";
    for (const [x, y] of nodes) context.fillRect(x - size / 2, y - size / 2, size, size);
    return;
  }
  const [values, color] = [decode(figure.nodeValues), colorScale(figure)];
  const radius = Math.min(Math.max(spacing / (figure.field ? 5.5 : 3.5), 1.3), side / (figure.field ? 95 : 70));
  for (const [x, y, index] of nodes) {
    const packed = color(figure.log ? Math.log(Math.max(values[index], 0)) : values[index]);
    const [red, green, blue] = [0, 8, 16].map((shift) => (packed >> shift) & 255);
    const isDark = 0.3 * red + 0.6 * green + 0.1 * blue < 100;
    if (radius > 1.8) disc(context, x, y, radius + 0.7, isDark ? "rgba(255, 255, 255, 0.55)" : "rgba(10, 14, 22, 0.6)");
    disc(context, x, y, radius, `rgb(${red},${green},${blue})`);
  }
}

/** Earlier centres are larger, and the earliest in view are numbered. */
function paintCenters(context, figure, at, side) {
  const centers = inView(figure.centers, at);
  const largest = figure.centerScale * Math.min(side / 65, side / Math.sqrt(centers.length + 1) / 5);
  const inTalk = document.documentElement.classList.contains("presenting");
  const badge = inTalk ? 0.74 * rem() : figure.centerScale * Math.min(Math.max(side / 42, 6), 12);
  const isRoomy = centers.length <= Math.min(CROWD, inTalk ? (side / badge) ** 2 / 32 : CROWD);
  const numbered = isRoomy ? CROWD : centers.length <= 400 ? NUMBERED : 0;
  const radiusOf = (index) => badge * (index < 99 ? 1 : 1.3);
  const badges = [];
  for (const center of centers.slice(0, numbered)) {
    const isClear = ([x, y, index]) => Math.hypot(x - center[0], y - center[1]) >= radiusOf(index) + radiusOf(center[2]);
    if (badges.every(isClear)) badges.push(center);
  }
  function marker([x, y], radius) {
    disc(context, x, y, radius + Math.min(0.9, largest / 3), "#10151e");
    disc(context, x, y, radius, "#ffffff");
  }
  for (let rank = centers.length - 1; rank >= 0; rank--) marker(centers[rank], largest * (1 - (0.45 * rank) / centers.length));
  Object.assign(context, { textAlign: "center", textBaseline: "middle", font: `600 ${badge * 1.3}px system-ui, sans-serif` });
  for (const [x, y, index] of badges) {
    marker([x, y], radiusOf(index));
    context.fillStyle = "#10151e";
    context.fillText(index + 1, x, y + 0.5);
  }
}

/** Strokes the current path in a colour, on an edge that sets it off from any field. */
function strokeEdged(context, color, width, edge = "#10151e") {
  for (const [strokeStyle, lineWidth] of [[edge, 1.9 * width], [color, width]]) {
    Object.assign(context, { strokeStyle, lineWidth, lineCap: "round", lineJoin: "round" }).stroke();
  }
}

function paintOutlines(context, figure, at, side) {
  context.beginPath();
  for (const flat of figure.outlines.map(decode)) {
    for (let k = 0; k < flat.length; k += 2) context[k ? "lineTo" : "moveTo"](at.x(flat[k]), at.y(flat[k + 1]));
  }
  strokeEdged(context, "#ffffff", Math.max(side / 350, 1.2));
}

function paintRingsAndCrosses(context, figure, at, side) {
  const [radius, width] = [Math.max(side / 40, 6), Math.max(side / 170, 2.6)];
  for (const [x, y] of inView(figure.nextPicks, at)) {
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    strokeEdged(context, "#ff8a3d", width);
  }
  context.beginPath();
  for (const [x, y] of inView(figure.crossed, at)) {
    for (const arm of [radius / 2, -radius / 2]) {
      context.moveTo(x - arm, y - radius / 2);
      context.lineTo(x + arm, y + radius / 2);
    }
  }
  strokeEdged(context, "#e5231b", 0.8 * width, "#ffffff");
}

export function paintMap(context, slot, geometry) {
  const [{ figure }, { across, up }] = [slot, geometry];
  const [at, side] = [pixelsOf(geometry), Math.sqrt(across.length * up.length)];
  context.save();
  context.rect(across.start, up.start, across.length, up.length);
  context.clip();
  if (figure.field) paintField(context, figure, at);
  paintOutlines(context, figure, at, side);
  context.restore();
  paintNodes(context, figure, at, side);
  paintCenters(context, figure, at, side);
  paintRingsAndCrosses(context, figure, at, side);
  if (slot.probed) showProbe(slot);
}

/** The index of the point within a few pixels of (x, y), or -1. */
function pointNear(points, at, x, y) {
  const gaps = inView(points, at).map(([px, py, index]) => [Math.hypot(px - at.x(x), py - at.y(y)), index]);
  return gaps.reduce((best, gap) => (gap[0] < best[0] ? gap : best), [7, -1])[1];
}

function valueAt(figure, at, x, y) {
  if (!figure.field) return decode(figure.nodeValues)[pointNear(figure.nodes, at, x, y)];
  const [codes, { columns }] = [decode(figure.field), figure.field];
  const [left, right, bottom, top] = figure.extent;
  const column = Math.round(((x - left) / (right - left)) * (columns - 1));
  const row = Math.round(((y - bottom) / (top - bottom)) * (codes.length / columns - 1));
  const level = column >= 0 && column < columns ? levelOf(figure.field, codes[row * columns + column]) : NaN;
  return figure.log ? Math.exp(level) : level;
}

/** Enough digits to tell apart a thousandth of the span. */
function rounded(value, [low, high]) {
  const unit = 10 ** Math.floor(Math.log10((high - low) / 1000));
  return Number((Math.round(value / unit) * unit).toPrecision(14));
}

function coordinate(value, axis, isDate) {
  return isDate ? new Date(value * 864e5).toISOString().slice(0, 16).replace("T", " ") : rounded(value, axis.range);
}

function showProbe({ figure, plot, probe, probed }) {
  probe.classList.toggle("on", Boolean(probed));
  if (!probed) return;
  const { x, y, own } = probed;
  const geometry = geometryOf(plot);
  const at = pixelsOf(geometry);
  const [value, center] = [valueAt(figure, at, x, y), pointNear(figure.centers, at, x, y)];
  const tip = own && figure.nodeTips.length ? figure.nodeTips[pointNear(figure.nodes, at, x, y)] : null;
  const parts = [
    Number.isFinite(value) ? rounded(value, figure.log ? [0, 10 * value] : figure.span) : "no value",
    center >= 0 && `centre ${center + 1}`,
    own && (tip ?? `at ${coordinate(x, geometry.across, figure.dates[0])}, ${coordinate(y, geometry.up, figure.dates[1])}`),
  ];
  probe.dataset.value = parts.filter((part) => part !== false).join(" · ");
  probe.style.transform = `translate(${at.x(x)}px, ${at.y(y)}px)`;
  probe.style.setProperty("--along", (at.x(x) - geometry.across.start) / geometry.across.length);
}

/** Makes the pointer over this map show the value at that place on every map. */
export function listenToMap(slot, locate, shownSlots) {
  const probeAll = (place) => {
    for (const other of shownSlots().filter(({ figure, listening }) => listening && figure.palette)) {
      other.probed = place && { ...place, own: other === slot };
      showProbe(other);
    }
  };
  slot.stage.addEventListener("pointermove", (event) => {
    const place = locate(slot, event);
    if (slot.figure.palette) probeAll(place.inside ? place : null);
  });
  slot.stage.addEventListener("pointerleave", () => probeAll(null));
}
