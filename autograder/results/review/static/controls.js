// Mouse and keyboard. A key presses the control that names it in `data-key`, so both do the same.
"use strict";
const MOST_SUGGESTIONS = 5;
const NUMBER_MILLISECONDS = 5000; // After this long, "." starts a new number, as in ".5".
let typedAhead = [];
let lastLine = "";
let wasButton = false; // What the last single click hit.
let lastDigit = null; // Set if the last key was a digit, with the latest step before it.

const go = (address) => hasDraft() || inTurn(() => show(address, { isNewEntry: true }));

function hasDraft() {
  if (!byId("text")?.value.trim()) return false;
  tell("Save or cancel your comment first.", true);
  byId("text").focus();
  return true;
}

function centre(element) {
  const pane = element?.closest("#list, #code");
  if (pane) pane.scrollTop = element.offsetTop - pane.clientHeight / 2;
}

function arrange({ isSame, focused, file } = {}) {
  for (const code of all(".line pre")) {
    const indentation = Math.min(24, code.textContent.match(/^ */)[0].length);
    code.style.setProperty("--hang", `${indentation + 2}ch`);
  }
  centre(document.querySelector("#list [aria-current]"));
  if (!isSame) {
    // Where the criterion fails, or else the file that was being read for the last student.
    const heading = all("#code h2").find((each) => each.textContent === file);
    if (heading) byId("code").scrollTop = heading.parentElement.offsetTop;
    centre(document.querySelector(".cell.marked, .line.marked"));
    lastLine = "";
  }
  const again = focused && byId(focused);
  (again && !again.matches(TEXT_FIELD) ? again : byId("code"))?.focus({ preventScroll: true });
  const comment = restoreDraft();
  if (comment) openComment({ ...comment, line: byId(`f${comment.file}-${comment.line}`) });
}

function applyFilters(changed) {
  const form = byId("filters");
  if (hasDraft()) return form.reset();
  const address = new URL(form.dataset.url, location);
  for (const [name, value] of new FormData(form)) address.searchParams.set(name, value);
  if (changed === "criterion") address.searchParams.set("student", form.dataset.student);
  go(address);
}

// A comment that is being written or edited moves to the line.
function openComment({ line, after, ...given } = {}) {
  const form = byId("comment");
  const [file, number] = line ? line.id.slice(1).split("-") : ["", ""];
  lastLine = line?.id ?? lastLine;
  const values = { ...given, file, line: number };
  for (const [name, value] of Object.entries(values)) form.elements[name].value = value;
  (after ?? line ?? byId("add-comment").parentElement).after(form);
  form.hidden = false;
  suggest();
  noteDraft();
  form.elements.text.focus();
  form.scrollIntoView({ block: "nearest" });
}

function closeComment() {
  byId("comment").hidden = true;
  byId("text").value = byId("comment").elements.replaces.value = "";
  noteDraft();
  byId("code").focus({ preventScroll: true });
}

function suggest() {
  const words = byId("text").value.toLowerCase().split(/\s+/);
  let found = 0;
  for (const button of all("#used-comments button")) {
    const fits = words.every((word) => button.value.toLowerCase().includes(word));
    button.hidden = !fits || button.value === byId("text").value || ++found > MOST_SUGGESTIONS;
  }
}

function pickLine() {
  const { scrollTop, clientHeight } = byId("code");
  const isInView = ({ offsetTop }) => offsetTop > scrollTop + 20 && offsetTop < scrollTop + clientHeight;
  const lines = all(".line").filter(isInView);
  const best = lines.find(({ id }) => id === lastLine) ?? lines.find((line) => line.matches(".marked"));
  (best ?? lines[0])?.firstElementChild.focus({ preventScroll: true });
}

const CLICKS = {
  "#undo": () => hasDraft() || inTurn(undo),
  "#help": () => byId("keys").showModal(),
  "#close-keys": () => byId("keys").close(),
  "#add-comment": () => (byId("comment").hidden ? openComment() : byId("text").focus()),
  "#pick-line": pickLine,
  "#cancel": closeComment,
  ".line button": (button) => openComment({ line: button.parentElement }),
  "[data-edit]": (button) => {
    if (hasDraft()) return;
    const remarks = button.closest(".remarks");
    let line = remarks;
    while (line && !line.matches(".line")) line = line.previousElementSibling;
    const after = remarks ?? button.closest(".comment");
    openComment({ line, after, text: button.dataset.text, replaces: button.dataset.edit });
  },
  "#used-comments button": (button) => {
    byId("text").value = button.value;
    byId("text").focus();
    suggest();
    noteDraft();
  },
  "a[href^='#']": (link) => {
    const target = byId(link.hash.slice(1));
    if (target) byId("code").scrollTop = target.offsetTop - (target.matches("section") ? 0 : 60);
    byId("code").scrollIntoView({ block: "nearest" });
  },
  "a[href]:not([download], [target])": (link) => go(link.href),
};

