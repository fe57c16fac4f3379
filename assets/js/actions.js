// Buttons that make the server do something: actions, downloads and uploads.

import * as address from "./address.js";
import { refusal } from "./controls.js";
import { all, isShown } from "./dom.js";
import { answered, drag, post, read, request, upload, whileBusy } from "./server.js";

const TYPING_PAUSE_MS = 400;
let typed = null;
let pressed = null;
let toastTimer = null;
let lastAction = Promise.resolve();

function toast(message, kind = "") {
  const box = document.getElementById("toast");
  Object.assign(box, { textContent: message ?? "", hidden: !message, className: kind });
  clearTimeout(toastTimer);
  if (kind !== "working") toastTimer = setTimeout(() => (box.hidden = true), kind ? 15000 : 3000);
}

/** WebKit lets only a click write to the clipboard, so the text is promised while that lasts. */
function copy(text) {
  const blob = Promise.resolve(text).then((plain) => new Blob([plain], { type: "text/plain" }));
  return navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]).then(() => true, () => false);
}

function showCopied(text, copied) {
  const dialog = document.getElementById("copied");
  dialog.querySelector("h2").textContent = copied ? "Copied to the clipboard" : "Select this and copy it";
  dialog.querySelector("pre").textContent = text;
  dialog.showModal();
}

async function carryOut(answer, copying) {
  const outcome = await answer;
  if (outcome.problem) return toast(outcome.problem, "failed");
  toast(outcome.message);
  if (outcome.copy) return showCopied(outcome.copy, await (copying ?? copy(outcome.copy)));
  if (outcome.follow_up) return act(outcome.follow_up[0], { argument: outcome.follow_up[1] });
  if (outcome.go_to) return address.go(outcome.go_to);
  address.set(outcome.changes);
  request("view");
}

function ask(action, gesture) {
  return read(post(`action/${action}`, { gesture }));
}

/** The path of the page on screen. It lags behind the address while another page is on its way. */
const shownPath = () => document.querySelector("[data-page]")?.dataset.path;

/** Each action waits for the one before, so that it starts from the state which that one left. */
function act(action, gesture) {
  const path = shownPath();
  lastAction = lastAction.then(() => address.path === path && carryOut(ask(action, gesture)));
  whileBusy(lastAction);
}

/** Resolves once every action so far has been carried out. */
export const acted = () => lastAction;

/** Sends the text of a box that `saves` as it is typed. The request outlives the page if need be. */
function save(isLast = false) {
  if (!typed) return;
  const { box, timer } = typed;
  const { action, argument } = box.dataset;
  clearTimeout(timer);
  typed = null;
  if (isLast) post(`action/${action}`, { gesture: { argument, value: box.value }, isLast });
  else act(action, { argument, value: box.value });
}

/** A button that repeats keeps the focus when its row moves, so that Enter repeats it. */
export function keepFocus(element) {
  const { action, argument } = element.dataset;
  if (pressed && action === pressed.action && argument === pressed.argument) element.focus();
}

async function press(button) {
  const { action, argument, copies, repeats } = button.dataset;
  pressed = repeats && { action, argument };
  if (copies) {
    const answer = ask(action, { argument });
    return carryOut(answer, copy(answer.then((outcome) => outcome.copy || Promise.reject())));
  }
  if (button.matches(".primary")) {
    await answered();
    if (refusal()) return toast(refusal(), "failed");
  }
  act(action, { argument });
}

/** Lists the figures in view in the Export menu, keeping the choice if it is still there. */
function offerFigures(menu) {
  const [cards, chosen] = [all("[data-figure]").filter(isShown), menu.value];
  menu.replaceChildren(new Option("All in view", ""), ...cards.map((card) => new Option(card.ariaLabel, card.dataset.figure)));
  if (cards.some((card) => card.dataset.figure === chosen)) menu.value = chosen;
}

async function download(kind) {
  toast("Preparing the file…", "working");
  await acted();
  const choices = all("[data-export]").filter(({ value }) => value);
  const pending = post(`download/${kind}`, { query: Object.fromEntries(choices.map((menu) => [menu.dataset.export, menu.value])) });
  const response = await pending.catch(() => null);
  const name = response?.headers.get("Content-Disposition")?.split("filename=")[1];
  if (!name) return carryOut(read(pending));
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  const sentence = decodeURIComponent(response.headers.get("X-Sentence") ?? "");
  toast(sentence ? `Saved ${name}. ${sentence}` : `Saved ${name}`, sentence && "lasting");
}

function send(file, chooser) {
  if (!file) return;
  const limit = Number(chooser.dataset.limit);
  if (file.size > limit) return toast(`${file.name} is larger than the limit of ${limit / 1e6} MB.`, "failed");
  toast(`Reading ${file.name}…`, "working");
  whileBusy(carryOut(read(upload(file, chooser.dataset.upload))));
}

export function listenToActions() {
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button[data-action], [data-download]");
    const menu = document.querySelector(".menu[open]");
    if (menu && (button || !menu.contains(target))) menu.open = false;
    if (shownPath() !== address.path) return;
    if (button?.dataset.download) download(button.dataset.download);
    else if (button) whileBusy(press(button));
    if (target.matches(".menu > summary")) all('[data-export="focus"]').forEach(offerFigures);
  });
  document.addEventListener("keydown", ({ key }) => {
    const menu = key === "Escape" && document.querySelector(".menu[open]");
    if (!menu) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  document.addEventListener("change", ({ target }) => {
    const { action, argument } = target.dataset;
    if (typed?.box === target) save();
    else if (action) act(action, { argument, value: target.type === "checkbox" && !target.checked ? "off" : target.value });
    if (!target.matches("[data-upload]")) return;
    send(target.files[0], target);
    target.value = "";
  });
  document.addEventListener("input", ({ target }) => {
    if (!("saves" in target.dataset)) return;
    clearTimeout(typed?.timer);
    typed = { box: target, timer: setTimeout(save, TYPING_PAUSE_MS) };
  });
  addEventListener("beforeunload", () => save(true));
  addEventListener("pointerdown", () => (pressed = null));
  addEventListener("keydown", ({ key }) => key === "Enter" || (pressed = null));
  document.addEventListener("act", ({ detail }) => act(detail.action, detail.gesture));
  document.addEventListener("dragged", ({ detail }) => drag(detail));
  document.addEventListener("dragover", (event) => event.preventDefault());
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    const chooser = document.querySelector('[data-upload=""]');
    if (chooser) send(event.dataTransfer.files[0], chooser);
    else toast("Drop tables on the Data page.", "failed");
  });
}
