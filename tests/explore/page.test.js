// Uses the page as a student would. After each test, the page must have asked for nothing and
// logged no error.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, test } from "node:test";
import { fileURLToPath, pathToFileURL, URL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "ember-page-"));
const examples = fileURLToPath(new URL("../../share/examples/", import.meta.url));
const counter = readFileSync(join(examples, "counter.ember"));
let browser, page;
let requests = [];
let problems = [];
let pageCount = 0;

before(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-gpu", "--disable-quic"] });
  page = await browser.newPage({ viewport: { width: 1280, height: 800 }, offline: true });
  page.on("request", (request) => requests.push(request.url()));
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => problems.push(message.text()));
});
afterEach(() => {
  const seen = [requests.filter((url) => !/^file:.*\/page\d+\.html$/.test(url)), problems];
  [requests, problems] = [[], []];
  assert.deepEqual(seen, [[], []]);
});
after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

const ember = (words, input) => spawnSync("ember", words, { cwd: folder, input });

async function explore(source, { flags = [], status = 0, name = "test.ember" } = {}) {
  const html = join(folder, `page${++pageCount}.html`);
  writeFileSync(join(folder, name), source);
  const result = ember(["explore", name, "-o", html, ...flags]);
  assert.equal(result.status, status, String(result.stderr));
  await page.goto(pathToFileURL(html).href);
}

const squeeze = (text) => text.replace(/\s+/g, " ").trim();
const texts = async (selector) => (await page.locator(selector).allTextContents()).map(squeeze);
const text = async (selector) => (await texts(selector)).join(" ");
const word = (spelling) => page.locator("#source span[data-begin]").getByText(spelling, { exact: true });
const press = async (key, times = 1) => {
  for (let count = 0; count < times; count++) await page.keyboard.press(key);
};
const runTo = (spelling) => word(spelling).last().dblclick();

test("pointing in any pane lights the others", async () => {
  await explore("local sum = 0\nfor i = 1, 50 do sum = sum + i * 3 end\nreturn sum", { flags: ["--jit-threshold", "5"] });
  const expectProduct = async () => {
    assert.equal(await text("#source span.lit"), "i  *  3");
    assert.deepEqual(await texts("#tokens .lit"), ["name i", "symbol *", "integer 3"]);
    assert.equal(await text("#tree .chosen"), "operation *");
    assert.deepEqual(await texts("#bytecode .lit .operation"), ["multiply r5, r4, 3"]);
  };
  await word("*").hover();
  await expectProduct();
  const hasJit = await page.locator("#machine").isVisible();
  assert.ok(hasJit || process.arch !== "x64");
  for (const row of ["#tokens .chosen", "#tree .chosen", ...(hasJit ? ["#machine .lit:has(.assembly)"] : []), "#bytecode .lit"]) {
    await page.locator(row).first().hover({ position: { x: 80, y: 5 } });
    await expectProduct();
  }
  assert.match(await text("#explanation"), /^multiplyR\[A\] = V\[B\] \* V\[C\]Here: r5 = i \* 3/);
  assert.deepEqual((await texts("#bytecode .edge text")).sort(), ["again", "done", "done", "enter"]);

  await word("sum").last().hover();
  assert.match(await text("#explanation"), /local r0, declared on line 1/);
  assert.equal(await page.locator("#source .declared").getAttribute("data-begin"), "6");
  await page.locator("h1").hover();
  assert.equal(await page.locator(".lit").count(), 0);
});

