// The recorded run. Going forward applies each step's changes, and going back undoes them.
"use strict";

/** @typedef {string | number} Value Its text as Lua would write it, or the number of an object. */
/**
 * @typedef {object} Description
 * @property {"table" | "closure" | "native" | "upvalue" | "thread" | "userdata"} kind
 * @property {string} [name]
 * @property {string} [library]
 * @property {number} [length]
 * @property {number} [entries]
 * @property {boolean} [more]
 * @property {number} [metatable]
 * @property {number} [line]
 * @property {number} [ordinal]
 * @property {string} [chunk]
 * @property {[string, number][]} [upvalues]
 * @property {number} [thread]
 * @property {[number, number, number]} [open] A thread, a depth and a register.
 * @property {Value} [value]
 * @property {string} [status]
 */
/**
 * @typedef {["object", number, Description] | ["entry", number, number, Value, Value]
 *   | ["push", number, number] | ["pop", number]
 *   | ["register", number, number, number, Value | null, string]} Change
 */
/** @typedef {{thread: number, depth: number, function: string, offset: number, line: number, instruction: string, changes: Change[]}} Step */
/** @typedef {{function: number, step: number, registers: ({value: Value | null, name: string} | undefined)[]}} Frame */
/**
 * @typedef {object} RunJson
 * @property {Step[]} steps
 * @property {boolean} stopped
 * @property {number} instructions
 * @property {number} status
 * @property {{text: string, span?: Span}} [error]
 * @property {{step: number, is_error: boolean, text: string}[]} output
 * @property {boolean} output_is_cut
 */

class Run {
  /** @param {Program} program */
  constructor(program) {
    /** @type {RunJson} */
    this.json = readData("run");
    this.steps = this.json.steps;
    /** The step that is about to run. One past the last is the end. */
    this.position = 0;
    /** @type {(Description | undefined)[]} By number, as the next two are. */
    this.objects = [];
    /** @type {[Value, Value][][]} */
    this.entries = [];
    /** @type {Map<number, Frame[]>} */
    this.stacks = new Map();
    /** @type {(() => void)[]} */
    this.undoings = [];
    /** @type {number[]} For each step that has been applied, how many undoings there were before. */
    this.applied = [];

    this.instructions = this.findInstructions(program);
    this.lines = this.steps.map((step, index) => program.instructions[this.instructions[index]]?.line ?? step.line);
    this.startsLine = this.findLineStarts();
    this.labels = this.numberByKind();
    this.globals = this.findGlobals();
    this.goTo(0);
  }

  get isAtEnd() {
    return this.position === this.steps.length;
  }

  /** At the end, the last one. @returns {Step | undefined} */
  get step() {
    return this.steps[this.applied.length - 1];
  }

  /** Each step's index in the program's instructions, or -1 if it is in another chunk. @param {Program} program */
  findInstructions(program) {
    /** @type {(number | undefined)[]} */
    const ordinals = [];
    /** @type {number[][]} */
    const stacks = [];
    return Int32Array.from(this.steps, ({ thread, depth, offset, changes }) => {
      for (const change of changes) {
        if (change[0] === "object") ordinals[change[1]] = change[2].ordinal;
        else if (change[0] === "push") (stacks[change[1]] ??= []).push(change[2]);
        else if (change[0] === "pop") stacks[change[1]].pop();
      }
      return program.instructionAt(ordinals[stacks[thread][depth - 1]], offset);
    });
  }

  /** Stepping by line passes over other chunks, whose source is not here. */
  findLineStarts() {
    let last = -1;
    return Uint8Array.from(this.steps, (step, index) => {
      if (this.instructions[index] < 0) return 0;
      const before = this.steps[last];
      const isSameCall = before?.thread === step.thread && before.depth === step.depth;
      const goesOn = isSameCall && this.lines[last] === this.lines[index] && before.offset < step.offset;
      last = index;
      return goesOn ? 0 : 1;
    });
  }

  /** Counting each kind from 1, without what Lua itself provides, gives numbers that are easy to follow. */
  numberByKind() {
    /** @type {Record<string, number>} */
    const counts = {};
    /** @type {number[]} */
    const labels = [];
    this.steps.forEach(({ changes }, index) => {
      for (const change of changes) {
        if (change[0] !== "object" || change[1] in labels) continue;
        const { kind, library } = change[2];
        const isProvided = library || (index === 0 && kind !== "table");
        labels[change[1]] = isProvided ? 0 : (counts[kind] = (counts[kind] ?? 0) + 1);
      }
    });
    return labels;
  }

  findGlobals() {
    return this.steps[0]?.changes.find((change) => change[0] === "object" && change[2].library === "_G")?.[1] ?? -1;
  }

  /** @param {number} thread */
  stackOf(thread) {
    const stack = this.stacks.get(thread) ?? [];
    this.stacks.set(thread, stack);
    return stack;
  }

  /** @template T @template {keyof T} K @param {T} holder @param {K} key @param {T[K]} value */
  set(holder, key, value) {
    const old = holder[key];
    holder[key] = value;
    this.undoings.push(() => (holder[key] = old));
  }

  /** @param {Change} change */
  apply(change) {
    if (change[0] === "object") return this.set(this.objects, change[1], change[2]);
    if (change[0] === "entry") return this.set((this.entries[change[1]] ??= []), change[2], [change[3], change[4]]);
    const stack = this.stackOf(change[1]);
    if (change[0] === "register") {
      this.set(stack[change[2] - 1].registers, change[3], { value: change[4], name: change[5] });
    } else if (change[0] === "push") {
      stack.push({ function: change[2], step: -1, registers: [] });
      this.undoings.push(() => stack.pop());
    } else {
      const [frame] = stack.splice(-1);
      this.undoings.push(() => stack.push(frame));
    }
  }

  /** @param {number} position */
  goTo(position) {
    this.position = Math.max(0, Math.min(this.steps.length, position));
    const wanted = Math.min(this.position + 1, this.steps.length);
    while (this.applied.length < wanted) {
      const index = this.applied.push(this.undoings.length) - 1;
      const { thread, depth, changes } = this.steps[index];
      for (const change of changes) this.apply(change);
      this.set(this.stackOf(thread)[depth - 1], "step", index);
    }
    if (this.applied.length > wanted) {
      const [kept] = this.applied.splice(wanted);
      for (const undo of this.undoings.splice(kept).reverse()) undo();
    }
  }

  /** @param {1 | -1} direction */
  goByLine(direction) {
    let position = this.position + direction;
    while (this.startsLine[position] === 0) position += direction;
    this.goTo(position);
  }

  /** Goes to the next step that runs one of these, or else the first. @param {Set<number>} wanted */
  goToNext(wanted) {
    const next = this.instructions.findIndex((each, index) => index > this.position && wanted.has(each));
    const found = next >= 0 ? next : this.instructions.findIndex((each) => wanted.has(each));
    if (found >= 0) this.goTo(found);
  }

  /** The instruction that is about to run. In another chunk, the call that led there. */
  currentInstruction() {
    const frames = this.step ? this.stackOf(this.step.thread) : [];
    return this.instructions[frames.findLast((frame) => this.instructions[frame.step] >= 0)?.step ?? -1] ?? -1;
  }
}
