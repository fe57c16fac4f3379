// Draws figures into their slots, and reports clicks, drags and zooms on them as events.

import { paintChart } from "./charts.js";
import { add, all, rem, tell } from "./dom.js";
import { placeLabels } from "./labels.js";
import { listenToMap, paintMap } from "./maps.js";
import { paintMathematics } from "./mathematics.js";
import { geometryOf, listenToPlot, release, render, unhover } from "./plotly.js";
import { listenToPointer, locate } from "./pointer.js";
import { placeScale } from "./scales.js";

const slots = new WeakMap();
const MOST_LABELLED = 7; // More lines than this keep their legend in a talk.
const NARROWEST_LABELLED_REM = 18;
let step = null;

const roomOf = ({ drawing }) => `${drawing.clientWidth} ${drawing.clientHeight}`;

const resizing = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const slot = slots.get(target.parentElement);
    if (!target.isConnected) {
      resizing.unobserve(target);
      release(slot.plot);
    } else if (slot.figure && slot.room !== roomOf(slot)) requestAnimationFrame(() => draw(slot));
  }
});

function slotOf(card) {
  if (!slots.has(card)) {
    const drawing = card.querySelector(".drawing");
    const stage = add(drawing, "div", "stage");
    const canvas = add(stage, "canvas", "");
    const plot = add(stage, "div", "plot");
    const [scale, cursor, labels, probe] = ["scale", "cursor", "labels", "probe"].map((name) => add(stage, "div", name));
    const legend = card.insertBefore(add(card, "div", "legend"), drawing);
    slots.set(card, { card, drawing, stage, canvas, plot, scale, cursor, labels, probe, legend });
    resizing.observe(drawing);
  }
  return slots.get(card);
}

function listen(slot) {
  const { plot } = slot;
  listenToPlot(plot, {
    click: (link) => link && tell("link", link),
    doubleClick: () => slot.figure.palette && tell("zoom", null),
    zooming: () => paintCanvas(slot),
    zoomed() {
      if (!slot.figure.palette) return;
      paintCanvas(slot);
      slot.drawn = null;
      const { across, up } = geometryOf(plot);
      tell("zoom", [...across.range, ...up.range]);
    },
  });
  slot.stage.addEventListener("pointermove", ({ buttons }) => buttons || offerTips(slot));
  listenToPointer(slot);
  listenToMap(slot, locate, () => all("[data-figure]:not([hidden])").map(slotOf));
}

/** The slot's whole space, or for a map the largest part of it that keeps the map's proportions. */
function sizeOf(slot) {
  const { margin, xaxis, yaxis } = slot.figure.plot.layout;
  const [width, height] = [slot.drawing.clientWidth, slot.drawing.clientHeight];
  if (!yaxis.scaleratio) return { width, height };
  const ratio = (yaxis.scaleratio * (yaxis.range[1] - yaxis.range[0])) / (xaxis.range[1] - xaxis.range[0]);
  const [sides, ends] = [margin.l + margin.r, margin.t + margin.b];
  const across = Math.min(width - sides, (height - ends) / ratio);
  return { width: Math.floor(across + sides), height: Math.floor(Math.max(across * ratio, 40) + ends) };
}

/** A short chart has room for fewer tick labels. */
function fittedAxis({ yaxis, margin, font }, height) {
  const room = Math.floor((height - margin.t - margin.b) / (1.3 * font.size));
  if (yaxis.ownTicks) return { ...yaxis, ownTicks: undefined, range: [0, 1] };
  const fitting = Math.max(room, 2);
  // Left to itself, Plotly aims at five or more.
  if (!(yaxis.dtick >= 1)) return fitting < 5 ? { ...yaxis, nticks: room < 2 ? 2 : Math.max(room, 3) } : yaxis;
  return { ...yaxis, dtick: Math.max(yaxis.dtick, Math.ceil((yaxis.range[1] - yaxis.range[0]) / fitting)) };
}

function isLabelledDirectly({ drawing, figure }) {
  if (!figure.legend || !document.documentElement.classList.contains("presenting")) return false;
  return figure.legend.filter(({ on }) => on).length <= MOST_LABELLED && drawing.clientWidth >= NARROWEST_LABELLED_REM * rem();
}

