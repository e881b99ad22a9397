// The rows of the source, the tokens, the tree and the machine code.
"use strict";

/** @param {Record<string, unknown>} conditions The classes, each with whether it applies. */
function classes(conditions) {
  return Object.keys(conditions).filter((name) => conditions[name]).join(" ");
}

/** @param {number} instruction @param {Marks} marks */
function instructionClasses(instruction, { selected, now }) {
  const lit = selected?.instructions.has(instruction);
  return classes({ row: true, now: now?.own === instruction, lit, chosen: selected?.own === instruction });
}

/**
 * Covers a line with its tokens and the gaps between them.
 * @param {Program} program
 * @param {number} index
 */
function piecesOfLine({ source, tokens }, index) {
  const longestShown = 2000;
  const { begin, end: lineEnd } = source.lines[index];
  const end = Math.min(lineEnd, begin + longestShown);
  /** @type {Piece[]} */
  const words = tokens.length === 0 ? source.wordsOf({ begin, end }) : [];
  const first = partitionPoint(tokens.length, (token) => (tokens[token].extent?.end ?? Infinity) > begin);
  for (let token = first; token < tokens.length; token++) {
    const { extent, kind } = tokens[token];
    if (!extent || extent.begin >= end) break;
    words.push({ ...extent, kind, token });
  }
  /** @type {Piece[]} */
  const pieces = [];
  let at = begin;
  for (const word of words) {
    if (word.end <= at) continue;
    if (word.begin > at) pieces.push({ begin: at, end: word.begin, kind: "comment" });
    pieces.push({ ...word, begin: Math.max(at, word.begin), end: Math.min(end, word.end) });
    at = Math.min(end, word.end);
  }
  if (at < end) pieces.push({ begin: at, end, kind: "comment" });
  return { pieces, isCut: end < lineEnd };
}

/** @param {Program} program @param {Links} links @returns {Rows} */
function sourceRows(program, links) {
  const { source } = program;
  return {
    count: source.lines.length,
    whenEmpty: source.hasText ? "The source is empty." : "This dump does not carry its source.",
    draw(index, { selected, now, failure }) {
      const isNow = now?.line === index + 1;
      const hasFailed = failure?.line === index + 1;
      const number = span("margin", String(index + 1).padStart(String(source.lines.length).length));
      const row = element("div", classes({ row: true, now: isNow, failed: hasFailed }), number);
      const { pieces, isCut } = piecesOfLine(program, index);
      for (const piece of pieces) {
        const marks = classes({
          lit: contains(selected?.extent, piece),
          chosen: contains(selected?.word, piece),
          declared: contains(selected?.declared, piece),
          now: isNow && !hasFailed && contains(now.extent, piece),
          failed: hasFailed && contains(failure.extent, piece),
        });
        const made = span(`${piece.kind} ${marks}`, source.text(piece));
        if (piece.kind !== "comment") made.dataset.begin = String(piece.begin);
        row.append(made);
      }
      if (isCut) row.append(span("dim", " …"));
      return row;
    },
    select(index, target) {
      const piece = piecesOfLine(program, index).pieces.find((each) => String(each.begin) === target?.dataset.begin);
      if (!piece) return links.ofLine(index + 1);
      return links.ofWord(program.tokens[piece.token ?? -1] ?? { extent: piece, line: index + 1 });
    },
    find({ word, line }) {
      return word ? source.lineIndexAt(word.begin) : Math.min(line, source.lines.length) - 1;
    },
  };
}

/** @param {Program} program @param {Links} links @returns {Rows} */
function tokenRows({ tokens }, links) {
  return {
    count: tokens.length,
    whenEmpty: "This dump is from a later stage, so it has no tokens.",
    draw(index, { selected, now }) {
      const { kind, text, extent, line } = tokens[index];
      const marks = classes({
        row: true,
        now: now?.line === line && contains(now.extent, extent),
        lit: contains(selected?.extent, extent),
        chosen: contains(selected?.word, extent),
      });
      return element("div", marks, span("dim", kind.padEnd(8)), span(kind, text));
    },
    select: (index) => links.ofWord(tokens[index]),
    find({ word, extent, line }) {
      const onLine = tokens.findIndex((token) => token.line === line && contains(word ?? extent, token.extent));
      return onLine >= 0 ? onLine : tokens.findIndex((token) => contains(word ?? extent, token.extent));
    },
  };
}

/** @param {Program} program @param {Links} links @returns {Rows} */
function treeRows({ nodes }, links) {
  const namedRoles = ["condition", "else", "key", "start", "limit", "step", "targets"];
  const deepestShown = 60;
  return {
    count: nodes.length,
    whenEmpty: "This dump is bytecode, so it has no tree.",
    draw(index, { selected, now }) {
      const { json, role, depth, extent } = nodes[index];
      const marks = classes({
        row: true,
        now: now?.node === index,
        // An ancestor may have the very same extent.
        lit: contains(selected?.extent, extent) && (index > (selected?.node ?? -1) || !contains(extent, selected?.extent)),
        chosen: selected?.node === index,
      });
      const indent = element("span", "indent");
      indent.style.width = `${1.3 * Math.min(depth, deepestShown)}ch`;
      const label = namedRoles.includes(role) ? `${role.replace("targets", "target")}: ` : "";
      const detail = textOf(json._text).slice(json.kind.length, 200);
      const kind = span(role === "statements" ? "statement" : "", json.kind);
      return element("div", marks, indent, span("dim", label), kind, span(`heading ${json.kind}`, detail));
    },
    select: (index) => links.ofNode(index),
    find: ({ node, extent }) => (node >= 0 ? node : nodes.findIndex((each) => contains(extent, each.extent))),
  };
}

/** @param {Program} program @param {Links} links @returns {Rows} */
function machineRows({ machineRows: rows }, links) {
  return {
    count: rows.length,
    whenEmpty: "Nothing was compiled. Code is hot after some thousands of calls or loop passes; --jit-threshold 10 makes that sooner.",
    draw(index, marks) {
      const { kind, text, margin, instruction } = rows[index];
      if (kind === "heading") return element("div", "row heading", visible(text), span("dim", `  ${margin}`));
      const row = element("div", instructionClasses(instruction, marks));
      if (kind === "ir") row.append(span(/^[\w ]*:/.test(text) ? "heading" : "", text));
      else row.append(span("margin", `  ${margin}`), span("assembly", text));
      return row;
    },
    select: (index) => (rows[index].instruction < 0 ? null : links.ofInstruction(rows[index].instruction)),
    find({ own, instructions }) {
      const index = rows.findIndex((row) => row.instruction === own);
      return index >= 0 ? index : rows.findIndex((row) => instructions.has(row.instruction));
    },
  };
}
