// Buttons that make the server do something: actions, downloads and uploads.

import * as address from "./address.js";
import { drag, post, read, request, upload, whileBusy } from "./server.js";

let toastTimer = null;

function toast(message, kind = "") {
  const box = document.getElementById("toast");
  Object.assign(box, { textContent: message ?? "", hidden: !message, className: kind });
  clearTimeout(toastTimer);
  if (kind !== "working") toastTimer = setTimeout(() => (box.hidden = true), kind ? 15000 : 3000);
}

async function copy(text) {
  const dialog = document.getElementById("copied");
  const copied = await navigator.clipboard.writeText(text).then(() => true, () => false);
  dialog.querySelector("h2").textContent = copied ? "Copied to the clipboard" : "Select this and copy it";
  dialog.querySelector("pre").textContent = text;
  dialog.showModal();
}

async function carryOut(pending) {
  const outcome = await read(pending);
  if (outcome.problem) return toast(outcome.problem, "failed");
  toast(outcome.message);
  if (outcome.copy) return copy(outcome.copy);
  if (outcome.follow_up) return act(outcome.follow_up[0], { argument: outcome.follow_up[1] });
  if (outcome.go_to) return address.go(outcome.go_to);
  address.set(outcome.changes);
  request("view");
}

function act(action, gesture) {
  whileBusy(carryOut(post(`action/${action}`, { gesture })));
}

async function download(kind) {
  toast("Preparing the file…", "working");
  const pending = post(`download/${kind}`);
  const response = await pending.catch(() => null);
  const name = response?.headers.get("Content-Disposition")?.split("filename=")[1];
  if (!name) return carryOut(pending);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  toast(`Saved ${name}`);
}

function send(file, chooser) {
  if (!file) return;
  const limit = Number(chooser.dataset.limit);
  if (file.size > limit) return toast(`${file.name} is larger than the limit of ${limit / 1e6} MB.`, "failed");
  toast(`Reading ${file.name}…`, "working");
  whileBusy(carryOut(upload(file, chooser.dataset.upload)));
}

export function listenToActions() {
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button[data-action], [data-download]");
    const menu = document.querySelector(".menu[open]");
    if (menu && (button || !menu.contains(target))) menu.open = false;
    if (button?.dataset.download) download(button.dataset.download);
    else if (button) act(button.dataset.action, { argument: button.dataset.argument });
  });
  document.addEventListener("keydown", ({ key }) => {
    const menu = key === "Escape" && document.querySelector(".menu[open]");
    if (!menu) return;
    menu.open = false;
    menu.querySelector("summary").focus();
  });
  document.addEventListener("change", ({ target }) => {
    const { action, argument } = target.dataset;
    if (action) act(action, { argument, value: target.value });
    if (!target.matches("[data-upload]")) return;
    send(target.files[0], target);
    target.value = "";
  });
  document.addEventListener("point", ({ detail }) => act(detail.action, detail.gesture));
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
