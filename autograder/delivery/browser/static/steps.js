// Go through a recorded run, forwards and back.
import { openFile, steppedLine } from "page/editor.js";
import { byId, make, showPanel, withCode } from "page/elements.js";
import { codeNow } from "page/storage.js";

const OUTDATED = "You have edited your code since these steps were recorded.";
const position = byId("position");
let recording = null;

export function showSteps(recorded, about = "") {
  recording = { ...recorded, about, code: codeNow() };
  const isEmpty = !recording.steps.length;
  byId("no-steps").textContent =
    "None of your lines ran here, so there is nothing to step through.";
  byId("no-steps").hidden = !isEmpty;
  byId("stepper").hidden = isEmpty;
  position.max = recording.steps.length - 1;
  position.value = 0;
  showPanel("steps");
  byId("forward").focus();
}

function table(headings, rows, isChanged) {
  const row = (cells, index) =>
    make(
      "tr",
      { className: isChanged(cells, index) ? "changed" : "" },
      cells.map((text) => make("td", {}, text)),
    );
  const head = make("tr", {}, headings.map((text) => make("th", { scope: "col" }, text)));
  return rows.length ? [make("table", {}, head, rows.map(row))] : [];
}

function show() {
  const { steps, folds, isCut, about, code } = recording, at = position.valueAsNumber;
  const { file, line, says, call, owner, variables, fold } = steps[at];
  const before = new Map(steps.findLast((s, n) => n < at && s.call === call)?.variables);
  const rounds = fold ? folds[fold[0]].slice(0, fold[1]).slice(-8) : [];
  const isLast = at === steps.length - 1;
  byId("step-count").textContent = `${at + 1} of ${steps.length}`;
  position.setAttribute("aria-valuetext", `${at + 1} of ${steps.length}, ${file}, line ${line}`);
  byId("back").setAttribute("aria-disabled", at === 0);
  byId("forward").setAttribute("aria-disabled", isLast);
  byId("step").replaceChildren(
    make("p", {}, withCode(says), isLast && isCut && " The recording ends here; the code went on."),
    ...table([`In ${owner}`, "Value"], variables, ([name, text]) => before.get(name) !== text),
    ...table(["Answer so far", "Item", "New answer"], rounds, (_, n) => n === rounds.length - 1),
    make("p", { className: "quiet" }, withCode(code === codeNow() ? about : OUTDATED)),
  );
  openFile(file, line);
  steppedLine.show([{ file, line, kind: "now" }]);
}

position.oninput = show;
byId("back").onclick = () => (position.stepDown(), show());
byId("forward").onclick = () => (position.stepUp(), show());
byId("stepper").onkeydown = ({ key, target }) => {
  const id = { ArrowLeft: "back", ArrowRight: "forward" }[key];
  if (id && target !== position) byId(id).click();
};
addEventListener("panel", ({ detail }) => {
  if (detail === "steps" && recording?.steps.length) show();
  else steppedLine.show([]);
});
