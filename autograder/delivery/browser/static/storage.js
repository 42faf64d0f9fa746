// The student's files, kept in the browser. Each edit is written at once, a key for each file.
// Only edited files are stored, so an updated handout brings its new version of all the others.
import { byId, exercise, notify } from "page/elements.js";

const PREFIX = `grade/${exercise.name}/`; // All pages from one disk or one site share a storage.
const FILE = "file/";
const unsaved = new Map(); // What the browser would not store, by key.
let isDownloaded = true;

export const stubs = new Map(exercise.stubs);
export const given = new Map(exercise.given);

export function recall(key) {
  if (unsaved.has(key)) return unsaved.get(key);
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key));
  } catch {
    return null;
  }
}

/** `null` removes the key. */
export function remember(key, value) {
  unsaved.set(key, value);
  try {
    for (const [each, kept] of unsaved) {
      if (kept === null) localStorage.removeItem(PREFIX + each);
      else localStorage.setItem(PREFIX + each, JSON.stringify(kept));
      unsaved.delete(each);
    }
    byId("saved").textContent = "Saved in this browser";
    byId("notice-storage")?.remove();
  } catch {
    if (byId("saved").textContent === "Not saved") return;
    byId("saved").textContent = "Not saved";
    notify(
      "storage",
      "This browser's storage is off or full, so your work is not saved here. " +
        "Choose Download before you close the page, and Open to carry on.",
    );
  }
}

function storedNames() {
  const keys = [...unsaved.keys()];
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(PREFIX)) keys.push(key.slice(PREFIX.length));
    }
  } catch { /* `remember` has said that storage is off. */ }
  return keys.filter((key) => key.startsWith(FILE)).map((key) => key.slice(FILE.length)).sort();
}

/** The text of each of the student's files, by name. */
export function work() {
  const files = new Map(stubs);
  for (const name of storedNames()) {
    const text = recall(FILE + name)?.text;
    if (typeof text === "string") files.set(name, text);
  }
  return files;
}

/** To tell later whether anything was edited. */
export const codeNow = () => JSON.stringify([...work()]);

/** `null` puts a stub back, or deletes a file of the student's own. */
export function save(name, text) {
  const isKept = text !== null && text !== stubs.get(name);
  isDownloaded = false;
  remember(FILE + name, isKept ? { text, stub: stubs.get(name) } : null);
}

/** The edited files whose starting version has changed since they were last saved. */
export const outdated = () =>
  [...stubs.keys()].filter((name) => {
    const stored = recall(FILE + name);
    return stored && stored.stub !== stubs.get(name);
  });

export function noteDownload() {
  isDownloaded = true;
}

addEventListener("beforeunload", (event) => {
  if (unsaved.size && !isDownloaded) event.preventDefault();
});
