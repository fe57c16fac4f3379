// Shows a scene's caption for as long as it is true, and otherwise the page's own headline.

import * as address from "./address.js";
import { showMarkup } from "./dom.js";

// These change how a result is looked at, and none of its numbers.
const HARMLESS = ["theme", "present", "deck", "scene", "speaker", "speed", "focus", "hide", "zoom"];
// The values and the step that the server showed for a scene, defaults included.
let home = {};

function hasLeft(scene) {
  const { pathname, searchParams } = new URL(scene.address, location.origin);
  const [own, now] = [Object.fromEntries(searchParams), address.query];
  const known = home.scene === scene ? home : { values: {} };
  const isSame = (key) => now[key] === own[key] || (key in now && now[key] === known.values[key]);
  const isHarmless = (key) => HARMLESS.includes(key) || (key === "step" && (scene.play || Number(now.step) === known.step));
  return pathname !== address.path || !Object.keys({ ...own, ...now }).every((key) => isSame(key) || isHarmless(key));
}

/** `view` is the whole view that has just been painted for this scene, if one has. */
export function showCaption(scene, view) {
  const isLeft = Boolean(scene?.address) && hasLeft(scene);
  if (view && scene?.address && !isLeft && home.scene !== scene) home = { scene, values: view.values, step: view.steps?.current };
  const caption = document.getElementById("caption");
  document.documentElement.classList.toggle("left-scene", isLeft);
  if (scene?.caption && !isLeft) return showMarkup(caption, scene.caption);
  const headline = document.createElement("p");
  headline.textContent = scene?.address ? document.querySelector('[data-text="headline"]')?.textContent : "";
  showMarkup(caption, headline.innerHTML);
}
