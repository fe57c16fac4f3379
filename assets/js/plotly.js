// The one module that touches Plotly. Where a plot's axes lie is known only from Plotly's private
// fields, so a new release of Plotly needs checking here alone.

const CONFIG = { displayModeBar: false, showTips: false, doubleClick: false, typesetMath: false };

// Plotly is large, so the page is built and its first view fetched while it loads.
const loaded = () => window.Plotly ?? new Promise((done) => document.getElementById("plotly-script").addEventListener("load", done));

export async function render(plot, { data, layout }) {
  await loaded();
  return Plotly.react(plot, { data, layout, config: { ...CONFIG } });
}

export function unhover(plot) {
  Plotly.Fx.unhover(plot);
}

export function release(plot) {
  window.Plotly?.purge(plot);
}

/** `click` gets a point's custom data. `zooming` is called during a zoom, and `zoomed` after it. */
export function listenToPlot(plot, { click, doubleClick, zooming, zoomed }) {
  plot.on("plotly_click", ({ points }) => click(points[0].customdata));
  plot.on("plotly_doubleclick", doubleClick);
  plot.on("plotly_relayouting", zooming);
  plot.on("plotly_relayout", (change) => Object.keys(change).some((key) => key.includes("range")) && zoomed());
}

/** An axis: its range, the pixels that it covers, and the way between values and pixels. */
function axisOf(axis) {
  const start = axis._offset;
  return {
    range: axis.range,
    start,
    length: axis._length,
    toPixel: (value) => start + axis.d2p(value),
    toValue: (pixel) => axis.p2d(pixel - start),
  };
}

/** The same pixels as a log axis over another range, of exponents. */
function logAxis({ start, length }, range) {
  const [low, high] = range;
  const toPixel = (value) => start + (length * (high - Math.log10(value))) / (high - low);
  return { range, start, length, toPixel, toValue: (pixel) => 10 ** (high - ((pixel - start) * (high - low)) / length) };
}

/**
 * The size and axes of a plot in pixels from its top left corner, or null until it is drawn.
 * A plot whose y axis Plotly does not draw holds that axis's `ownRange`.
 */
export function geometryOf(plot) {
  const layout = plot._fullLayout;
  if (!layout) return null;
  const up = axisOf(layout.yaxis);
  return { width: layout.width, height: layout.height, across: axisOf(layout.xaxis), up: plot.ownRange ? logAxis(up, plot.ownRange) : up };
}
