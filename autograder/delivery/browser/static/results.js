// The tasks with their stars, and what the check says about the current one.
import { ask, checker } from "page/checking.js";
import { findings, focusEditor, openFile } from "page/editor.js";
import { announce, button, byId, exercise, make, showPanel, withCode } from "page/elements.js";
import { download } from "page/files.js";
import { showSteps } from "page/steps.js";
import { codeNow, recall, remember, work } from "page/storage.js";

const PLACE = /([\w/-]+\.py), line (\d+)/;
const START = { id: "", name: "Start", section: 0, files: [], stars: [] };
const tasks = [START, ...exercise.tasks];
const sections = byId("sheet").querySelectorAll("section");
let task = START, progress = null, checkedCode = null;

const standingOf = (star) => progress?.stars[star.id];
const taskOf = (id) => tasks.find(({ stars }) => stars.some((star) => star.id === id));

function starMark(star) {
  const { isEarned, isLost } = standingOf(star) ?? {};
  const className = `star ${isEarned ? "earned" : isLost ? "lost" : ""}`;
  const mark = star.isManual ? "✎" : isEarned ? "★" : isLost ? "✗" : "☆";
  return make("span", { className, ariaHidden: "true" }, mark);
}

function spoken(star) {
  const { isEarned, label = "" } = standingOf(star) ?? {};
  return `${star.title}${isEarned ? ", earned" : ""}${label}`.replaceAll("`", "");
}

function showTasks() {
  tasks.forEach((each, index) => {
    const chip = byId("tasks").children[index] ??
      byId("tasks").appendChild(button("", () => goTo(each)));
    chip.replaceChildren(each.name.replace(/^Task /, ""), ...each.stars.map(starMark));
    chip.title = [each.name, ...each.stars.map(spoken)].join(". ");
    chip.setAttribute("aria-label", chip.title);
    chip.setAttribute("aria-current", each === task);
  });
}

function goTo(chosen) {
  task = chosen;
  remember("task", task.id);
  byId("sheet").scrollTop = (sections[task.section]?.offsetTop ?? byId("sheet").scrollTop) + 1;
  openFile(task.files[0]);
  showPanel("results");
  show();
  showFirstPlace();
}

/** Where the task's first finding is, or the function that is not written yet. */
function showFirstPlace() {
  const lines = task.stars.flatMap((star) => standingOf(star)?.lines ?? []);
  const places = lines.map((line) => PLACE.exec(line));
  const [, file, line] = places.find((place) => place && work().has(place[1])) ?? [];
  openFile(file, Number(line));
}

/** One of check.py's lines. A place in it leads to the editor. */
function sentence(text) {
  const found = PLACE.exec(text), className = text.startsWith("Hint: ") ? "hint" : "";
  if (!found) return make("p", { className }, withCode(text));
  const [place, file, line] = found;
  const link = button(place, () => (openFile(file, Number(line)), focusEditor()), "link");
  const [before, after] = [text.slice(0, found.index), text.slice(found.index + place.length)];
  return make("p", { className }, withCode(before), link, withCode(after));
}

function hintsFor(star, buttons) {
  const key = `hints/${star.id}`, seen = Math.min(recall(key) ?? 0, star.hints.length);
  const hint = (text, index) =>
    make(
      "p",
      { className: "hint", tabIndex: -1, id: `hint-${star.id}-${index}` },
      withCode(`Hint ${index + 1} of ${star.hints.length}: ${text.replace(/\s+/g, " ")}`),
    );
  function more() {
    remember(key, seen + 1);
    show();
    byId(`hint-${star.id}-${seen}`).focus();
  }
  if (seen < star.hints.length) buttons.push(button(seen ? "Another hint" : "Hint", more));
  return star.hints.slice(0, seen).map(hint);
}

function card(star) {
  const { isEarned, label, lines = [], block, canStep } = standingOf(star) ?? {};
  const buttons = canStep ? [button("Step through it", () => step(star))] : [];
  const hints = isEarned ? [] : hintsFor(star, buttons);
  const earned = isEarned && make("span", { className: "unseen" }, ", earned");
  return make(
    "section",
    {},
    make("h2", {}, starMark(star), withCode(star.title), earned, make("small", {}, label)),
    lines.map(sentence),
    block && make("pre", {}, block),
    hints,
    make("p", { className: "buttons" }, buttons),
  );
}

