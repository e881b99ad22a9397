// Draws one step's state as cards: the call stack at the left, and then what it refers to, nearest first.
"use strict";

const mostCards = 48;
const mostFrames = 12;
const mostColumns = 6;

/** A place that an arrow can end at: an object, or a register. @param {...number} numbers */
function placeKey(...numbers) {
  return numbers.join(" ");
}

/** What a register that is no variable is for. @param {Frame} frame @param {number} index */
function roleOf({ registers }, index) {
  /** @param {number} at */
  const isOfLoop = (at) => registers[at]?.name === "(for state)";
  if (!isOfLoop(index)) return registers[index]?.name ?? "";
  let first = index;
  while (isOfLoop(first - 1)) first--;
  const roles = isOfLoop(first + 3) ? ["iterator", "state", "control", "to close"] : ["counter", "limit", "step"];
  return `(loop ${roles[index - first] ?? "state"})`;
}

class MemoryPicture {
  /** @param {Run} run @param {Step} step @param {(ordinal: number | undefined) => void} onPoint */
  constructor(run, step, onPoint) {
    this.run = run;
    this.step = step;
    this.onPoint = onPoint;
    /** @type {Map<string, HTMLElement>} */
    this.places = new Map();
    /** @type {Reference[]} */
    this.references = [];
    /** @type {Map<number, number>} The objects to draw, each with its column. */
    this.wanted = new Map();
    this.column = 0;
    /** What the instruction before has changed. */
    this.changed = new Set(run.position === 0 || run.isAtEnd ? [] : step.changes.map(MemoryPicture.keyOf));
  }

  /** @param {Change} change */
  static keyOf(change) {
    if (change[0] === "register") return placeKey(change[1], change[2], change[3]);
    return change[0] === "entry" ? placeKey(change[1], change[2]) : placeKey(change[1]);
  }

  /** @param {HTMLElement} parent */
  drawIn(parent) {
    const { run, step } = this;
    const main = run.steps[0].thread;
    // A coroutine that has resumed another is "normal", and is still part of the call stack.
    const waiting = Array.from(run.stacks.keys()).filter((thread) => run.objects[thread]?.status === "normal");
    for (const thread of [step.thread, ...waiting.reverse()]) if (thread !== main) this.wanted.set(thread, 0);
    this.wanted.set(main, 0);
    if (run.objects[run.globals]?.entries) this.wanted.set(run.globals, 0);

    /** @type {HTMLElement[]} */
    const columns = [];
    // The map grows while it is walked, so this is a search by breadth.
    for (const [number, column] of this.wanted) {
      this.column = column;
      const cards = number === main ? this.frames(main) : [this.card(number)];
      (columns[column] ??= element("div", "column")).append(...cards);
    }
    const picture = element("div", "columns", ...columns);
    parent.replaceChildren(picture);
    alignCards(columns, this.references, this.places, parent.getBoundingClientRect().bottom - parent.scrollTop - 12);
    drawArrows(picture, this.references, this.places);
    return this.wanted.size >= mostCards;
  }

  /** @param {number} number @returns {string} */
  nameOf(number) {
    const object = this.run.objects[number];
    if (object?.library) return object.library === "_G" ? "globals" : object.library;
    if (object?.kind === "native") return object.thread ? `wraps ${this.nameOf(object.thread)}` : `built-in ${object.name}`;
    const words = { closure: "function", thread: "coroutine", table: "table", upvalue: "upvalue", userdata: "userdata" };
    return `${words[object?.kind ?? "userdata"]} #${this.run.labels[number]}`;
  }

  /** @param {HTMLElement} slot @param {Value} value @param {string} className */
  show(slot, value, className) {
    if (typeof value === "string") {
      const kind = value.startsWith('"') ? "string" : /^(nil|true|false)$/.test(value) ? "keyword" : "number";
      return span(`${className} ${kind}`, value);
    }
    const object = this.run.objects[value];
    const target = object?.thread ?? value;
    const isPlain = (object?.kind === "native" && !object.thread) || object?.kind === "userdata" || (object?.library && !object.entries);
    if (!isPlain) this.refer(slot, target);
    return span(`${className} ${isPlain ? "dim" : "reference"}`, this.nameOf(value));
  }

  /** @param {HTMLElement} from @param {number} number */
  refer(from, number) {
    const isNew = !this.wanted.has(number) && this.wanted.size < mostCards;
    if (isNew) this.wanted.set(number, Math.min(this.column + 1, mostColumns - 1));
    this.references.push({ from, to: placeKey(number), kind: "pointer" });
  }

  /** @param {string} key @param {(HTMLElement | string)[]} labels @param {Value} value */
  slot(key, labels, value) {
    const slot = element("div", classes({ slot: true, changed: this.changed.has(key) }), ...labels);
    slot.append(this.show(slot, value, "value"));
    return slot;
  }

  /** @param {string} className @param {string} name @param {string} detail @param {HTMLElement[]} rows @param {number} [ordinal] */
  box(className, name, detail, rows, ordinal) {
    const title = element("div", "title", span("", name), span("dim", detail));
    title.addEventListener("pointermove", () => this.onPoint(ordinal), { once: true });
    title.addEventListener("pointerleave", () => this.onPoint(undefined));
    return element("div", `card ${className}`, title, ...rows);
  }

