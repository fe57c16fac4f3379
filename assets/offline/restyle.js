// Fits a stored figure to the reader's screen and choices, as the server does for the dashboard.

import { rem } from "../js/dom.js";

const LENGTHS = new Set(["size", "width", "standoff", "l", "r", "t", "b"]);

/** A plot is stored in the light colours, for type of 13 px. */
export function themed(figure, colors) {
  if (!figure.plot) return figure;
  const now = colors[document.documentElement.dataset.theme];
  const swaps = new Map(Object.entries(colors.light).map(([role, color]) => [color, now[role]]));
  const scale = Math.round((rem() / 13) * 20) / 20;
  const plot = JSON.parse(JSON.stringify(figure.plot), (key, value) => {
    if (LENGTHS.has(key) && typeof value === "number") return value * scale;
    return key.endsWith("color") && swaps.has(value.slice(0, 7)) ? swaps.get(value.slice(0, 7)) + value.slice(7) : value;
  });
  return { ...figure, plot };
}

function withLayout(figure, changes) {
  return { ...figure, plot: { ...figure.plot, layout: { ...figure.plot.layout, ...changes } } };
}

export function zoomed(figure, edges) {
  if (!edges || !figure.palette) return figure;
  const { xaxis, yaxis } = figure.plot.layout;
  return withLayout(figure, { xaxis: { ...xaxis, range: edges.slice(0, 2) }, yaxis: { ...yaxis, range: edges.slice(2) } });
}

/** A chart less the series that are `off`, and less the marks and extras in their own colours. */
export function withoutHidden(figure, isOff, yaxis, light) {
  const off = figure.legend?.filter(({ key }) => isOff(key));
  if (!off?.length) return figure;
  const kept = ["muted", "ink", ...figure.legend.filter((entry) => !off.includes(entry)).map(({ color }) => color)];
  const gone = off.map(({ color }) => color).filter((color) => !kept.includes(color));
  const isGone = ({ name, line }) => off.some(({ trace }) => trace === name) || gone.some((role) => light[role] === line?.color);
  const { data, layout, rules } = figure.plot;
  return {
    ...figure,
    legend: figure.legend.map((entry) => ({ ...entry, on: !off.includes(entry) })),
    marks: figure.marks.filter(([, color]) => !gone.includes(color)),
    plot: {
      ...figure.plot,
      // A band comes just before its line.
      data: data.filter((trace, k) => !isGone(trace.fill ? data[k + 1] : trace)),
      layout: { ...layout, yaxis: yaxis ?? layout.yaxis },
      rules: rules.filter((rule) => "y" in rule || !isGone(rule)),
    },
  };
}
