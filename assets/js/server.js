// Requests to the server: one in flight at a time, and then the newest state, so that a drag
// shows pictures throughout and never builds a queue.

import * as address from "./address.js";
import { showErrors, showOptions, showValues } from "./controls.js";
import { rem } from "./dom.js";
import { hurried, paint, showProblem } from "./paint.js";

const PATIENCE_MS = 350; // A slower request is dropped when a newer one is waiting.
const REST_MS = 25; // The slow parts of a view wait for the hand to rest this long.
const SLIDING_REST_MS = 120; // And longer while it is still on a slider.
const PROGRESS_MS = 700;
const RETRY_MS = 1000;

const tab = crypto.randomUUID();
let page = null;
let good = {};
// The values that the page has refused in company, for which good ones stand in.
let refused = {};
let wanted = null;
let dragged = null;
let flight = null;
let followUp = null;
let errands = 0;
let pumping = null;
let supplied = null;
const layouts = new Map();
let isLost = false;
let isSliding = false;
let painting = Promise.resolve();

export function look() {
  const { dataset, classList } = document.documentElement;
  return { theme: dataset.theme, scale: Math.round((rem() / 13) * 20) / 20, presenting: classList.contains("presenting") };
}

/** The state that is on screen, which is what frames, actions and exports are about. */
function shownQuery() {
  const standIns = Object.keys(refused).filter((key) => refused[key] === address.query[key]);
  return { ...address.query, ...Object.fromEntries(standIns.map((key) => [key, good[key] ?? null])) };
}

/** Says what the server is doing for as long as a slow request lasts. */
function watchProgress(ticket, pending) {
  const label = document.getElementById("working");
  let open = true;
  const timer = setInterval(async () => {
    const { doing } = await read(fetch(`/api/progress/${ticket}`, { method: "POST" }));
    if (open) Object.assign(label, { textContent: doing ?? "", hidden: !doing });
  }, PROGRESS_MS);
  return pending.finally(() => {
    clearInterval(timer);
    [open, label.hidden] = [false, true];
  });
}

function send(route, body, options) {
  const headers = { "Content-Type": "application/json" };
  return fetch(`/api/${route}`, { method: "POST", headers, body: JSON.stringify(body), ...options });
}

export function post(route, extra = {}, signal = undefined) {
  const ticket = crypto.randomUUID();
  const query = { ...(route === "view" ? address.query : shownQuery()), ...extra.query };
  const body = { good, tab, ticket, ...look(), ...extra, query };
  return watchProgress(ticket, send(`${page}/${route}`, body, { signal, keepalive: extra.isLast }));
}

/** Asks for something other than the page in view, in whose name any work then runs. */
export function askAside(route, body = {}, signal = undefined) {
  return read(send(route, { tab: `${tab}-aside`, ...look(), ...body }, { signal }));
}

/** The components of the page at `path`, which are fetched once. */
export async function layoutOf(path) {
  const layout = layouts.get(path) ?? (await askAside("layout", { path }));
  if (!layout.problem) layouts.set(path, layout);
  return structuredClone(layout);
}

/** `find()` may give the view of the address that is about to open, in the look that it has then. */
export function supply(find, scene) {
  supplied = { find, scene };
}

export function upload(file, kind) {
  const name = encodeURIComponent(file.name);
  return fetch(`/api/${page}/upload?name=${name}&kind=${kind}`, { method: "PUT", body: file });
}

/** The JSON of a reply. A failure becomes a `problem`, and a dropped request null. */
export async function read(pending) {
  try {
    const response = await pending;
    if (response.ok) return await response.json();
    return { problem: `The server failed (${response.status}). Its terminal has the details.` };
  } catch (error) {
    if (error.name === "AbortError") return null;
    return { problem: "The server does not answer. Start pestolab again.", isLost: true, refreshMs: RETRY_MS };
  }
}

function showStatus() {
  const busy = flight || wanted || errands;
  document.body.dataset.status = busy ? "busy" : followUp ? followUp.status : "ready";
}

function stopFollowUp() {
  clearTimeout(followUp?.timer);
  followUp?.controller.abort();
  followUp = null;
}

async function show(answer, kind, asked) {
  if (kind === "view" || answer.problem || isLost) showProblem(answer.problem);
  isLost = Boolean(answer.isLost);
  if (answer.options) showOptions(answer.options);
  if (answer.values) {
    showValues(answer.values, asked);
    showErrors(answer.errors);
  }
  if (answer.problem) return;
  good = answer.good ?? good;
  if (answer.refused) refused = Object.fromEntries(answer.refused.map((key) => [key, asked[key]]));
  const { isOvertaken } = Object.assign(answer, { asked });
  await paint(isOvertaken ? hurried(answer) : answer, kind === "view" && !isOvertaken, asked.step === address.query.step);
}