test("stepping back retraces stepping forward", async () => {
  await explore(counter);
  const state = () => page.evaluate(() => ["counter", "next", "memory", "output"].map((id) => document.getElementById(id).textContent));
  const states = [await state()];
  while (!states.at(-1)[0].startsWith("After")) {
    await press("ArrowRight");
    states.push(await state());
  }
  assert.equal(states.at(-1)[3], "1\t2\t1\n");
  assert.ok(states.some((each) => each[2].includes("open: r0 of counter")));
  assert.ok(states.some((each) => /upvalue #\d+closedvalue2/.test(each[2])));
  for (const expected of states.reverse()) {
    assert.deepEqual(await state(), expected);
    await press("ArrowLeft");
  }
});

test("the keyboard steps by line, selects, and changes the view", async () => {
  await explore("local t = {}\nfor i = 1, 2 do\n  t[i] = {i}\nend\nprint(#t)");
  const lines = [];
  for (const key of [...Array(6).fill("Shift+ArrowRight"), "Shift+ArrowLeft", "Shift+ArrowLeft"]) {
    await press(key);
    lines.push(await text("#source .row.now .margin"));
  }
  assert.equal(lines.join(" "), "2 3 2 3 2 5 2 3");
  await page.locator("#source .list").focus();
  await press("ArrowDown", 2);
  assert.deepEqual((await texts("#bytecode .lit .opcode")).slice(0, 3), ["get_global", "length", "call"]);
  await press("Enter");
  assert.match(await text("#next"), /get_global/);
  assert.equal(await page.locator(".card.table").count(), 3);
  assert.equal(await page.locator("#memory .edge.pointer").count(), 3);
  await press("v");
  assert.ok(await page.locator("#memory").isHidden());
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await press("t");
  assert.notEqual(await background(), light);
});

test("a suspended coroutine keeps its frames", async () => {
  await explore("local next = coroutine.wrap(function(a)\n  coroutine.yield(a + 1)\nend)\nnext(41)\nprint('done')");
  await runTo("print");
  assert.match(await text(".card.thread"), /suspended.*yield.*line 2.*r0a41/);
});

test("an error shows at the end, on its line", async () => {
  await explore("print('before')\nlocal t\nreturn t.x", { status: 1 });
  assert.equal(await page.locator(".error").count(), 0);
  await press("End");
  assert.match(await text("#output"), /^before test.ember:3:8: error: attempt to index a nil value \(local 't'\)/);
  assert.equal(await text("#source .row.failed .margin"), "3");
});

test("recording stops at its limit, and budgets hold", async () => {
  await explore("while true do end", { flags: ["--max-steps", "50", "--max-instructions", "1000"], status: 1 });
  await press("End");
  assert.match(await text("#output"), /Recording stopped after 50 steps.*instruction budget exhausted/);
});

test("a script's text stays text", async () => {
  const markup = "</script><img src=x onerror=window.ran=1><!--<script>";
  const source = `\uFEFF-- é ${markup}\r\nlocal t = {["${markup}"] = "\u202E\\0\\255"}\r\nprint(next(t)) error("${markup}") -- `;
  await explore(Buffer.concat([Buffer.from(source), Buffer.from([0xff])]), { name: "<img src=x>.ember", status: 1 });
  await press("End");
  for (const pane of ["#source", "#tokens", "#output"]) assert.ok((await text(pane)).includes(markup), pane);
  assert.ok((await text("#memory")).includes("</script><img"));
  assert.equal(await text("#name"), "<img src=x>.ember");
  assert.ok(!(await text("main")).includes("\u202E"));
  assert.deepEqual(await page.evaluate(() => [window.ran, document.images.length]), [undefined, 0]);
  await word("next").hover();
  assert.deepEqual(await texts("#tokens .lit"), ["name next"]);
});

test("a Lox program shows its Lox source", async () => {
  await explore(ember([join(examples, "lox/main.ember")], "var a = 2;\n\nprint a * 21;\n").stdout);
  assert.deepEqual(await texts("#source .row"), ["1var a = 2;", "2", "3print a * 21;"]);
  await word("21").hover();
  assert.equal(await text("#tree .chosen"), "float 21.0");
  await press("End");
  assert.equal(await text("#output"), "42");
});

test("stripped bytecode still steps", async () => {
  await explore(ember(["compile", "--strip", "-"], counter).stdout);
  assert.ok(await page.locator("#source").isHidden());
  await press("ArrowRight");
  assert.match(await text("#memory"), /r0function #\d+/);
});
