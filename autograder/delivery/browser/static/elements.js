// Small parts of the page. All text goes in as text, never as HTML.

export const byId = (id) => document.getElementById(id);
export const exercise = JSON.parse(byId("exercise").textContent);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

export const button = (text, onclick, className = "") =>
  make("button", { onclick, className }, text);

/** The grader's sentences put code between backticks. */
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, index) => index % 2 ? make("code", {}, part) : part);

/** Say something to those who use a screen reader. */
export function announce(text) {
  byId("spoken").replaceChildren(make("span", {}, text));
}

/** A message at the top, until it is closed or another has the same `topic`. */
export function notify(topic, text, ...buttons) {
  byId(`notice-${topic}`)?.remove();
  const notice = make(
    "p",
    { id: `notice-${topic}`, className: "notice" },
    make("span", {}, text),
    buttons,
    button("Close", () => notice.remove()),
  );
  byId("notices").append(notice);
}

export function selectTab(list, chosen) {
  for (const tab of list.children) {
    tab.setAttribute("aria-selected", tab === chosen);
    tab.tabIndex = tab === chosen ? 0 : -1;
  }
}

export function showPanel(id) {
  const list = byId("panels");
  selectTab(list, list.querySelector(`[aria-controls=${id}]`));
  for (const tab of list.children) {
    byId(tab.getAttribute("aria-controls")).hidden = tab.tabIndex < 0;
  }
  dispatchEvent(new CustomEvent("panel", { detail: id }));
}

for (const list of document.querySelectorAll("[role=tablist]")) {
  list.onkeydown = ({ key, target }) => {
    const tabs = [...list.children], at = tabs.indexOf(target);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % tabs.length, Home: 0, End: -1 }[key];
    if (to === undefined) return;
    tabs.at(to).focus();
    tabs.at(to).click();
  };
}