addEventListener("click", (event) => {
  if (event.isTrusted) lastDigit = null;
  // The second half of a double click would hit whatever has taken the button's place.
  const isOnButton = Boolean(event.target.closest("button"));
  if (event.detail > 1 && (wasButton || isOnButton)) return event.preventDefault();
  wasButton = isOnButton;
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  for (const [selector, act] of Object.entries(CLICKS)) {
    const control = event.target.closest(selector);
    if (!control) continue;
    event.preventDefault();
    return act(control);
  }
});

addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  if (form.id === "filters") return applyFilters();
  if (form.id !== "comment" && hasDraft()) return;
  submit(form, event.submitter);
});

addEventListener("change", ({ target }) => {
  if (target.matches("#filters select")) applyFilters(target.name);
});

addEventListener("input", ({ target }) => target.id === "text" && suggest());

function move(selector, step) {
  const stops = all(selector);
  const at = Math.max(0, Math.min(stops.length - 1, stops.indexOf(document.activeElement) + step));
  stops[at].focus();
  return true;
}

const latestStep = () => ownSteps.read().at(-1)?.number;

// Whoever types "2.5" does not mean 2 for this student and 5 for the next.
function continueNumber({ key, stepBefore }) {
  byId("ask").close();
  inTurn(async () => {
    if (latestStep() !== stepBefore) await undo();
    tell("Press Enter to end the number.");
    startNumber(`${key}.`);
  });
  return true;
}

function startNumber(text) {
  byId("points").focus();
  byId("points").value = text;
  noteDraft();
  return true;
}

// Returns whether the key was handled here. If not, the browser handles it.
function press({ key, shiftKey, repeat, timeStamp }) {
  const field = document.activeElement;
  const digit = timeStamp - lastDigit?.timeStamp < NUMBER_MILLISECONDS && lastDigit;
  lastDigit = null;
  const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 15, PageUp: -15 }[key];
  if (digit && /^[.,]$/.test(key)) return continueNumber(digit);
  if (document.querySelector("dialog[open]")) return repeat && key === "Enter"; // Held from before.
  if (key === "Escape") {
    if (field.id === "text" && field.value.trim()) {
      tell("Press Esc again to discard the comment.");
      byId("cancel").focus();
    } else if (field.closest("#comment")) {
      closeComment();
    } else {
      field.blur();
      byId("code")?.focus({ preventScroll: true });
    }
    return true;
  }
  if (step && field.matches(".line button")) return move(".line button", step);
  const isAtEnd = field.id === "text" && step === 1 && field.selectionEnd === field.value.length;
  if (isAtEnd || (step && field.closest("#used-comments"))) {
    return move("#text, #used-comments button:not([hidden])", step);
  }
  if (field.matches(TEXT_FIELD)) {
    if (key !== "Enter" || shiftKey) return false;
    if (field.id === "reason" && !byId("points").value) byId("points").focus();
    else field.form.requestSubmit(field.form.querySelector("button:not([type=button])"));
    return true;
  }
  if (field.closest("#comment")) return false;
  if (byId("mark") && /^[.,]$/.test(key)) return startNumber("0.");
  if (byId("mark") && /^\d$/.test(key)) {
    if (hasDraft()) return true;
    if (!document.querySelector("[data-digits]")) return startNumber(key);
    lastDigit = { key, timeStamp, stepBefore: latestStep() };
  }
  const control = all("[data-key]").find((each) => each.dataset.key.split(" ").includes(key));
  // A key that is held down may move between students, but must not give marks.
  if (!control || (repeat && !"jk".includes(key))) return false;
  if (control.matches("input")) {
    control.focus();
    control.select();
  } else {
    control.click();
  }
  return true;
}

addEventListener("keydown", (event) => {
  const isShortcut = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
  if (isShortcut || event.isComposing || event.key === "Tab") return;
  if (unfinished && !event.repeat) typedAhead.push(event);
  if (unfinished || press(event)) event.preventDefault();
});

// Keys that came while a step was under way count as if they had come after it.
addEventListener("idle", () => {
  while (typedAhead.length && !unfinished) {
    const event = typedAhead.shift();
    const field = document.activeElement;
    if (press(event)) continue;
    if (!field.matches(TEXT_FIELD)) {
      // Not in a dialog, which nobody had seen when the key was pressed.
      if (event.key === "Enter" && !field.closest("dialog")) field.click();
    } else if (event.key === "Backspace") {
      document.execCommand("delete");
    } else if ([...event.key].length === 1 || event.key === "Enter") {
      document.execCommand("insertText", false, event.key === "Enter" ? "\n" : event.key);
    }
  }
});
addEventListener("refused", () => (typedAhead = []));
addEventListener("shown", (event) => arrange(event.detail));
arrange();
