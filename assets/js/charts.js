// Paints a chart's lines, bands, points and rules on the canvas over its Plotly axes.

import { decode } from "./arrays.js";
import { thinned } from "./scales.js";

const crisp = (pixel) => Math.floor(pixel) + 0.5;
const isFinitePoint = ([x, y]) => Number.isFinite(x) && Number.isFinite(y);

/** The figure's lines and points, each with its `points` in pixels. Gaps are not finite. */
export function seriesOf({ plot }, { across, up }) {
  return plot.data.filter(({ mode }) => mode).map((trace) => {
    const ys = decode(trace.y);
    return { ...trace, points: Array.from(decode(trace.x), (x, k) => [across.toPixel(x), up.toPixel(ys[k])]) };
  });
}

function strokeLine(context, points, { color, width, dash }) {
  const unit = Math.max(width, 3);
  context.beginPath();
  points.forEach((point, k) => isFinitePoint(point) && context[k && isFinitePoint(points[k - 1]) ? "lineTo" : "moveTo"](...point));
  context.setLineDash({ dash: [3 * unit], dot: [unit] }[dash] ?? []);
  Object.assign(context, { strokeStyle: color, lineWidth: width, lineJoin: "round" }).stroke();
}

function fillBetween(context, lower, upper, color) {
  context.beginPath();
  for (const point of [...lower, ...upper.toReversed()].filter(isFinitePoint)) context.lineTo(...point);
  Object.assign(context, { fillStyle: color }).fill();
}

function fillMarkers(context, points, { color, size, symbol }) {
  const radius = size / 2;
  context.fillStyle = color;
  for (const [x, y] of points.filter(isFinitePoint)) {
    context.beginPath();
    if (symbol === "circle") context.arc(x, y, radius, 0, 2 * Math.PI);
    else for (const [right, down] of [[-1.15, -0.5], [1.15, -0.5], [0, 1]]) context.lineTo(x + right * radius, y + down * radius);
    context.fill();
  }
}

export function paintChart(context, figure, geometry) {
  const { across, up } = geometry;
  context.rect(across.start, up.start, across.length, up.length);
  context.clip();
  const { ownTicks = [], gridcolor } = figure.plot.layout.yaxis;
  context.fillStyle = gridcolor;
  for (const [share] of thinned(ownTicks, up.length)) context.fillRect(across.start, Math.floor(up.start + (1 - share) * up.length), across.length, 1);
  seriesOf(figure, geometry).forEach(({ points, mode, line, marker, fillcolor, opacity = 1 }, k, series) => {
    context.globalAlpha = opacity;
    if (fillcolor) fillBetween(context, series[k - 1].points, points, fillcolor);
    if (mode.includes("lines") && line.width) strokeLine(context, points, line);
    if (mode.includes("markers")) fillMarkers(context, points, marker);
  });
  context.globalAlpha = 1;
  for (const { x, y, line } of figure.plot.rules) {
    const ends = [0, 1].map((end) => [
      x === undefined ? across.start + end * across.length : crisp(across.toPixel(x)),
      y === undefined ? up.start + (1 - end) * up.length : crisp(up.toPixel(y)),
    ]);
    strokeLine(context, ends, line);
  }
}
