// Talking to the server. Steps run one after another, so that a mark never meets the wrong student.
"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const here = () => new URL(byId("app").dataset.here, location);
const UNREACHABLE = "Not done: grade review has stopped. Start it again, and open its new address.";
const POLL_MILLISECONDS = 2000;
let steps = Promise.resolve();
let unfinished = 0;

function inTurn(step) {
  unfinished += 1;
  document.body.ariaBusy = "true";
  steps = steps
    .then(step)
    .catch((error) => tell(error instanceof TypeError ? UNREACHABLE : error.message, true))
    .finally(() => {
      unfinished -= 1;
      if (!unfinished) dispatchEvent(new Event("idle"));
      document.body.ariaBusy = String(unfinished > 0);
    });
}

function tell(text, isError = false) {
  byId("message").textContent = text;
  byId("message").classList.toggle("error", isError);
  if (isError) dispatchEvent(new Event("refused"));
}

const isTyped = (field) => field.value !== field.defaultValue;

function fileInView() {
  const above = all("#code > section").filter((file) => file.offsetTop <= byId("code").scrollTop + 1);
  return above.at(-1)?.firstElementChild.textContent;
}

function addressOf(path) {
  return new URL(`/${path}${here().search}`, location);
}

async function show(address, { isNewEntry = false } = {}) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(await response.text());
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const old = byId("app");
  const focused = document.activeElement.id;
  const scrolls = all("[data-scrolls]").map((pane) => [pane.id, pane.scrollTop]);
  const unfolded = all("details[id][open]").map((details) => details.id);
  const unticked = new Set(all("#targets [type=checkbox]:not(:checked)").map((box) => box.value));
  const typed = all("#mark input").filter(isTyped);
  const file = fileInView();
  const wasGroup = byId("targets")?.dataset.group;
  old.replaceWith(page.getElementById("app"));
  const now = byId("app").dataset;
  const isSame = ["student", "criterion"].every((name) => old.dataset[name] === now[name]);
  const isSameGroup = wasGroup && wasGroup === byId("targets")?.dataset.group;
  if (old.dataset.here.includes("hide=") !== now.here.includes("hide=")) tell("");
  document.title = page.title;
  byId("status").textContent = now.status;
  history[isNewEntry ? "pushState" : "replaceState"](null, "", now.here);
  for (const { id, value } of isSame ? typed : []) if (byId(id)) byId(id).value = value;
  for (const id of unfolded) byId(id)?.setAttribute("open", "");
  if (isSameGroup) for (const box of all("#targets input")) box.checked = !unticked.has(box.value);
  for (const [id, top] of scrolls) {
    if (byId(id) && (isSame || (isSameGroup && id === "rubric"))) byId(id).scrollTop = top;
  }
  dispatchEvent(new CustomEvent("shown", { detail: { isSame, focused, file } }));
}

async function post(path, body) {
  const response = await fetch(addressOf(path), { method: "POST", body });
  return { status: response.status, ...(await response.json()) };
}

// This tab's own steps, with where each was made. They outlast a reload.
const undoable = {
  read: () => JSON.parse(sessionStorage.getItem(here().searchParams.get("token")) ?? "[]"),
  write: (list) =>
    sessionStorage.setItem(here().searchParams.get("token"), JSON.stringify(list.slice(-1000))),
};

async function submit(form, body) {
  for (const [name, value] of all("#targets input").filter(isChosen).map((e) => [e.name, e.value])) {
    body.append(name, value);
  }
  body.set("seen", byId("app").dataset.seen);
  const reply = await post(form.getAttribute("action"), body);
  const isSaved = reply.status === 200;
  if (reply.action) undoable.write([...undoable.read(), [reply.action, here().href]]);
  if (isSaved) form.reset();
  const goesOn = isSaved && "goesOn" in form.dataset;
  const next = goesOn && byId("next").href;
  if (isSaved || reply.status === 409) await show(next || here(), { isNewEntry: Boolean(next) });
  if (reply.status === 409) dispatchEvent(new CustomEvent("outdated", { detail: body }));
  tell(reply.message + (goesOn && !next ? ". That was the last one." : ""), !isSaved);
}

const isChosen = (input) => input.type === "hidden" || input.checked;

async function undo() {
  const list = undoable.read();
  const [action, place] = list.pop() ?? ["", here()];
  const question = "This tab has nothing to undo. Undo the latest change in the folder?";
  if (!action && !confirm(question)) return;
  const reply = await post("undo", new URLSearchParams({ action }));
  undoable.write(list);
  await show(withNamesAsNow(place));
  tell(reply.message, reply.status !== 200);
}

function withNamesAsNow(place) {
  const address = new URL(place);
  address.searchParams.set("hide", here().searchParams.get("hide") ?? "");
  return address;
}

// Follow other tabs and new runs, but never while something is being typed or chosen.
function isAtWork() {
  const fields = all("#app :is(input, textarea):not([type=checkbox], [type=hidden])");
  const isInField = document.activeElement.matches("input, textarea, select, .line button");
  return unfinished > 0 || isInField || fields.some(isTyped) || byId("comment")?.hidden === false;
}

async function poll() {
  try {
    const response = await fetch(addressOf("state"));
    if (!response.ok) throw new Error();
    const state = await response.json();
    byId("status").textContent = state.status;
    if (state.version !== byId("app").dataset.version && !isAtWork()) inTurn(() => show(here()));
  } catch {
    byId("status").textContent = "Not connected. The marks that you gave are saved.";
  }
}

setInterval(() => document.hidden || poll(), POLL_MILLISECONDS);
addEventListener("visibilitychange", () => document.hidden || poll());
addEventListener("popstate", () => inTurn(() => show(withNamesAsNow(location.href))));