  /** Innermost first. @param {number} thread */
  frames(thread) {
    const stack = this.run.stackOf(thread);
    const hidden = Math.max(0, stack.length - mostFrames);
    const cards = [];
    for (let depth = stack.length; depth > hidden + 1; depth--) cards.push(this.frame(thread, depth));
    if (hidden > 0) cards.push(element("div", "slot dim", `… ${counted(hidden, "more call")}`));
    if (stack.length > 0) cards.push(this.frame(thread, 1));
    return cards;
  }

  /** @param {number} thread @param {number} depth */
  frame(thread, depth) {
    const frame = this.run.stackOf(thread)[depth - 1];
    const object = this.run.objects[frame.function];
    const isRunning = thread === this.step.thread && depth === this.step.depth;
    /** @type {HTMLElement[]} */
    const rows = [];
    frame.registers.forEach((register, index) => {
      if (!register || register.value === null) return;
      const isVariable = /^[^(]/.test(register.name);
      // A frame that waits has given its temporaries to the call.
      if (!isVariable && !isRunning) return;
      const name = isVariable ? span("heading", register.name) : span("dim", roleOf(frame, index));
      const key = placeKey(thread, depth, index);
      rows.push(this.slot(key, [span("register", `r${index}`), name], register.value));
      this.places.set(key, rows[rows.length - 1]);
    });
    if (isRunning) rows.push(...this.upvaluesInScope(frame.function));
    const line = this.run.lines[frame.step];
    const where = object?.kind === "native" ? "built in" : `${object?.chunk ?? ""} ${line ? `line ${line}` : ""}`.trim();
    return this.box(classes({ frame: true, running: isRunning }), object?.name ?? "?", where, rows, object?.ordinal);
  }

  /** All but the globals, which nearly every function has. @param {Description | undefined} closure */
  upvaluesOf(closure) {
    const all = (closure?.upvalues ?? []).map(([name, number], index) => {
      const { open, value } = this.run.objects[number] ?? {};
      const held = open ? this.run.stackOf(open[0])[open[1] - 1]?.registers[open[2]]?.value : value;
      return { label: `u${index}`, name, number, open, value: held ?? "nil" };
    });
    return all.filter(({ value }) => value !== this.run.globals);
  }

  /** The running function's, with its closure, which may be in no register. @param {number} closure */
  upvaluesInScope(closure) {
    const rows = this.upvaluesOf(this.run.objects[closure]).map(({ label, name, number, open, value }) =>
      this.slot(open ? placeKey(...open) : placeKey(number), [span("register", label), span("heading", name)], value),
    );
    return rows.length === 0 ? [] : [...rows, this.slot("", [span("comment", "closure")], closure)];
  }

  /** @param {Description} closure */
  closureRows(closure) {
    return this.upvaluesOf(closure).map(({ label, name, number, open }) => {
      const slot = element("div", "slot", span("register", label), span("", name));
      if (open) {
        const [thread, depth, register] = open;
        const frame = this.run.stackOf(thread)[depth - 1];
        slot.append(span("value string", `open: r${register} of ${this.run.objects[frame?.function]?.name ?? "a frame"}`));
        this.references.push({ from: slot, to: placeKey(...open), kind: "open" });
      } else {
        slot.append(span("value reference", this.nameOf(number)));
        this.refer(slot, number);
      }
      return slot;
    });
  }

  /** @param {number} number @param {Description} table */
  tableRows(number, table) {
    const rows = (this.run.entries[number] ?? []).slice(0, table.entries).map(([key, value], index) => {
      const name = /^"([A-Za-z_]\w*)"$/.exec(String(key))?.[1];
      const label = span("", name ?? `[${typeof key === "number" ? this.nameOf(key) : key}]`);
      const slot = this.slot(placeKey(number, index), [label], value);
      if (typeof key === "number") this.show(slot, key, "");
      return slot;
    });
    if (table.more) rows.push(element("div", "slot dim", "… and more"));
    if (table.metatable) rows.push(this.slot("", [span("comment", "metatable")], table.metatable));
    return rows;
  }

  /** @param {number} number */
  card(number) {
    const object = this.run.objects[number] ?? { kind: "userdata" };
    const name = this.nameOf(number);
    let card;
    if (object.kind === "table") {
      const isEmpty = !object.entries && !object.library;
      const detail = object.length ? counted(object.length, "item") : isEmpty ? "empty" : "";
      card = this.box("table", name, detail, this.tableRows(number, object));
    } else if (object.kind === "closure") {
      card = this.box("closure", name, object.name ?? "", this.closureRows(object), object.ordinal);
    } else if (object.kind === "thread") {
      card = this.box("thread", name, object.status ?? "", this.frames(number));
    } else {
      card = this.box("upvalue", name, "closed", [this.slot(placeKey(number), [span("dim", "value")], object.value ?? "nil")]);
    }
    this.places.set(placeKey(number), /** @type {HTMLElement} */ (card.firstElementChild));
    return card;
  }
}
