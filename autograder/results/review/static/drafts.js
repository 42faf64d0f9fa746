// What was typed or unticked, and is not saved. It stays with its student through Next, Back and reload.
"use strict";
const COMMENT_FIELDS = ["file", "line", "replaces", "text"];
const drafts = kept("drafts", {});

function draftKey() {
  const { screen, student, criterion } = byId("app").dataset;
  return student ? `${criterion} ${byId("targets").dataset.group ?? student}` : screen;
}

function changeDraft(key, change) {
  const known = drafts.read();
  drafts.write({ ...known, [key]: { ...known[key], ...change } });
}

const isTyped = (field) => field.value !== field.defaultValue;
const textFields = () => all("#app main input[id]:not([type])");
const memberBoxes = () => all("#targets [type=checkbox]");
const memberOf = (box) => box.value.split(".")[0]; // Without the version of the code.

function noteDraft() {
  const form = byId("comment");
  const comment = form && !form.hidden && form.elements.text.value.trim() ? form.elements : null;
  changeDraft(draftKey(), {
    place: here().href,
    typed: Object.fromEntries(textFields().filter(isTyped).map(({ id, value }) => [id, value])),
    unticked: memberBoxes().filter((box) => !box.checked).map((box) => memberOf(box)),
    comment: comment && Object.fromEntries(COMMENT_FIELDS.map((name) => [name, comment[name].value])),
  });
  showTicks();
}

// Returns the comment that was being written, if there was one.
function restoreDraft() {
  const { typed = {}, unticked = [], comment } = drafts.read()[draftKey()] ?? {};
  for (const field of textFields()) field.value = typed[field.id] ?? field.value;
  for (const box of memberBoxes()) box.checked = !unticked.includes(memberOf(box));
  showTicks();
  const [first, ...more] = unsaved().filter(([key]) => key !== draftKey());
  byId("unsaved").hidden = !first;
  byId("unsaved").href = first ? withNamesAsNow(first[1].place) : "";
  byId("unsaved").textContent = `Typed but not saved: ${more.length + 1}. Go back to it`;
  return comment;
}

const unsaved = () =>
  Object.entries(drafts.read()).filter(([, { typed, comment }]) => comment || typed?.reason || typed?.points);

function showTicks() {
  const boxes = memberBoxes();
  const count = boxes.filter((box) => box.checked).length;
  if (!byId("tick-all")) return;
  byId("tick-all").checked = count === boxes.length;
  byId("tick-all").indeterminate = count > 0 && count < boxes.length;
  for (const label of all(".ticked")) label.textContent = `${count} of ${boxes.length}`;
}

addEventListener("input", ({ target }) => {
  if (target.id === "tick-all") for (const box of memberBoxes()) box.checked = target.checked;
  noteDraft();
});
addEventListener("beforeunload", (event) => unsaved().length && event.preventDefault());
