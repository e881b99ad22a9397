// The bytecode as a control-flow graph: basic blocks in the order of the code, with jumps at their left.
"use strict";

/** @typedef {{kind: "function" | "label" | "instruction", instruction: number}} FlowRow */
/** @typedef {{from: number, to: number, when: string, lane: number}} Edge From one row to another. Lane 0 falls through. */

const laneCount = 7;

/** Short jumps get the inner lanes, so that nested loops nest. @param {Edge[]} jumps @param {number} rowCount */
function assignLanes(jumps, rowCount) {
  const lanesInUse = new Uint8Array(rowCount);
  for (const jump of jumps.sort((a, b) => Math.abs(a.to - a.from) - Math.abs(b.to - b.from))) {
    const crossed = lanesInUse.subarray(Math.min(jump.from, jump.to), Math.max(jump.from, jump.to) + 1);
    const taken = crossed.reduce((all, lanes) => all | lanes, 0);
    while (jump.lane < laneCount && taken & (1 << jump.lane)) jump.lane++;
    crossed.forEach((lanes, row) => (crossed[row] = lanes | (1 << jump.lane)));
  }
}

/** @param {Edge} edge @param {number} rowHeight */
function drawEdge({ from, to, when, lane }, rowHeight) {
  const unit = rowHeight / 1.55;
  const left = 5.4 * unit;
  const label = svgElement("text", { y: (from + 1.7) * rowHeight });
  label.textContent = when;
  let drawn;
  if (lane === 0) {
    const x = left + 4.5 * unit;
    drawn = arrow("", `M${x} ${(from + 1) * rowHeight}V${to * rowHeight}`, x, to * rowHeight, 90);
    label.setAttribute("x", String(x + 0.6 * unit));
  } else {
    const x = left - (0.6 + 0.5 * lane) * unit;
    const [start, end] = [(from + 0.65) * rowHeight, (to + 0.35) * rowHeight];
    const turn = end > start ? 4 : -4;
    const path = `M${left} ${start}H${x + 4}q-4 0 -4 ${turn}V${end - turn}q0 ${turn} 4 ${turn}H${left}`;
    drawn = arrow(to > from ? "forward" : "backward", path, left, end, 0);
    label.setAttribute("x", String(x - 0.3 * unit));
    label.setAttribute("y", String(start + turn));
    label.setAttribute("text-anchor", "end");
  }
  drawn.append(label);
  return drawn;
}

/** @param {Program} program @param {Links} links @returns {Rows} */
function bytecodeRows({ instructions, functions }, links) {
  /** @type {FlowRow[]} */
  const rows = [];
  /** @param {number} index */
  const startsBlock = (index) => index === 0 || instructions[index - 1].json._exits !== undefined;
  const rowOf = instructions.map(({ offset }, instruction) => {
    if (offset === 0 && instruction > 0) rows.push({ kind: "label", instruction });
    if (startsBlock(instruction)) rows.push({ kind: offset === 0 ? "function" : "label", instruction });
    return rows.push({ kind: "instruction", instruction }) - 1;
  });
  /** @type {Edge[]} */
  const edges = instructions.flatMap(({ json, offset }, index) =>
    (json._exits ?? []).map(({ to, when }, number) => ({
      from: rowOf[index],
      to: rowOf[index - offset + to],
      when,
      lane: number === 0 && to === offset + 1 ? 0 : 1,
    })),
  );
  assignLanes(edges.filter((edge) => edge.lane > 0), rows.length);
  const entered = new Set(edges.map((edge) => edge.to));

  return {
    count: rows.length,
    whenEmpty: "",
    draw(index, marks) {
      const { kind, instruction } = rows[index];
      const { json, ordinal, offset } = instructions[instruction];
      if (kind === "label") {
        const remark = entered.has(index + 1) ? "" : "  never reached";
        return element("div", "row dim", offset === 0 ? "" : ` L${offset}${remark}`);
      }
      if (kind === "function") {
        const { name, parameters, registers } = functions[ordinal].json;
        const sizes = `  f${ordinal}, ${counted(parameters, "parameter")}, ${counted(registers, "register")}`;
        return element("div", "row heading", visible(textOf(name)), span("dim", sizes));
      }
      const operands = textOf(json._text).slice(json.opcode.length, 100).trimStart();
      const box = element(
        "div",
        classes({ instruction: true, first: startsBlock(instruction), last: json._exits }),
        span("margin", String(offset)),
        element("span", "operation", span("opcode", json.opcode), visible(` ${operands}`)),
        span("dim", textOf(json._meaning)),
      );
      return element("div", instructionClasses(instruction, marks), box);
    },
    select(index) {
      const { kind, instruction } = rows[index];
      if (kind === "instruction") return links.ofInstruction(instruction);
      return kind === "function" ? links.ofFunction(instructions[instruction].ordinal) : null;
    },
    find: (selected) => rowOf[selected.own ?? selected.instructions.values().next().value ?? -1] ?? -1,
    overlay(first, end, rowHeight) {
      const mostDrawn = 200;
      const picture = svgElement("svg");
      const inSight = edges.filter(({ from, to }) => Math.max(from, to) >= first && Math.min(from, to) < end);
      // A label reaches over the lanes outside its own, so those are drawn first.
      picture.append(...inSight.slice(-mostDrawn).sort((a, b) => b.lane - a.lane).map((edge) => drawEdge(edge, rowHeight)));
      return picture;
    },
  };
}
