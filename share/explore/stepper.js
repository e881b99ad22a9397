// The controls that move through the run, and the words and output that go with each step.
"use strict";

class Stepper {
  /** @param {Run} run @param {Program} program @param {() => void} onMove */
  constructor(run, program, onMove) {
    this.run = run;
    this.program = program;
    this.timeline = /** @type {HTMLInputElement} */ (byId("timeline"));
    this.timeline.max = String(run.steps.length);
    this.shownOutput = "";
    this.timeline.addEventListener("input", () => {
      run.goTo(this.timeline.valueAsNumber);
      onMove();
    });
    /** @type {Record<string, () => void>} */
    const moves = {
      "to-start": () => run.goTo(0),
      "line-back": () => run.goByLine(-1),
      "step-back": () => run.goTo(run.position - 1),
      step: () => run.goTo(run.position + 1),
      line: () => run.goByLine(1),
      "to-end": () => run.goTo(Infinity),
    };
    for (const [id, move] of Object.entries(moves)) {
      byId(id).addEventListener("click", () => {
        move();
        onMove();
      });
    }
  }

  draw() {
    const { run } = this;
    for (const id of ["to-start", "line-back", "step-back"]) byId(id).ariaDisabled = String(run.position === 0);
    for (const id of ["step", "line", "to-end"]) byId(id).ariaDisabled = String(run.isAtEnd);
    this.timeline.valueAsNumber = run.position;
    const total = run.steps.length.toLocaleString("en");
    const count = run.isAtEnd ? `After ${counted(run.position, "step")}` : `Step ${(run.position + 1).toLocaleString("en")} of ${total}`;
    byId("counter").textContent = run.json.stopped ? `${count} (recording stopped)` : count;
    byId("next").replaceChildren(...this.describe());
    byId("console").classList.toggle("failed", run.isAtEnd && !!run.json.error);
    this.drawOutput();
  }

  describe() {
    const { run } = this;
    const { error, status } = run.json;
    if (run.isAtEnd || !run.step) {
      if (error) return [span("bad", "The run ended with an error.")];
      return [status === 0 ? "The run has finished." : `The run exited with status ${status}.`];
    }
    const instruction = this.program.instructions[run.instructions[run.position]];
    const detail = instruction ? textOf(instruction.json._meaning) : `in ${run.step.function}, from another chunk`;
    return ["Next: ", element("code", "", visible(run.step.instruction)), span("dim", ` ${detail}`)];
  }

  drawOutput() {
    const { run } = this;
    const { output, error, stopped, instructions, output_is_cut: isCut } = run.json;
    const count = run.isAtEnd ? output.length : partitionPoint(output.length, (index) => output[index].step > run.position);
    if (this.shownOutput === `${count} ${run.isAtEnd}`) return;
    this.shownOutput = `${count} ${run.isAtEnd}`;

    // Laying out a great deal of text would delay each step.
    const parts = [];
    let room = 20_000;
    for (let index = count - 1; index >= 0 && room > 0; index--) {
      const { text, is_error: isError } = output[index];
      parts.push(span(isError ? "stderr" : "", text.slice(-room)));
      room -= text.length + 20;
    }
    if (room <= 0) parts.push(element("p", "empty", "Earlier output shows at earlier steps."));
    parts.reverse();
    if (count === 0 && !(run.isAtEnd && error)) parts.push(element("p", "empty", run.isAtEnd ? "Nothing was printed." : "Nothing yet."));
    if (run.isAtEnd) {
      if (isCut) parts.push(element("p", "notice", "The page keeps only the first megabyte of output."));
      if (stopped) {
        const rest = `The run went on, for ${counted(instructions, "instruction")} in all. --max-steps records more.`;
        parts.push(element("p", "notice", `Recording stopped after ${counted(run.steps.length, "step")}. ${rest}`));
      }
      if (error) {
        const [message, ...excerpt] = error.text.split("\n");
        parts.push(element("p", "notice error", span("", message), visible(`\n${excerpt.join("\n")}`)));
      }
    }
    const pane = byId("output");
    pane.replaceChildren(...parts);
    parts.at(-1)?.scrollIntoView({ block: run.isAtEnd && error ? "nearest" : "end" });
  }
}
