// A pane of rows. Only the rows in sight exist, so a long program costs no more than a short one.
"use strict";

/** @typedef {{selected: Selected | null, now: Selected | null, failure: Placed | null}} Marks */
/**
 * @typedef {object} Rows
 * @property {number} count
 * @property {string} whenEmpty
 * @property {(index: number, marks: Marks) => HTMLElement} draw Marks change only its classes.
 * @property {(index: number, target?: HTMLElement) => Selected | null} select
 * @property {(selected: Selected) => number} find The first row that it lights, or -1.
 * @property {(first: number, end: number, rowHeight: number) => Element} [overlay]
 */
/**
 * @typedef {object} Pointer
 * @property {(selected: Selected | null, from: List | null) => void} hover
 * @property {(selected: Selected | null, from: List | null) => void} pin
 * @property {() => void} runToPinned
 */

/** The two have the same structure. @param {Element} from @param {Element} to */
function copyClasses(from, to) {
  if (to.className !== from.className) to.className = from.className;
  for (let index = 0; index < from.children.length; index++) copyClasses(from.children[index], to.children[index]);
}

class List {
  /** @param {HTMLElement} pane @param {Rows} rows @param {Marks} marks @param {Pointer} pointer */
  constructor(pane, rows, marks, pointer) {
    this.pane = pane;
    this.rows = rows;
    this.marks = marks;
    this.pointer = pointer;
    this.title = pane.querySelector("h2")?.firstChild?.textContent?.trim() ?? "";
    this.content = element("div", "rows");
    this.viewport = element("div", "list", this.content);
    this.rowHeight = 0;
    this.height = 0;
    this.top = 0;
    this.drawnPlace = "";
    /** The row that the keys move on from. */
    this.cursor = -1;
    /** The row whose marked words are yet to be scrolled into sight. */
    this.revealed = -1;
    if (rows.count === 0) {
      pane.append(element("p", "empty", rows.whenEmpty));
      return;
    }
    Object.assign(this.viewport, { tabIndex: 0, role: "group", ariaLabel: this.title });
    pane.append(this.viewport);
    this.listen();
  }

  listen() {
    const { viewport, content, pointer } = this;
    let hovered = "";
    /** @param {PointerEvent} event @param {boolean} pins */
    const point = (event, pins) => {
      const target = /** @type {HTMLElement} */ (event.target);
      const row = /** @type {HTMLElement | null} */ (target.closest(".row"));
      const place = `${row?.dataset.index} ${target.dataset.begin}`;
      if (!row || (!pins && place === hovered)) return;
      hovered = place;
      const index = Number(row.dataset.index);
      if (pins) this.cursor = index;
      (pins ? pointer.pin : pointer.hover)(this.rows.select(index, target), this);
    };
    content.addEventListener("pointermove", (event) => point(event, false));
    content.addEventListener("pointerdown", (event) => point(event, true));
    viewport.addEventListener("pointerleave", () => {
      hovered = "";
      pointer.hover(null, this);
    });
    viewport.addEventListener("dblclick", pointer.runToPinned);
    viewport.addEventListener("keydown", (event) => this.press(event));
    viewport.addEventListener("scroll", () => {
      if (Math.abs(viewport.scrollTop - this.top) < 1) return;
      this.top = viewport.scrollTop;
      this.draw();
    });
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    if (event.key === "Enter") this.pointer.runToPinned();
    const page = Math.max(1, Math.floor(this.height / this.rowHeight) - 1);
    const distance = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page }[event.key];
    if (distance === undefined) return;
    event.preventDefault();
    this.cursor = Math.max(0, Math.min(this.rows.count - 1, this.cursor + distance));
    this.scrollTo(this.cursor);
    this.pointer.pin(this.rows.select(this.cursor), this);
  }

  measure() {
    this.height = this.viewport.clientHeight;
    this.top = this.viewport.scrollTop;
    // Whole pixels, or rows would drift from where they are reckoned to be.
    this.rowHeight = Math.round(1.55 * parseFloat(getComputedStyle(document.documentElement).fontSize));
    this.viewport.style.setProperty("--row", `${this.rowHeight}px`);
  }

  /** @param {number} index */
  scrollTo(index) {
    const top = index * this.rowHeight;
    if (top >= this.top && top + 2 * this.rowHeight <= this.top + this.height) return;
    const lowest = this.rows.count * this.rowHeight - this.height;
    this.top = Math.round(Math.max(0, Math.min(lowest, top - this.height / 3)));
  }

  /** @param {Selected} selected */
  reveal(selected) {
    const index = this.height > 0 ? this.rows.find(selected) : -1;
    if (index < 0) return;
    this.cursor = this.revealed = index;
    this.scrollTo(index);
  }

  draw() {
    const { rows, rowHeight, content } = this;
    if (this.height === 0) return;
    const first = Math.max(0, Math.floor(this.top / rowHeight) - 4);
    const end = Math.min(rows.count, Math.ceil((this.top + this.height) / rowHeight) + 4);
    /** @type {Element[]} */
    const drawn = [];
    for (let index = first; index < end; index++) {
      const row = rows.draw(index, this.marks);
      row.dataset.index = String(index);
      drawn.push(row);
    }
    // A browser drops a click on an element that has been replaced, so rows that stay are only marked anew.
    const place = `${first} ${end} ${rowHeight}`;
    if (place === this.drawnPlace) return drawn.forEach((row, index) => copyClasses(row, content.children[index]));
    this.drawnPlace = place;
    if (rows.overlay) drawn.push(rows.overlay(first, end, rowHeight));
    content.style.height = `${rows.count * rowHeight}px`;
    content.style.paddingTop = `${first * rowHeight}px`;
    content.replaceChildren(...drawn);
  }

  /** Scrolling lays the page out, so it waits until every pane has been drawn. */
  settle() {
    const { viewport } = this;
    if (this.height === 0) return;
    viewport.scrollTop = this.top;
    const row = this.content.querySelector(`[data-index="${this.revealed}"]`);
    const word = row?.querySelector("span.chosen, span.failed") ?? row?.querySelector("span.lit, span.now, .indent + * + *");
    this.revealed = -1;
    if (!(word instanceof HTMLElement)) return;
    const width = viewport.clientWidth;
    const right = word.offsetLeft + Math.min(word.offsetWidth + 30, width / 2);
    if (right < width) viewport.scrollLeft = 0;
    else if (word.offsetLeft < viewport.scrollLeft || right > viewport.scrollLeft + width) viewport.scrollLeft = right - 0.7 * width;
  }
}
