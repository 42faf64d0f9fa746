// Talking to the server. Steps run one after another, so that a mark never goes to the wrong student.
"use strict";
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const here = () => new URL(byId("app").dataset.here, location);
const TEXT_FIELD = "textarea, input:not([type=checkbox], [type=file])";
const UNREACHABLE = "Not done: grade review has stopped. Start it again, and open its new address.";
const POLL_MILLISECONDS = { idle: 2000, grading: 300 };
const MOST_STEPS = 1000;
let nextPoll;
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

// A value stored for this tab only. It survives a reload.
function kept(name, initial) {
  const key = `${here().searchParams.get("token")}${byId("app").dataset.root} ${name}`;
  return {
    read: () => JSON.parse(sessionStorage.getItem(key) ?? JSON.stringify(initial)),
    write: (value) => sessionStorage.setItem(key, JSON.stringify(value)),
  };
}

function fileInView() {
  const above = all("#code > section").filter((file) => file.offsetTop <= byId("code").scrollTop + 1);
  return above.at(-1)?.firstElementChild.textContent;
}

function addressOf(path) {
  return new URL(`${byId("app").dataset.root}/${path}${here().search}`, location);
}

async function show(address, { isNewEntry = false } = {}) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(await response.text());
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const old = byId("app");
  const focused = document.activeElement.id;
  const scrolls = all("[data-scrolls]").map((pane) => [pane.id, pane.scrollTop]);
  const unfolded = all("details[id][open]").map((details) => details.id);
  const file = fileInView();
  const wasGroup = byId("targets")?.dataset.group;
  old.replaceWith(page.getElementById("app"));
  const now = byId("app").dataset;
  const isSame = ["student", "criterion"].every((name) => old.dataset[name] === now[name]);
  const isSameGroup = wasGroup && wasGroup === byId("targets")?.dataset.group;
  if (old.dataset.here.includes("hide=") !== now.here.includes("hide=")) tell("");
  document.title = page.title;
  showState(JSON.parse(now.state));
  history[isNewEntry ? "pushState" : "replaceState"](null, "", now.here);
  for (const id of unfolded) byId(id)?.setAttribute("open", "");
  for (const [id, top] of scrolls) {
    if (byId(id) && (isSame || (isSameGroup && id === "rubric"))) byId(id).scrollTop = top;
  }
  dispatchEvent(new CustomEvent("shown", { detail: { isSame, focused, file } }));
}

async function post(path, body) {
  const response = await fetch(addressOf(path), { method: "POST", body });
  return { status: response.status, ...(await response.json()) };
}

// This tab's own steps, each with where it was made and the reason that was typed for it.
const ownSteps = kept("steps", []);

// All is read at the click, so that it is what the page showed then.
function submit(form, button) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const body = new FormData(form, button);
  for (const { value } of all("#targets input").filter(isChosen)) body.append("student", value);
  body.set("seen", byId("app").dataset.seen);
  body.set("group", byId("targets")?.dataset.group ?? "");
  const meant = draftKey();
  // Before this runs, an earlier step may have moved to the next student.
  inTurn(async () => {
    try {
      if (meant === draftKey()) await send(form, body);
    } finally {
      form.ariaBusy = null;
    }
  });
}

async function send(form, body) {
  const reply = await post(form.getAttribute("action"), body);
  if (reply.question) return askFirst(reply, form, body);
  const isSaved = reply.status === 200;
  const goesOn = isSaved && "goesOn" in form.dataset;
  if (reply.step) {
    const reason = goesOn ? drafts.read()[draftKey()]?.typed?.reason : undefined;
    const step = { number: reply.step, place: here().href, draft: draftKey(), reason };
    ownSteps.write([...ownSteps.read(), step].slice(-MOST_STEPS));
  }
  if (isSaved) {
    // By its id, since an earlier step may have drawn the page again.
    (byId(goesOn ? "mark" : form.getAttribute("id")) ?? form).reset();
    noteDraft();
  }
  const next = goesOn && byId("next").href;
  if (isSaved || reply.status === 409) await show(next || here(), { isNewEntry: Boolean(next) });
  tell(reply.message + (goesOn && !next ? ". That was the last one." : ""), !isSaved);
}

function askFirst({ question, others }, form, body) {
  byId("only-others").hidden = !others;
  byId("question").textContent = question;
  byId("ask").onclick = ({ target, detail }) => {
    if (!target.matches("button") || detail > 1) return;
    byId("ask").close();
    body.set("own_marks", target.value);
    if (target.value) inTurn(() => send(form, body));
  };
  byId("ask").showModal();
}

const isChosen = (input) => input.type === "hidden" || input.checked;

async function undo() {
  const list = ownSteps.read();
  const own = list.pop();
  const { step, label } = byId("undo").dataset;
  if (!own && !step) return tell("There is nothing to undo.", true);
  if (!own && !confirm(`This tab has nothing to undo. Undo the latest change from any tab?\n\n${label}`)) return;
  const reply = await post("undo", new URLSearchParams({ step: own?.number ?? step }));
  ownSteps.write(list);
  if (own?.reason && reply.status === 200) changeDraft(own.draft, { typed: { reason: own.reason } });
  await show(withNamesAsNow(own?.place ?? here()));
  tell(reply.message, reply.status !== 200);
}

function withNamesAsNow(place) {
  const address = new URL(place);
  address.searchParams.set("hide", here().searchParams.get("hide") ?? "");
  return address;
}

// Follow other tabs and new runs, but never while something is being typed or chosen.
function isAtWork() {
  const isInField = document.activeElement.matches(`${TEXT_FIELD}, select, .line button`);
  const isOpen = document.querySelector("dialog[open], #comment:not([hidden])");
  return unfinished > 0 || isInField || isOpen || byId("files")?.value;
}

function showState({ status, grading }) {
  byId("status").textContent = status;
  byId("grading").hidden = !grading;
  const [done, total] = grading ?? [];
  if (total) Object.assign(byId("grading"), { max: total, value: done });
  else byId("grading").removeAttribute("value");
  clearTimeout(nextPoll);
  nextPoll = setTimeout(poll, POLL_MILLISECONDS[grading ? "grading" : "idle"]);
}

async function poll() {
  if (document.hidden) return;
  try {
    const response = await fetch(addressOf("state"));
    if (!response.ok) throw new Error();
    const state = await response.json();
    showState(state);
    const shown = JSON.parse(byId("app").dataset.state);
    const version = byId("app").dataset.screen === "attention" ? "attention" : "version";
    if (state[version] !== shown[version] && !isAtWork()) inTurn(() => show(here()));
  } catch {
    showState({ status: "Not connected. The marks that you gave are saved." });
  }
}

showState(JSON.parse(byId("app").dataset.state));
addEventListener("visibilitychange", poll);
addEventListener("popstate", () => {
  const address = location.href; // A step that is under way may change it.
  for (const dialog of all("dialog")) dialog.close();
  inTurn(() => show(withNamesAsNow(address)));
});
