// The stages' JSON as flat lists, in which everything knows the part of the source that it is from.
"use strict";

/** @typedef {{kind: string, value?: Bytes | number, span: Span}} TokenJson */
/** @typedef {{kind: string, span: Span, _text: Bytes, _resolved?: Bytes, _declared?: Span}} NodeJson */
/** @typedef {{to: number, when: string}} Exit */
/** @typedef {{opcode: string, span?: Span, _text: Bytes, _meaning: Bytes, _exits?: Exit[]}} InstructionJson */
/**
 * @typedef {object} FunctionJson
 * @property {Bytes} name
 * @property {number} parameters
 * @property {number} registers
 * @property {InstructionJson[]} code
 * @property {FunctionJson[]} functions
 */
/** @typedef {{ir: string, ordinal?: number, offset?: number, code: [number, string][]}} MachineLineJson */
/** @typedef {{left_out: number, pieces: {title: string, bytes: number, lines: MachineLineJson[]}[]}} MachineJson */

/** @typedef {{extent: Extent | null, line: number}} Placed */
/** @typedef {Placed & {kind: string, text: string}} Token */
/** @typedef {Placed & {json: NodeJson, role: string, depth: number, parent: number}} TreeNode */
/** @typedef {Placed & {json: InstructionJson, ordinal: number, offset: number}} Instruction */
/** @typedef {{kind: "heading" | "ir" | "assembly", text: string, margin: string, instruction: number}} MachineRow */

class Program {
  constructor() {
    /** @type {{name: Bytes, source?: Bytes, main: FunctionJson}} */
    const bytecode = readData("bytecode");
    this.name = textOf(bytecode.name).replace(/^[@=]/, "");
    this.source = new Source(bytecode.source);
    /** @type {Record<string, string>} */
    this.opcodes = readData("opcodes");

    /** @type {TokenJson[]} */
    const tokens = readData("tokens")?.tokens ?? [];
    /** @type {Token[]} */
    this.tokens = tokens.map(({ kind, value = "", span }) => {
      const text = typeof value === "number" ? String(value) : textOf(value);
      const written = kind === "string" ? JSON.stringify(text) : kind === "float" ? text.replace(/^\d+$/, "$&.0") : text;
      return { ...this.place(span), kind, text: written.slice(0, 200) };
    });

    /** @type {TreeNode[]} In preorder. */
    this.nodes = [];
    const tree = readData("tree");
    if (tree) this.addNode(tree.body, "", -1);

    /** @type {{json: FunctionJson, first: number}[]} By ordinal, with the index of the first instruction. */
    this.functions = [];
    /** @type {Instruction[]} */
    this.instructions = [];
    this.addFunction(bytecode.main);

    /** @type {MachineRow[]} */
    this.machineRows = [];
    this.addMachineCode(readData("machine"));
  }

  /** @param {Span | undefined} span @returns {Placed} */
  place(span) {
    return { extent: this.source.extentOf(span), line: span?.line ?? 0 };
  }

  /** The index of an instruction, or -1 for one of another chunk. @param {number | undefined} ordinal */
  instructionAt(ordinal, offset = 0) {
    return ordinal === undefined ? -1 : this.functions[ordinal].first + offset;
  }

  /** @param {NodeJson} json @param {string} role @param {number} parent */
  addNode(json, role, parent) {
    const index = this.nodes.length;
    this.nodes.push({ ...this.place(json.span), json, role, parent, depth: (this.nodes[parent]?.depth ?? -1) + 1 });
    for (const [member, value] of Object.entries(/** @type {object} */ (json))) {
      for (const child of [value].flat()) if (child.kind) this.addNode(child, member, index);
    }
  }

  /** @param {FunctionJson} json */
  addFunction(json) {
    const ordinal = this.functions.push({ json, first: this.instructions.length }) - 1;
    json.code.forEach((each, offset) => {
      const placed = this.place(each.span);
      // Lua puts a closure on the line of its `end`, where nobody would look for it.
      if (each.opcode === "closure" && placed.extent && this.source.hasText) {
        placed.line = this.source.lineIndexAt(placed.extent.begin) + 1;
      }
      this.instructions.push({ ...placed, json: each, ordinal, offset });
    });
    for (const child of json.functions) this.addFunction(child);
  }

  /** @param {MachineJson} machine */
  addMachineCode(machine) {
    const rows = this.machineRows;
    for (const { title, bytes, lines } of machine.pieces) {
      rows.push({ kind: "heading", text: title, margin: counted(bytes, "byte"), instruction: -1 });
      for (const { ir, ordinal, offset, code } of lines) {
        const instruction = this.instructionAt(ordinal, offset);
        rows.push({ kind: "ir", text: ir, margin: "", instruction });
        for (const [address, text] of code) {
          rows.push({ kind: "assembly", text, margin: address.toString(16).padStart(4, "0"), instruction });
        }
      }
    }
    if (machine.left_out > 0) {
      rows.push({ kind: "heading", text: "Not shown:", margin: counted(machine.left_out, "more piece"), instruction: -1 });
    }
  }
}
