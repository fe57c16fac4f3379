// Runs an exported page: unpacks Plotly and the frames, and draws the one nearest the slider.

import { add, tell } from "../js/dom.js";
import { drawFigures, showStep } from "../js/figures.js";
import { listenToPlayer } from "../js/player.js";

async function unpack(id) {
  const packed = await fetch(`data:;base64,${document.getElementById(id).textContent}`);
  return new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).text();
}

const script = Object.assign(document.createElement("script"), { text: await unpack("plotly") });
document.head.append(script);
const saved = JSON.parse(await unpack("data"));
const { still, frames, jumps, current, count } = saved;
const steps = Object.keys(frames).map(Number);
let asked = current;
let { zoom } = saved;

for (const [name, figure] of Object.entries(still)) {
  const card = document.querySelector("template").content.firstElementChild.cloneNode(true);
  card.dataset.figure = name;
  document.getElementById(figure.palette ? "maps" : "charts").append(card);
}

for (const [label, step] of Object.entries(jumps)) {
  add(document.getElementById("jumps"), "button", "", label).addEventListener("click", () => tell("seek", step));
}
const unzoom = document.getElementById("unzoom");
unzoom.addEventListener("click", () => tell("zoom", null));
// Space then plays, and does not press the button again.
document.addEventListener("click", ({ target, detail }) => detail && target.closest("button")?.blur());

function zoomed(figure) {
  if (!zoom || !figure.palette) return figure;
  const plot = structuredClone(figure.plot);
  [plot.layout.xaxis.range, plot.layout.yaxis.range] = [zoom.slice(0, 2), zoom.slice(2)];
  return { ...figure, plot };
}

async function show() {
  const step = steps.reduce((best, one) => (Math.abs(one - asked) < Math.abs(best - asked) ? one : best));
  const figures = Object.entries(still).map(([name, base]) => [name, zoomed({ ...base, ...frames[step][name] })]);
  unzoom.hidden = !zoom;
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
