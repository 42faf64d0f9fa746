// Connects the buttons and the keys, and starts the page.
import { checker } from "page/checking.js";
import { evaluate, isRunning, run, stopConsole } from "page/console.js";
import { currentFile, focusEditor, openFile, refresh } from "page/editor.js";
import { button, byId, showPanel } from "page/elements.js";
import { reportUpdates } from "page/files.js";
import { check, resume } from "page/results.js";

byId("skip").onclick = focusEditor;
byId("check").onclick = () => check();
byId("run").onclick = () => run(currentFile);
byId("stop").onclick = () => {
  if (checker.isBusy) checker.end("stopped");
  stopConsole();
  byId("check").focus();
};
addEventListener("busy", () => byId("stop").disabled = !checker.isBusy && !isRunning);
for (const tab of byId("panels").children) {
  tab.onclick = () => showPanel(tab.getAttribute("aria-controls"));
}

// Before the editor gets them. Ctrl-S would save the page, which does not hold the work.
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  if (event.key !== "Enter" && event.key !== "s") return;
  event.preventDefault();
  event.stopPropagation();
  byId(event.shiftKey ? "run" : "check").click();
}, true);

// Another tab may have edited the work, also while this one was asleep.
for (const event of ["storage", "focus", "pageshow"]) addEventListener(event, refresh);

for (const code of byId("sheet").querySelectorAll("section pre code")) {
  const examples = code.textContent.match(/^>>> .*(\n\.\.\.( .*)?)*/gm);
  const sources = examples?.map((each) => each.replace(/^.{3} ?/gm, ""));
  if (sources) code.before(button("Try it", () => evaluate(...sources)));
}
for (const link of byId("sheet").querySelectorAll("a")) {
  if (/^https?:/.test(link.getAttribute("href"))) link.target = "_blank";
  else link.onclick = () => (openFile(link.getAttribute("href").replace(/^\.\//, "")), false);
}

byId("no-script").remove();
refresh();
resume();
reportUpdates();
check({ isQuiet: true });
