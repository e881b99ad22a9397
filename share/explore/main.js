// Puts the page together, and handles its views and keys. share/doc/explore.md says how it is used.
"use strict";

class Explorer {
  constructor() {
    const program = (this.program = new Program());
    const links = (this.links = new Links(program));
    this.run = new Run(program);
    /** @type {Marks} */
    this.marks = { selected: null, now: null, failure: null };
    /** @type {Selected | null} What a click or a key has chosen. It outlasts the pointer. */
    this.pinned = null;
    this.scale = 1;
    this.view = "all";

    /** @type {Pointer} */
    const pointer = {
      hover: (selected, from) => this.select(selected ?? this.pinned, from),
      pin: (selected, from) => this.select((this.pinned = selected), from),
      runToPinned: () => {
        if (this.pinned) this.run.goToNext(this.pinned.instructions);
        this.drawStep();
      },
    };
    const panes = { source: sourceRows, tokens: tokenRows, tree: treeRows, bytecode: bytecodeRows, machine: machineRows };
    this.lists = Object.entries(panes).map(([id, rows]) => new List(byId(id), rows(program, links), this.marks, pointer));
    this.toggles = this.lists.map((list, index) => this.addToggle(list, index));
    this.stepper = new Stepper(this.run, program, () => this.drawStep());

    byId("name").textContent = visible(program.name);
    document.title = `${visible(program.name)} · Ember`;
    this.listen();
    this.setView("all");
  }

  /** @param {List} list @param {number} index */
  addToggle(list, index) {
    const button = element("button", "", list.title);
    button.title = `Show or hide (${index + 1})`;
    button.addEventListener("click", () => {
      list.pane.hidden = !list.pane.hidden;
      this.layOut();
    });
    byId("toggles").append(button);
    return button;
  }

  /** @param {string} view */
  setView(view) {
    this.view = document.body.dataset.view = view;
    for (const button of document.querySelectorAll("button[data-view]")) {
      button.ariaPressed = String(button.getAttribute("data-view") === view);
    }
    for (const { pane, rows } of this.lists) {
      pane.hidden = rows.count === 0 || (view === "run" && !["source", "bytecode"].includes(pane.id));
    }
    this.layOut();
  }

  /** @param {number} factor */
  zoom(factor) {
    this.scale = Math.max(0.7, Math.min(2.5, this.scale * factor));
    document.documentElement.style.setProperty("--scale", String(this.scale));
    this.layOut();
  }

  listen() {
    const root = document.documentElement;
    const keys = /** @type {HTMLDialogElement} */ (byId("keys"));
    for (const button of document.querySelectorAll("button[data-view]")) {
      button.addEventListener("click", () => this.setView(button.getAttribute("data-view") ?? "all"));
    }
    byId("smaller").addEventListener("click", () => this.zoom(1 / 1.125));
    byId("larger").addEventListener("click", () => this.zoom(1.125));
    byId("show-keys").addEventListener("click", () => keys.showModal());
    byId("theme").addEventListener("click", () => {
      const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
      root.dataset.theme = isDark ? "light" : "dark";
    });
    addEventListener("resize", () => this.layOut());
    addEventListener("keydown", (event) => {
      if (!keys.open && !event.ctrlKey && !event.metaKey && !event.altKey && this.press(event)) event.preventDefault();
    });
  }

  /** Gives whether the key means anything. @param {KeyboardEvent} event */
  press({ key, shiftKey }) {
    /** @type {Record<string, string>} */
    const buttons = {
      ArrowRight: shiftKey ? "line" : "step",
      ArrowLeft: shiftKey ? "line-back" : "step-back",
      Home: "to-start",
      End: "to-end",
      "+": "larger",
      "=": "larger",
      "-": "smaller",
      t: "theme",
      "?": "show-keys",
    };
    const name = key.length === 1 ? key.toLowerCase() : key;
    const button = name in buttons ? byId(buttons[name]) : this.toggles[Number(name) - 1];
    if (button) button.click();
    else if (name === "v") this.setView({ all: "stages", stages: "run" }[this.view] ?? "all");
    else if (name === "Escape") this.select((this.pinned = null), null);
    else return false;
    return true;
  }

  layOut() {
    this.lists.forEach((list, index) => (this.toggles[index].ariaPressed = String(!list.pane.hidden)));
    for (const list of this.lists) list.measure();
    this.drawStep();
  }

  /** The pane that is being pointed into stays where it is. @param {Selected | null} selected @param {List | null} from */
  select(selected, from) {
    this.marks.selected = selected;
    this.drawLists(selected, from);
  }

  /** @param {Selected | null} revealed @param {List | null} from */
  drawLists(revealed, from) {
    for (const list of this.lists) {
      if (revealed && list !== from) list.reveal(revealed);
      list.draw();
    }
    const { selected } = this.marks;
    const [name, meaning, detail] = selected?.explanation ?? [];
    const hint = "Point at anything to see where it came from and what it became. Click to keep it lit. The arrow keys step through the run.";
    byId("explanation").className = selected ? "" : "idle";
    byId("explanation").replaceChildren(
      ...(selected ? [element("code", "", visible(name?.slice(0, 60) ?? "")), visible(meaning ?? ""), span("dim", detail ?? "")] : [hint]),
    );
    for (const list of this.lists) list.settle();
  }

  drawStep() {
    const { run, marks, links } = this;
    const failure = run.isAtEnd ? run.json.error?.span : undefined;
    const hasFailedHere = run.json.error && !run.json.stopped;
    const instruction = run.isAtEnd && !hasFailedHere ? -1 : run.currentInstruction();
    marks.now = instruction < 0 ? null : links.ofInstruction(instruction);
    marks.failure = failure ? this.program.place(failure) : null;
    this.stepper.draw();
    this.drawLists(marks.failure ? links.ofWord(marks.failure) : marks.now, null);
    if (this.view === "stages" || !run.step) return;

    const picture = new MemoryPicture(run, run.step, (ordinal) => {
      this.select(ordinal === undefined ? this.pinned : links.ofFunction(ordinal), null);
    });
    const isPartial = picture.drawIn(byId("memory"));
    const when = !run.isAtEnd ? "before the next instruction" : run.json.stopped ? "where recording stopped" : "at the last instruction";
    byId("state-note").textContent = isPartial ? `${when}; the ${mostCards} nearest objects` : when;
  }
}

new Explorer();
