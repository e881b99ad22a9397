// What belongs together. Whatever is pointed at gives a Selected, which says what each pane lights.
"use strict";

/**
 * @typedef {object} Selected
 * @property {Extent | null} extent The source, and so the tokens and nodes, to light.
 * @property {number} line
 * @property {number} node The one that stands for all of that, or -1.
 * @property {Set<number>} instructions
 * @property {number} [own] The one of those that stands for the whole, such as the `add` of a sum.
 * @property {Extent | null} [word] The token or word itself, if one was pointed at.
 * @property {Extent | null} [declared] Where the name was declared.
 * @property {[string, string, string]} explanation What it is, what that means, and a detail.
 */

/**
 * The index of the smallest item that holds the extent, or -1. Of equals, the last.
 * @param {Placed[]} items
 * @param {Extent | null} extent
 */
function smallestAround(items, extent) {
  let best = -1;
  let bestSize = Infinity;
  items.forEach((item, index) => {
    if (!item.extent || !contains(item.extent, extent) || item.extent.end - item.extent.begin > bestSize) return;
    best = index;
    bestSize = item.extent.end - item.extent.begin;
  });
  return best;
}

class Links {
  /** @param {Program} program */
  constructor(program) {
    this.program = program;
  }

  /** @param {Extent | null} extent */
  instructionsWithin(extent) {
    /** @type {number[]} */
    const found = [];
    this.program.instructions.forEach((each, index) => {
      if (contains(extent, each.extent)) found.push(index);
    });
    return found;
  }

  /**
   * A constant or a local variable has no instruction of its own: it is an operand of another.
   * @param {Extent | null} extent
   * @param {number} node
   */
  instructionsUsing(extent, node) {
    const { nodes, instructions } = this.program;
    let nearby = nodes.length === 0 ? Array.from(instructions.keys()) : [];
    for (let outer = nodes[node]; outer && outer.json.kind !== "block" && nearby.length === 0; outer = nodes[outer.parent]) {
      nearby = this.instructionsWithin(outer.extent);
    }
    const user = nearby[smallestAround(nearby.map((index) => instructions[index]), extent)];
    return user !== undefined ? [user] : nodes.length === 0 ? [] : nearby;
  }

  /** @param {Extent | null} extent @param {number} line @param {number} node @returns {Selected} */
  ofExtent(extent, line, node) {
    const within = this.instructionsWithin(extent);
    const instructions = new Set(within.length > 0 ? within : this.instructionsUsing(extent, node));
    const own = within.find((index) => contains(this.program.instructions[index].extent, extent));
    const json = this.program.nodes[node]?.json;
    const became = within.length > 0 ? `It became ${counted(within.length, "instruction")}.` : "It needs no instruction of its own.";
    return {
      extent,
      line,
      node,
      instructions,
      own,
      declared: this.program.source.extentOf(json?._declared),
      explanation: [json ? textOf(json._text) : `line ${line}`, textOf(json?._resolved ?? ""), became],
    };
  }

  /** @param {number} index */
  ofNode(index) {
    const { extent, line } = this.program.nodes[index];
    return this.ofExtent(extent, line, index);
  }

  /** A token stands for the smallest node that it is part of. @param {Placed} word */
  ofWord({ extent, line }) {
    const node = smallestAround(this.program.nodes, extent);
    const isOwned = node >= 0 && this.program.nodes[node].json.kind !== "block";
    return { ...(isOwned ? this.ofNode(node) : this.ofExtent(extent, line, -1)), word: extent };
  }

  /** @param {number} line @returns {Selected} */
  ofLine(line) {
    const { instructions, source } = this.program;
    const own = Array.from(instructions.keys()).filter((index) => instructions[index].line === line);
    const became = `It became ${counted(own.length, "instruction")}.`;
    return { extent: source.lines[line - 1], line, node: -1, instructions: new Set(own), explanation: [`line ${line}`, "", became] };
  }

  /** @param {number} index @returns {Selected} */
  ofInstruction(index) {
    const { extent, line, json } = this.program.instructions[index];
    return {
      extent,
      line,
      node: smallestAround(this.program.nodes, extent),
      instructions: new Set([index]),
      own: index,
      explanation: [json.opcode, this.program.opcodes[json.opcode], `Here: ${textOf(json._meaning)}`],
    };
  }

  /** @param {number} ordinal @returns {Selected} */
  ofFunction(ordinal) {
    const { functions, nodes } = this.program;
    const { json, first } = functions[ordinal];
    const definitions = Array.from(nodes.keys()).filter((index) => index === 0 || nodes[index].json.kind === "function");
    const node = definitions[ordinal] ?? -1;
    return {
      extent: nodes[node]?.extent ?? null,
      line: nodes[node]?.line ?? this.program.instructions[first].line,
      node,
      instructions: new Set(json.code.map((_, offset) => first + offset)),
      explanation: [textOf(json.name), textOf(nodes[node]?.json._resolved ?? ""), `It has ${counted(json.code.length, "instruction")}.`],
    };
  }
}
