// Runs an exported page: unpacks Plotly and the frames, and draws the one nearest the slider.

import { drawFigures, showStep } from "../js/figures.js";
import { listenToPlayer } from "../js/player.js";

async function unpack(id) {
  const packed = await fetch(`data:;base64,${document.getElementById(id).textContent}`);
  return new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).text();
}

const script = Object.assign(document.createElement("script"), { text: await unpack("plotly") });
document.head.append(script);
const { still, frames, current, count } = JSON.parse(await unpack("data"));
const steps = Object.keys(frames).map(Number);
let asked = current;
let zoom = null;

for (const [name, figure] of Object.entries(still)) {
  const card = document.querySelector("template").content.firstElementChild.cloneNode(true);
  card.dataset.figure = name;
  document.getElementById(figure.palette ? "maps" : "charts").append(card);
}

function zoomed(figure) {
  if (!zoom || !figure.palette) return figure;
  const plot = structuredClone(figure.plot);
  [plot.layout.xaxis.range, plot.layout.yaxis.range] = [zoom.slice(0, 2), zoom.slice(2)];
  return { ...figure, plot };
}

async function show() {
  const step = steps.reduce((best, one) => (Math.abs(one - asked) < Math.abs(best - asked) ? one : best));
  const figures = Object.entries(still).map(([name, base]) => [name, zoomed({ ...base, ...frames[step][name] })]);
  await drawFigures(Object.fromEntries(figures), true);
  showStep({ current: step, count }, document.body.dataset.status !== "ready");
  document.body.dataset.status = "ready";
}

document.addEventListener("zoom", ({ detail }) => {
  zoom = detail;
  show();
});
listenToPlayer(
  (step) => {
    asked = step;
    show();
  },
  () => false,
);
show();
