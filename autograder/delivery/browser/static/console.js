// The console: a REPL with the student's code, and the input and output of a running program.
import { button, byId, make, showPanel } from "page/elements.js";
import { Ended, Python } from "page/python.js";
import { showSteps } from "page/steps.js";
import { work } from "page/storage.js";

const MOST_PARTS = 3000;
const output = byId("output"), typed = byId("typed"), history = [];
const player = new Python("console"); // Separate, so that nothing typed here changes a star.
export let isRunning = false;
let finished, scrolling, back = 0, answer = null;

function print(text, className = "") {
  output.append(make("span", { className }, text));
  while (output.childElementCount > MOST_PARTS) output.firstChild.remove();
  cancelAnimationFrame(scrolling);
  scrolling = requestAnimationFrame(() => byId("console").scrollTop = byId("console").scrollHeight);
}

function remark(text) {
  const isMidLine = /[^\n]$/.test(output.lastChild?.textContent ?? "");
  print(`${isMidLine ? "\n" : ""}${text}\n`, "remark");
}

function setPrompt(text, label) {
  byId("prompt").textContent = text;
  typed.setAttribute("aria-label", label);
}

/** Gives the line that the student types for `input()`. */
function lineFor(prompt) {
  setPrompt(prompt, prompt || "Your program is waiting for input");
  showPanel("console");
  print("");
  typed.focus();
  return new Promise((resolve) => answer = resolve);
}

async function hear({ isRunning, text, kind, prompt }) {
  if (isRunning) setPrompt("", "Running");
  if (text) (kind === "remark" ? remark : print)(text, kind);
  if (prompt !== undefined) player.send({ line: await lineFor(prompt) });
}

async function perform(action, values, about) {
  const request = { ...values, files: Object.fromEntries(work()), answers: [] };
  output.querySelector("button")?.remove();
  setPrompt("Starting Python …", "Starting Python");
  let result = await player.call(action, request, hear);
  // A browser that cannot pause Python runs the code again, with the answers so far.
  while ("prompt" in result) {
    request.answers.push(await lineFor(result.prompt));
    result = await player.call(action, request, hear);
  }
  if (action === "run") remark("The program has ended.");
  if (result.steps.length) {
    output.append(button("Step through it", () => showSteps(result, about), "link"));
  }
}

/** One thing runs at a time: a new one stops the one before. */
async function begin(activity) {
  await stopConsole();
  showPanel("console");
  isRunning = true;
  finished = activity().catch(({ reason, message }) => {
    remark(reason === "stopped" ? "Stopped." : `Python crashed, and is restarting: ${message}`);
    player.start();
  }).then(() => {
    [isRunning, answer] = [false, null];
    setPrompt(">>> ", "Python to try");
    print("");
    dispatchEvent(new Event("busy"));
  });
}

export function stopConsole() {
  if (player.isBusy) player.end("stopped");
  else answer?.(Promise.reject(new Ended("stopped")));
  return finished;
}

export const evaluate = (...sources) =>
  begin(async () => {
    for (const source of sources.map((each) => each.trimEnd())) {
      print(`>>> ${source.replaceAll("\n", "\n... ")}\n`, "typed");
      back = history.push(source);
      await perform("evaluate", { source }, `From the console: \`${source.split("\n")[0]}\``);
    }
  });

export const run = (file) =>
  begin(() => {
    output.replaceChildren();
    remark(`Running ${file}`);
    return perform("run", { file }, `From running \`${file}\``);
  });

/** `null` is the end of the input. */
function submit(text) {
  if (answer) {
    print(byId("prompt").textContent);
    print(`${text ?? ""}\n`, "typed");
    setPrompt("", "Running");
    answer(text);
    answer = null;
  } else if (isRunning || !text.trim()) return;
  else evaluate(text.replace(/^(>>>|\.\.\.)( |$)/gm, ""));
  typed.value = "";
}

typed.onkeydown = (event) => {
  const lines = typed.value.split("\n"), last = lines.at(-1);
  const isInBlock = !answer && (/:\s*$/.test(last) || (/^\s+\S/.test(last) && lines.length > 1));
  const isOnFirstLine = !typed.value.slice(0, typed.selectionStart).includes("\n");
  const isOnLastLine = !typed.value.slice(typed.selectionEnd).includes("\n");
  if (event.isComposing || event.shiftKey) return;
  if (event.key === "Enter" && isInBlock) {
    typed.value += `\n${last.match(/^\s*/)[0]}${/:\s*$/.test(last) ? "    " : ""}`;
  } else if (event.key === "Enter") submit(typed.value);
  else if (event.key === "d" && event.ctrlKey && answer) submit(null);
  else if (event.key === "ArrowUp" && isOnFirstLine && back > 0) typed.value = history[--back];
  else if (event.key === "ArrowDown" && isOnLastLine && back < history.length) {
    typed.value = history[++back] ?? "";
  } else return;
  event.preventDefault();
  typed.oninput();
};
typed.oninput = () => typed.rows = typed.value.split("\n").length;
byId("console").onclick = ({ target }) => {
  if (target.tagName !== "BUTTON" && getSelection().isCollapsed) typed.focus();
};
addEventListener("panel", ({ detail }) => detail === "console" && player.start());
