// Wires the modules together, mounts the page that the address names, and starts Dash.

import { keepFocus, listenToActions } from "./actions.js";
import * as address from "./address.js";
import { listenToControls, showErrors, showJump, showValues, sync } from "./controls.js";
import { listenToGestures } from "./gestures.js";
import { forgetView, showIfFlagged, showProblem } from "./paint.js";
import { listenToPanels } from "./panels.js";
import { listenToPlayer, pause } from "./player.js";
import { isWaiting, layoutOf, request, usePage } from "./server.js";
import { listenToStore } from "./store.js";
import { listenToTalk, showTalk } from "./talk.js";

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const lastVisit = new Map();
const carried = {};
let mountedPath = null;
let mounted = null;

function showTheme() {
  const chosen = ["light", "dark"].find((name) => name === address.query.theme);
  root.dataset.theme = chosen ?? (prefersDark.matches ? "dark" : "light");
}

async function mount() {
  const path = (mountedPath = address.path);
  usePage(null);
  const children = await layoutOf(path);
  if (path !== mountedPath) return;
  showProblem(children.problem);
  if (children.problem) setTimeout(mount, children.refreshMs ?? 5000);
  else window.dash_clientside.set_props("page", { children });
}

/** Called as React attaches each element of a page. */
function attached(element) {
  if (!element) return;
  if (element.id === "mount" && mountedPath === null) setTimeout(mount);
  if (element.dataset.when) showIfFlagged(element);
  sync(element);
  keepFocus(element);
  if (element.dataset.path !== address.path || element === mounted) return;
  mounted = element;
  document.title = `${element.dataset.title} · pestolab`;
  forgetView();
  showValues({ ...JSON.parse(element.dataset.defaults), ...address.query }, address.query);
  showErrors({});
  showTalk();
  usePage(element.dataset.page);
}

window.pestolab_dashboard = {
  Native: ({ tag, attributes, children }) =>
    React.createElement(tag, { ...attributes, ref: (element) => attached(element) }, children),
};

address.onChange((keys) => {
  if (keys?.every((key) => key === "step")) {
    showJump();
    if (address.query.deck) showTalk();
    return request("frame");
  }
  if (!keys) pause();
  showTheme();
  showTalk();
  if (mountedPath === null) return;
  if (address.path === mountedPath) request("view");
  else if (mounted?.isConnected && mounted.dataset.path === address.path) {
    // Back again before the other page arrived.
    mount();
    usePage(mounted.dataset.page);
  } else mount();
});

/** A link of the top bar names the keys that its page `carries`, and resumes the last visit. */
function follow(target, carries) {
  const own = document.querySelector('nav [aria-current="page"]').dataset.carries;
  // A value that is stated another way, as a shape is by a lengthscale, leaves in its usual form.
  for (const control of document.querySelectorAll("[data-replaces]")) {
    const [usual, other] = [control.dataset.replaces, control.querySelector("[data-key]").dataset.key];
    if (own.split(" ").includes(usual) && other in address.query) {
      address.amend({ [usual]: document.getElementById(`control-${usual}`).value, [other]: null });
    }
  }
  for (const key of own.split(" ")) carried[key] = address.query[key] ?? null;
  if (!address.query.present) lastVisit.set(address.path, address.href());
  if (carries === undefined) return address.go(target);
  const brought = Object.entries(carried).filter(([key]) => key && carries.split(" ").includes(key));
  address.go(lastVisit.get(target) ?? target, Object.fromEntries(brought));
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="/"], [data-link]');
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    follow(link.dataset.link ?? link.getAttribute("href"), link.dataset.carries);
  } else if (event.target.closest('[data-command="theme"]')) {
    address.set({ theme: root.dataset.theme === "dark" ? "light" : "dark" });
  }
});
document.addEventListener("keydown", ({ key, target }) => {
  if (key === "Enter" && target.dataset.link) follow(target.dataset.link);
});
document.addEventListener("link", ({ detail }) => follow(detail));
document.addEventListener("zoom", ({ detail }) => {
  address.set({ zoom: detail && detail.map((edge) => Number(edge.toPrecision(9))).join(",") });
});
prefersDark.addEventListener("change", () => {
  showTheme();
  request("view");
});
addEventListener("resize", () => request("view"));
// Sweeps and scenes may have changed in another tab.
addEventListener("focus", () => request("view"));
// Dash's dev tools size a traceback's frame with an inline script, which the security policy stops.
document.addEventListener(
  "load",
  ({ target }) => {
    if (!target.matches(".dash-backend-error iframe")) return;
    const { body } = target.contentDocument;
    body.querySelector(".pin-prompt")?.remove(); // There is no console to unlock.
    new ResizeObserver(() => (target.style.height = `${body.scrollHeight}px`)).observe(body);
  },
  { capture: true },
);

listenToGestures();
listenToControls();
listenToPanels();
listenToActions();
listenToTalk();
listenToStore();
listenToPlayer((step) => address.set({ step: String(step) }), isWaiting);
showTheme();
showTalk();
new DashRenderer();