/** Paints answers in turn. A request that is due goes out first, so that the server works meanwhile. */
function enqueue(answer, kind, asked) {
  const [owner, isNextDue] = [page, wanted || followUp];
  painting = painting
    .then(() => isNextDue && new Promise((done) => setTimeout(done)))
    .then(() => owner === page && show(answer, kind, asked))
    .catch((error) => console.error(error));
  return painting;
}

function scheduleFollowUp(delay, waited = 0) {
  const mine = { controller: new AbortController(), status: delay ? "waiting" : "finishing" };
  mine.timer = setTimeout(async () => {
    mine.isSent = true;
    const asked = address.query;
    const answer = await read(post("view", {}, mine.controller.signal));
    if (followUp !== mine) return;
    await enqueue(answer, "view", asked);
    if (followUp !== mine) return;
    followUp = null;
    if (answer.refreshMs != null) scheduleFollowUp(answer.refreshMs);
    if (asked.step !== address.query.step) request("frame");
    showStatus();
  }, Math.max(delay, (isSliding ? SLIDING_REST_MS : REST_MS) - waited));
  followUp = mine;
}

addEventListener("input", ({ target }) => (isSliding = target.matches("[type=range][data-key]")), true);
addEventListener("change", () => {
  const isResting = isSliding && followUp?.status === "finishing" && !followUp.isSent;
  isSliding = false;
  if (!isResting) return;
  stopFollowUp();
  scheduleFollowUp(0, REST_MS);
}, true);

function dropIfSlow() {
  if (wanted === "view" && !flight?.move && performance.now() - flight?.started >= PATIENCE_MS) {
    flight.controller.abort();
  }
}

async function pump() {
  while (wanted && page) {
    const [kind, move] = [wanted, dragged];
    let asked = address.query;
    const mine = { controller: new AbortController(), started: performance.now(), move };
    [flight, wanted, dragged] = [mine, null, null];
    const timer = setTimeout(dropIfSlow, PATIENCE_MS + 5);
    const route = move ? `drag/${move.action}` : kind;
    const ready = route === "view" && supplied && supplied.scene === asked.scene && supplied.find();
    supplied = null;
    const answer = await (ready ? { ...ready } : read(post(route, { quick: true, gesture: move?.gesture }, mine.controller.signal)));
    clearTimeout(timer);
    if (!answer || mine.controller.signal.aborted) continue;
    if (answer.changes) {
      answer.isOvertaken = dragged !== null;
      address.set(answer.changes, true);
      asked = { ...asked, ...answer.changes };
    }
    if (answer.refreshMs != null && wanted !== "view") {
      stopFollowUp();
      scheduleFollowUp(answer.refreshMs, kind === "view" ? performance.now() - mine.started : 0);
    }
    // Tables wait for the hand to rest.
    const painted = enqueue(isSliding && wanted === "view" ? { ...answer, parts: {} } : answer, kind, asked);
    // The next picture of a drag is fetched while this one is painted.
    if (!wanted) await painted;
  }
  flight = null;
  showStatus();
}

/** Asks for the whole "view", or for the "frame" of another step. */
export function request(kind) {
  if (kind === "view") stopFollowUp();
  if (wanted !== "view") wanted = kind;
  if (flight) dropIfSlow();
  else pumping = pump();
  showStatus();
}

/** Sends where a point has been dragged to. The answer holds both the new state and its view. */
export function drag(move) {
  dragged = move;
  request("view");
}

/** Lets the server stop this tab's jobs. Until it hears this they go on, however quiet the tab. */
function leave() {
  if (page) navigator.sendBeacon(`/api/leave/${tab}`);
}
addEventListener("pagehide", leave);
addEventListener("pagehide", () => navigator.sendBeacon(`/api/leave/${tab}-aside`));

/** Directs requests to the page called `name`, or holds them while it is null. */
export function usePage(name) {
  flight?.controller.abort();
  if (name !== page) leave();
  [page, good, refused, dragged] = [name, {}, {}, null];
  request("view");
}

/** Counts the page as busy until `work` is done. */
export async function whileBusy(work) {
  errands++;
  showStatus();
  try {
    await work;
  } finally {
    errands--;
    showStatus();
  }
}

/** Resolves once the page shows its present state. */
export function answered() {
  return pumping;
}

export function isWaiting() {
  return wanted !== null || isLost;
}
