// Shows typeset lines, as large as their panel allows.

import { add, rem, showMarkup } from "./dom.js";

const LARGEST_REM = 2.4;

function resize(parent, count, tag, className) {
  while (parent.children.length > count) parent.lastChild.remove();
  while (parent.children.length < count) add(parent, tag, className);
  return parent.children;
}

/** Only what differs from the last step is touched. The markup is the server's MathML. */
function fill(block, lines) {
  const rows = resize(block, lines.length, "div", "line");
  lines.forEach(({ terms, indent, marked }, row) => {
    rows[row].classList.toggle("marked", marked);
    rows[row].style.setProperty("--indent", indent);
    const cells = resize(rows[row], terms.length, "div", "term");
    terms.forEach(([markup, color, note], column) => {
      const [text, below] = resize(cells[column], 2, "span", "");
      cells[column].style.color = `var(--${color})`;
      showMarkup(text, markup);
      if (below.textContent !== note) below.textContent = note;
    });
  });
}

export function paintMathematics(slot) {
  const { drawing, figure } = slot;
  const block = (slot.block ??= add(drawing, "div", "mathematics"));
  fill(block, figure.lines);
  // While only values change, the type may shrink but never grows, so that it does not throb.
  const shape = [drawing.clientWidth, drawing.clientHeight, rem(), ...figure.lines.map(({ terms }) => terms.length)].join();
  if (shape !== block.shape) block.style.fontSize = `${LARGEST_REM * rem()}px`;
  block.shape = shape;
  const fits = Math.min(drawing.clientWidth / block.offsetWidth, drawing.clientHeight / block.offsetHeight);
  if (fits < 1) block.style.fontSize = `${0.96 * fits * parseFloat(block.style.fontSize)}px`;
}