function whatNext() {
  const next = progress ? taskOf(progress.next) : tasks[1];
  const isOpen = task.stars.some((star) => !progress || standingOf(star).needsWork);
  const buttons = [];
  if (progress?.isDone) buttons.push(button("Download your work to hand in", download, "primary"));
  if (next && next !== task && (!isOpen || task.stars.some((s) => standingOf(s)?.isWaiting))) {
    const go = () => (goTo(next), focusEditor());
    buttons.push(button(`Go to ${next.name}`, go, progress?.isDone ? "" : "primary"));
  }
  return make("p", { className: "buttons" }, buttons);
}

function show() {
  const { problem, noteLines = [], caveats = [] } = progress ?? {};
  const welcome = "Read the sheet, write your code above, and choose Check to see your stars.";
  const noted = noteLines.map(sentence);
  showTasks();
  byId("results").replaceChildren(
    make("p", {}, problem || (task === START && welcome)),
    ...task.stars.map(card),
    whatNext(),
    ...noted.length ? [make("section", {}, make("h2", {}, progress.notesTitle), noted)] : [],
    make("p", { className: "caveats" }, caveats.join(" ")),
  );
}

/** Gives nothing if the check was stopped, or could not be made. */
async function attempt(doing, action, values) {
  if (checker.isBusy) checker.end("stopped");
  await new Promise((resolve) => setTimeout(resolve)); // The one before has had its last word.
  byId("state").textContent = doing;
  try {
    const answer = await ask(action, values);
    byId("state").textContent = "";
    return answer;
  } catch (error) {
    checker.start();
    byId("state").textContent = "Stopped";
    if (!progress) byId("tally").textContent = "Not checked yet";
    if (error.reason === "stopped") return announce("Stopped");
    const text = "The check could not finish. Your work is safe, and Download still works.";
    const details = make("pre", {}, error.message.slice(-1500));
    byId("results").replaceChildren(make("p", {}, text), details);
    announce(text);
  }
}

let isChecking = false, isWanted = false;

export async function check({ isQuiet = false } = {}) {
  if (!isQuiet) showPanel("results");
  if (isChecking) return isWanted = true; // A new worker would take longer than waiting.
  const code = codeNow();
  isChecking = true;
  const answer = await attempt("Checking …", "check");
  const isOvertaken = answer && isWanted && code !== codeNow(), isAsked = isWanted || !isQuiet;
  isChecking = isWanted = false;
  if (isOvertaken) return check();
  if (!answer) return;
  [progress, checkedCode] = [answer, code];
  byId("tally").textContent = progress.tally;
  const all = [
    ...Object.values(progress.stars).flatMap((each) => each.findings),
    ...progress.notes,
  ];
  const isCurrent = code === codeNow(); // Otherwise the lines may have moved.
  findings.show(isCurrent ? [...new Map(all.map((f) => [JSON.stringify(f), f])).values()] : []);
  show();
  noteEdits();
  if (!isAsked) return;
  if (task === START && taskOf(progress.next)) goTo(taskOf(progress.next)); // Start has no stars.
  if (isCurrent) showFirstPlace();
  byId("results").scrollTop = 0;
  const said = task.stars.map((star) => `${spoken(star)}. ${standingOf(star)?.lines[0] ?? ""}`);
  announce(`${progress.tally}. ${said.join(" ")}`.replaceAll("`", ""));
}

async function step(star) {
  const recording = await attempt("Recording the steps …", "step", { criterion: star.id });
  if (recording) showSteps(recording, standingOf(star).lines[0]);
}

function noteEdits() {
  if (checker.isBusy || checkedCode === null) return;
  byId("state").textContent = checkedCode === codeNow() ? "" : "Edited since the last check";
}

export function resume() {
  goTo(tasks.find(({ id }) => id === recall("task")) ?? START);
  addEventListener("edit", noteEdits);
}
