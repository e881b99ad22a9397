// The program's text. Spans count bytes, so it is kept as bytes, and decoded a piece at a time.
"use strict";

/** @typedef {string | {hex: string}} Bytes A stream writes bytes that are not UTF-8 in hexadecimal. */
/** @typedef {{line: number, begin: number, end: number}} Span */
/** @typedef {{begin: number, end: number}} Extent */
/** @typedef {Extent & {kind: string, token?: number}} Piece A token, a word, or what is between them. */

const decoder = new TextDecoder();

/** @param {Bytes} value */
function bytesOf(value) {
  if (typeof value === "string") return new TextEncoder().encode(value);
  return Uint8Array.from(value.hex.match(/../g) ?? [], (pair) => parseInt(pair, 16));
}

/** @param {Bytes} value */
function textOf(value) {
  return typeof value === "string" ? value : decoder.decode(bytesOf(value));
}

/** @param {Extent | null | undefined} outer @param {Extent | null | undefined} inner */
function contains(outer, inner) {
  return !!outer && !!inner && outer.begin <= inner.begin && inner.end <= outer.end;
}

/**
 * The first index for which `isPast` holds. It must hold for all that follow.
 * @param {number} count
 * @param {(index: number) => boolean} isPast
 */
function partitionPoint(count, isPast) {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >> 1;
    if (isPast(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

class Source {
  /** @param {Bytes | undefined} text */
  constructor(text) {
    this.hasText = text !== undefined;
    this.bytes = bytesOf(text ?? "");
    /** One character for each byte, for searching. */
    this.characters = new TextDecoder("latin1").decode(this.bytes);
    /** @type {Extent[]} */
    this.lines = [];
    let begin = 0;
    for (const end of this.characters.matchAll(/\r\n?|\n\r?/g)) {
      this.lines.push({ begin, end: end.index });
      begin = end.index + end[0].length;
    }
    if (begin < this.bytes.length) this.lines.push({ begin, end: this.bytes.length });
  }

  /** @param {Extent} extent */
  text({ begin, end }) {
    return decoder.decode(this.bytes.subarray(begin, end));
  }

  /** The index of the line that holds a byte. @param {number} offset */
  lineIndexAt(offset) {
    return partitionPoint(this.lines.length, (index) => this.lines[index].begin > offset) - 1;
  }

  /**
   * What a span stands for. Without the text, each line counts as one byte.
   * @param {Span | undefined} span
   * @returns {Extent | null}
   */
  extentOf(span) {
    if (!span || span.line === 0) return null;
    if (!this.hasText) return { begin: span.line, end: span.line + 1 };
    if (span.end === 0) return this.lines[span.line - 1] ?? null;
    if (span.begin < span.end) return span;
    // Leaving a block has an empty span, beside the word that closes the block.
    const at = span.end;
    if (this.characters.endsWith("end", at)) return { begin: at - 3, end: at };
    const word = /^(end|elseif|else|until)\b/.exec(this.characters.slice(at, at + 7));
    return word && { begin: at, end: at + word[0].length };
  }

  /**
   * Cuts text that has no tokens into words, since it may be in any language.
   * @param {Extent} line
   * @returns {Piece[]}
   */
  wordsOf(line) {
    const words = this.characters.slice(line.begin, line.end).matchAll(/"[^"]*"|[\w\u0080-\uffff]+|[^ \t]/g);
    return Array.from(words, (word) => ({
      begin: line.begin + word.index,
      end: line.begin + word.index + word[0].length,
      kind: /^".*"$/.test(word[0]) ? "string" : /^\d/.test(word[0]) ? "number" : "",
    }));
  }
}
