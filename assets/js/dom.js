// What every module needs of the document.

export const all = (selector, within = document) => [...within.querySelectorAll(selector)];

export const isShown = (element) => element.getClientRects().length > 0;

/** The size of the page's type, in pixels. */
export const rem = () => parseFloat(getComputedStyle(document.documentElement).fontSize);

export function add(parent, tag, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
}

/** Shows markup that the server has made safe. */
export function showMarkup(element, markup) {
  if (element.markup !== markup) element.innerHTML = element.markup = markup;
}

/** Reports something to whichever module listens for it. */
export function tell(name, detail) {
  document.dispatchEvent(new CustomEvent(name, { detail }));
}
