// The arrows between the cards of memory.js, drawn once the browser has laid those out.
"use strict";

/** @typedef {{from: HTMLElement, to: string, kind: "pointer" | "open"}} Reference */

/**
 * Lowers each card to the row that first refers to it, so that arrows run level, but never out of sight.
 * @param {HTMLElement[]} columns
 * @param {Reference[]} references
 * @param {Map<string, HTMLElement>} places
 * @param {number} bottom Where sight ends.
 */
function alignCards(columns, references, places, bottom) {
  const referrers = new Map(references.toReversed().map(({ from, to }) => [places.get(to)?.parentElement, from]));
  /** @type {Map<Element | null, number>} How far each card moves down. Nothing moves until all are measured. */
  const shifts = new Map();
  /** @type {[HTMLElement, number][]} */
  const margins = [];
  for (const column of columns.slice(1)) {
    const room = bottom - column.getBoundingClientRect().bottom;
    let shift = 0;
    for (const card of /** @type {Iterable<HTMLElement>} */ (column.children)) {
      const from = referrers.get(card) ?? card;
      const level = from.getBoundingClientRect().top + (shifts.get(from.closest(".column > .card")) ?? 0);
      const margin = Math.max(0, Math.min(room, level - 1 - card.getBoundingClientRect().top) - shift);
      shifts.set(card, (shift += margin));
      margins.push([card, margin]);
    }
  }
  for (const [card, margin] of margins) card.style.marginTop = `${margin}px`;
}

/**
 * Leaves and enters by the sides that face each other. Within a column it loops round the right.
 * @param {DOMRect} from
 * @param {DOMRect} to
 * @param {DOMRect} origin
 * @param {string} className
 */
function curve(from, to, origin, className) {
  const goesRight = to.left >= from.right;
  const goesLeft = to.right <= from.left;
  const startX = (goesLeft ? from.left : from.right) - origin.left;
  const endX = (goesRight ? to.left : to.right) - origin.left;
  const startY = from.top + from.height / 2 - origin.top;
  const endY = to.top + to.height / 2 - origin.top;
  const reach = 1.6 * from.height;
  const first = startX + (goesLeft ? -reach : reach);
  const second = endX + (goesRight ? -reach : reach);
  const path = `M${startX} ${startY}C${first} ${startY} ${second} ${endY} ${endX} ${endY}`;
  return arrow(className, path, endX, endY, goesRight ? 0 : 180);
}

/** @param {HTMLElement} picture @param {Reference[]} references @param {Map<string, HTMLElement>} places */
function drawArrows(picture, references, places) {
  const origin = picture.getBoundingClientRect();
  const layer = svgElement("svg");
  for (const { from, to, kind } of references) {
    const target = places.get(to);
    if (!target) continue;
    const drawn = curve(from.getBoundingClientRect(), target.getBoundingClientRect(), origin, kind);
    for (const end of [from, target]) {
      end.addEventListener("pointerenter", () => drawn.classList.add("followed"));
      end.addEventListener("pointerleave", () => drawn.classList.remove("followed"));
    }
    layer.append(drawn);
  }
  picture.prepend(layer);
}