function paintCanvas(slot) {
  const { canvas, figure, plot } = slot;
  const geometry = geometryOf(plot);
  const [width, height] = [geometry.width, geometry.height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  if (figure.palette) paintMap(context, slot, geometry);
  else paintChart(context, figure, geometry);
  placeScale(slot, geometry);
}

/** Plotly takes longer than a frame, so it gets a chart's data only once the pointer may ask. */
function offerTips(slot) {
  const { data } = slot.figure.plot ?? {};
  if (!data?.length || slot.offered === data || !slot.drawn) return;
  slot.offered = data;
  const drawn = JSON.parse(slot.drawn);
  if (slot.plot.ownRange) drawn.layout.yaxis.range = [...slot.plot.ownRange];
  render(slot.plot, { ...drawn, data: structuredClone(data) });
}

async function draw(slot) {
  slot.room = roomOf(slot);
  if (!slot.drawing.clientWidth) return;
  if (slot.figure.lines) return paintMathematics(slot);
  const { data, layout, needsData } = slot.figure.plot;
  const direct = isLabelledDirectly(slot);
  slot.card.classList.toggle("direct", direct);
  slot.room = roomOf(slot); // The legend may just have come or gone.
  const size = sizeOf(slot);
  const json = JSON.stringify({ data: needsData ? data : [], layout: { ...layout, ...size, yaxis: fittedAxis(layout, size.height) } });
  slot.plot.ownRange = layout.yaxis.ownTicks && layout.yaxis.range;
  if (slot.offered && slot.offered !== data) unhover(slot.plot);
  if (json !== slot.drawn && size.width > 60 && size.height > 60) {
    [slot.drawn, slot.offered] = [json, null];
    Object.assign(slot.stage.style, { width: `${size.width}px`, height: `${size.height}px` });
    await render(slot.plot, JSON.parse(json));
    if (!slot.listening) listen(slot);
    slot.listening = true;
  }
  if (!slot.listening || !slot.figure.plot) return;
  if (needsData) slot.offered = data;
  paintCanvas(slot);
  placeLabels(slot, direct);
  placeCursor(slot);
}

function placeCursor({ cursor, figure, plot }) {
  const geometry = figure?.byStep && step && geometryOf(plot);
  if (cursor.toggleAttribute("hidden", !geometry)) return;
  const { across, up } = geometry;
  cursor.style.height = `${up.length}px`;
  cursor.style.transform = `translate(${across.toPixel(step)}px, ${up.start}px)`;
}

function caption(slot, figure) {
  const title = slot.card.querySelector(".title");
  if (title.textContent !== figure.title) title.textContent = title.title = slot.card.ariaLabel = figure.title;
  slot.card.classList.toggle("clickable", Boolean(figure.byStep || figure.onClick));
  slot.card.classList.toggle("draggable", Boolean(figure.handles?.onDrag));
  const kind = figure.lines ? (figure.lines.length > 2 ? "lines" : "formula") : figure.palette ? "map" : "chart";
  if (slot.card.dataset.kind !== kind) slot.card.dataset.kind = kind;
  if (JSON.stringify(figure.legend) === JSON.stringify(slot.figure?.legend)) return;
  const pressed = slot.legend.contains(document.activeElement) && document.activeElement.dataset.series;
  slot.legend.replaceChildren();
  for (const { label, key, color, style, on } of figure.legend ?? []) {
    const entry = add(slot.legend, "button", style.replace("+", "-"), label);
    Object.assign(entry, { title: on ? "Hide" : "Show", ariaPressed: on }).dataset.series = key;
    entry.style.setProperty("--key", `var(--${color})`);
    if (key === pressed) entry.focus();
  }
}

/** Draws figures by slot name. A `whole` view hides the others, or dims them if `more` is coming. */
export async function drawFigures(figures, whole, more) {
  const changed = [];
  for (const card of all("[data-figure]")) {
    const figure = figures[card.dataset.figure];
    // Only charts come late.
    if (whole) card.hidden = !figure && (!more || card.hidden || Boolean(slotOf(card).figure?.palette));
    if (whole) card.classList.toggle("stale", !figure);
    if (!figure) continue;
    const slot = slotOf(card);
    caption(slot, figure);
    slot.figure = figure;
    changed.push(slot);
  }
  for (const slot of changed) await draw(slot);
}

/** Shows the step on the slider and on the charts. The slider is left alone unless `latest`. */
export function showStep({ current, count }, latest) {
  step = current;
  for (const slider of all("[data-step]")) {
    if (slider.max !== String(count)) slider.max = count;
    if (latest) slider.value = current;
  }
  for (const output of all("[data-step-count]")) output.textContent = `${current} / ${count}`;
  all("[data-figure]:not([hidden])").map(slotOf).forEach(placeCursor);
}
