// Making elements. A program's text only ever becomes text nodes, so it cannot become markup.
"use strict";

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} className @param {string} text */
function span(className, text) {
  return element("span", className, visible(text));
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function svgElement(tag, attributes = {}) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/**
 * A line with an arrowhead.
 * @param {string} className
 * @param {string} path It ends at (x, y).
 * @param {number} x
 * @param {number} y
 * @param {number} degrees Where the head points: 0 is right, and 90 is down.
 */
function arrow(className, path, x, y, degrees) {
  const group = svgElement("g", { class: `edge ${className}` });
  const transform = `translate(${x} ${y}) rotate(${degrees})`;
  group.append(svgElement("path", { d: path }), svgElement("path", { class: "head", d: "M0 0L-7 -4v8z", transform }));
  return group;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * One of the page's JSON blocks, or null if it has no such block.
 * @param {string} name
 */
function readData(name) {
  return JSON.parse(document.getElementById(`${name}-data`)?.textContent ?? "null");
}

/**
 * Shows the characters that would be invisible, or would reorder a line.
 * @param {string} text
 */
function visible(text) {
  return text.replace(/(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : `\\u{${code.toString(16)}}`;
  });
}

/** @param {number} count @param {string} noun */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
