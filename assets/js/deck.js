// The scenes of a talk, whose views are fetched ahead of the speaker.

import { askAside, layoutOf, look } from "./server.js";

const SCENES_AHEAD = 3;
const KEPT_VIEWS = 12;
const PATIENCE_MS = 60000; // A sweep may run for hours.
const views = new Map();
let preparing = null;
let round = 0;

export let deck = { name: null, scenes: [] };

export async function load(name) {
  const { scenes = [], pages } = await askAside(`decks/${encodeURIComponent(name)}`);
  deck = { name, scenes, pages };
  views.clear();
}

const keyOf = (address) => JSON.stringify([address, look()]);

/** The view at an address, if it has been fetched for the present size and colours. */
export const viewOf = (address) => views.get(keyOf(address));

/** The addresses that the speaker may open next from this scene. */
export function around(number) {
  const near = [...deck.scenes.slice(number, number + SCENES_AHEAD), deck.scenes[number - 2]];
  return near.map((scene) => scene?.address).filter(Boolean);
}

/** Asks until the work behind a view has ended. */
async function fetchView(address, signal) {
  const { pathname, searchParams } = new URL(address, location.origin);
  const [page, key, deadline] = [deck.pages[pathname], keyOf(address), performance.now() + PATIENCE_MS];
  if (!page) return;
  layoutOf(pathname);
  while (performance.now() < deadline) {
    const view = await askAside(`${page}/view`, { query: Object.fromEntries(searchParams) }, signal);
    if (!view || view.problem || keyOf(address) !== key) return;
    if (view.refreshMs === null) return views.set(key, view);
    await new Promise((done) => setTimeout(done, view.refreshMs));
  }
}

export function stopPreparing() {
  round++;
  preparing?.controller.abort();
  preparing = null;
}

/** Fetches these views in turn, in place of those that were asked for before. */
export async function prepare(addresses) {
  const mine = ++round;
  [...views.keys()].slice(0, -KEPT_VIEWS).forEach((key) => views.delete(key));
  for (const address of addresses.filter((one) => !viewOf(one))) {
    if (preparing?.address !== address) {
      preparing?.controller.abort();
      const controller = new AbortController();
      preparing = { address, controller, done: fetchView(address, controller.signal) };
    }
    await preparing.done;
    if (mine !== round) return;
    preparing = null;
  }
}
