// The scenes of a talk, which the server computes ahead of the speaker.

import { read } from "./server.js";

const SCENES_AHEAD = 3;
const prepared = new Set();
let preparing = null;
let round = 0;

export let deck = { name: null, scenes: [] };

function ask(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return read(fetch(`/api/decks/${route}`, { method: "POST", headers, body: JSON.stringify(body), signal }));
}

export async function load(name) {
  const answer = await ask(encodeURIComponent(name), {});
  deck = { name, scenes: answer.scenes ?? [] };
  prepared.clear();
}

export const isPrepared = ({ address }) => !address || prepared.has(address);

export function stopPreparing() {
  round++;
  preparing?.controller.abort();
  preparing = null;
}

/** Has the server compute these scenes in turn, in place of those that it was asked for before. */
export async function prepare(scenes) {
  const mine = ++round;
  for (const { address } of scenes.filter((scene) => !isPrepared(scene)).slice(0, SCENES_AHEAD)) {
    if (preparing?.address !== address) {
      preparing?.controller.abort();
      const controller = new AbortController();
      preparing = { address, controller, answer: ask("prepare", { address }, controller.signal) };
    }
    if (await preparing.answer) prepared.add(address);
    if (mine !== round) return;
    preparing = null;
  }
}

export const after = (number) => deck.scenes.slice(number, number + SCENES_AHEAD);
