// Runs an exported talk: builds each slide from its stored page, and draws the step nearest the slider.

import { add, all, tell } from "../js/dom.js";
import { drawFigures, showStep } from "../js/figures.js";
import { showFocus } from "../js/panels.js";
import { isForControl, listenToPlayer, pause, play } from "../js/player.js";
import { themed, withoutHidden, zoomed } from "./restyle.js";

const root = document.documentElement;
const byId = (id) => document.getElementById(id);
const button = (command) => document.querySelector(`[data-command="${command}"]`);
const { scenes, slides, colors } = JSON.parse(byId("talk").textContent);
const NO_VIEW = { page: "", content: ["div", {}], still: {}, frames: {}, values: {}, footnote: "" };
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let [position, slide, asked, zoom, hidden] = [0, null, null, null, new Set()];
let [work, waiting] = [Promise.resolve(), 0];

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** Tasks run one after another, so that a quick clicker never mixes two slides. */
function queue(task) {
  waiting++;
  document.body.dataset.status = "busy";
  work = work.then(task).catch(reportError).then(() => --waiting || (document.body.dataset.status = "ready"));
}

/** Users' text becomes text nodes. The only markup is the MathML that Python made. */
function built([tag, attributes, ...children]) {
  if (tag === "text") return attributes.value;
  const element = document.createElement(tag);
  const { className, style = {}, dangerouslySetInnerHTML: markup, ...others } = attributes;
  for (const [name, value] of Object.entries({ class: className ?? "", ...others })) element.setAttribute(name, value);
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name.replace(/[A-Z]/g, "-$&").toLowerCase(), value);
  element.append(...children.map(built));
  if (markup) element.innerHTML = markup.__html;
  return element;
}

function figureAt(name, step) {
  const stored = { ...slide.still[name], ...slide.frames[step]?.[name] };
  // The scene's own range holds until one of the series that it hid comes back.
  const own = slide.values.hide?.split(",").filter((key) => key.startsWith(`${name}:`));
  const yaxis = own?.every((key) => hidden.has(key)) ? slide.narrowed[name] : null;
  return themed(zoomed(withoutHidden(stored, (key) => hidden.has(`${name}:${key}`), yaxis, colors.light), zoom), colors);
}

function nearestStep() {
  const steps = Object.keys(slide?.frames ?? {}).map(Number);
  return steps.reduce((best, one) => (Math.abs(one - asked) < Math.abs(best - asked) ? one : best), steps[0]);
}

async function draw(isNew) {
  const step = nearestStep();
  button("unzoom").hidden = !zoom;
  await drawFigures(Object.fromEntries(Object.keys(slide.still).map((name) => [name, figureAt(name, step)])), true);
  if (slide.steps) showStep({ ...slide.steps, current: step }, isNew);
}

/** A drawing that is already waiting will show the latest choices too. */
const redraw = () => waiting > 1 || queue(() => draw(false));

async function open(index, choice) {
  const { caption, words, notes, alternatives, slides: own, play: plays } = scenes[index];
  slide = own.length ? JSON.parse(await unpack(slides[own[choice]])) : NO_VIEW;
  pause();
  [asked, zoom, hidden] = [slide.steps?.current, slide.zoom, new Set(slide.values.hide?.split(","))];
  document.querySelector(".page").className = `page ${slide.page}`;
  document.querySelector(".page").replaceChildren(built(slide.content));
  Object.assign(byId("slide"), { innerHTML: words, hidden: own.length > 0 });
  // The caption is true of the scene as the speaker left it; an alternative speaks for itself.
  if (choice || !caption) byId("caption").textContent = document.querySelector(".headline")?.textContent ?? "";
  else byId("caption").innerHTML = caption;
  byId("scene-count").textContent = `${index + 1} / ${scenes.length}`;
  byId("footnote").replaceChildren();
  for (const part of slide.footnote.split(/(?<= · )/)) add(byId("footnote"), "span", "", part);
  byId("spoken").innerHTML = notes;
  byId("spoken").hidden = true;
  button("notes").hidden = !notes;
  byId("choices").replaceChildren();
  for (const [k, label] of (alternatives.length ? ["As shown", ...alternatives] : []).entries()) {
    const option = add(byId("choices"), "button", "", label);
    option.setAttribute("aria-pressed", k === choice);
    option.onclick = () => queue(() => open(index, k));
  }
  document.querySelector('[data-key="speed"]').value = slide.values.speed ?? 60;
  for (const jump of all("[data-set]")) {
    const step = slide.jumps[JSON.parse(jump.dataset.set).step] ?? slide.jumps.stop;
    jump.onclick = () => tell("seek", step);
  }
  if (own.length) showFocus({ figures: slide.still, values: slide.values });
  await draw(true);
  if (plays && index === position) play();
}

function go(index) {
  position = Math.min(Math.max(index, 0), scenes.length - 1);
  const wanted = position;
  if (scenes.length > 1) location.replace(`#${position + 1}`);
  queue(() => wanted === position && open(wanted, 0));
}

const move = (change) => scenes[position + change] && go(position + change);
/** To the next step that was kept, so that every key press shows something. */
function stepBy(change) {
  const steps = Object.keys(slide?.frames ?? {}).map(Number);
  const next = steps[steps.indexOf(nearestStep()) + change];
  if (next) tell("seek", next);
}

const inAddress = () => (parseInt(location.hash.slice(1)) || 1) - 1;

function showTheme(isDark) {
  root.dataset.theme = isDark ? "dark" : "light";
  if (slide) redraw();
}

const commands = {
  next: () => move(1),
  previous: () => move(-1),
  theme: () => showTheme(root.dataset.theme === "light"),
  fill: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen()),
  unzoom: () => tell("zoom", null),
  notes: () => (byId("spoken").hidden = !byId("spoken").hidden || button("notes").hidden),
};
const KEYS = { PageDown: commands.next, PageUp: commands.previous, ArrowUp: () => stepBy(1), ArrowDown: () => stepBy(-1), t: commands.theme, p: commands.fill, n: commands.notes };
// With one scene, the player has these.
if (scenes.length > 1) Object.assign(KEYS, { ArrowRight: commands.next, ArrowLeft: commands.previous });

document.addEventListener("keydown", (event) => {
  const command = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  if (!command || isForControl(event)) return;
  event.preventDefault();
  command();
});
document.addEventListener("click", ({ target, detail }) => {
  commands[target.dataset.command]?.();
  // Space then plays, and does not press the button again.
  if (detail) target.closest("button")?.blur();
  if (!target.dataset.series) return;
  const key = `${target.closest("[data-figure]").dataset.figure}:${target.dataset.series}`;
  if (!hidden.delete(key)) hidden.add(key);
  // Labels alone could not bring a line back.
  target.closest("[data-figure]").classList.add("toggled");
  redraw();
});
document.addEventListener("zoom", ({ detail }) => {
  zoom = detail;
  redraw();
});
listenToPlayer(
  (step) => {
    asked = step;
    redraw();
  },
  () => waiting > 0,
);
addEventListener("resize", redraw);
addEventListener("hashchange", () => inAddress() === position || go(inAddress()));
prefersDark.addEventListener("change", ({ matches }) => showTheme(matches));

showTheme(prefersDark.matches);
queue(async () => document.head.append(Object.assign(document.createElement("script"), { text: await unpack(byId("plotly").textContent) })));
go(inAddress());
