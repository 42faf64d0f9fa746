// Download, Open, a new file, and starting a file over. None of it waits for Python.
import { strToU8, unzipSync, zipSync } from "fflate";
import { currentFile, focusEditor, openFile, refresh } from "page/editor.js";
import { button, byId, exercise, make, notify } from "page/elements.js";
import { given, noteDownload, outdated, save, stubs, work } from "page/storage.js";

const MOST_BYTES = 1_000_000, MOST_ZIP_BYTES = 50_000_000, MOST_FILES = 100;
const NOT_WORK = /(^|\/)(\.|(__MACOSX|__pycache__|_checker|site-packages)\/)/;
const loose = (name) => name.toLowerCase().replaceAll("_", "");
const isReserved = (name) => given.has(name) || exercise.reserved.includes(name);

function offer(name, files) {
  const zip = zipSync(Object.fromEntries([...files].map(([path, text]) => [path, strToU8(text)])));
  const href = URL.createObjectURL(new Blob([zip], { type: "application/zip" }));
  make("a", { href, download: name }).click();
}

export function download() {
  const name = `${exercise.name}-handin.zip`;
  offer(name, work());
  noteDownload();
  notify("files", `Hand in ${name}, from your downloads. Download again if you change anything.`);
}

/** As for the grader, `downloads/cardValues (1).py` is `card_values.py`. */
function nameFor(path) {
  const plain = `/${path.replaceAll("\\", "/").replace(/ ?\(\d+\)\.py$/, ".py")}`;
  const known = [...stubs.keys(), ...given.keys()].find((name) =>
    loose(plain).endsWith(`/${loose(name)}`)
  );
  return known ?? plain.split("/").pop();
}

function textOf(path, bytes) {
  const encoding = { 255: "utf-16le", 254: "utf-16be" }[bytes[0]] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw new Error(`${path} is not saved as UTF-8`);
  }
}

async function entriesOf(file) {
  let count = 0;
  function filter({ name, originalSize }) {
    if (!name.endsWith(".py") || NOT_WORK.test(name)) return false;
    if (originalSize > MOST_BYTES) throw new Error(`${name} is larger than 1 MB`);
    if (++count > MOST_FILES) throw new Error(`${file.name} has more than ${MOST_FILES} .py files`);
    return true;
  }
  if (file.size > MOST_ZIP_BYTES) throw new Error(`${file.name} is larger than 50 MB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (filter({ name: file.name, originalSize: file.size })) return [[file.name, bytes]];
  try {
    return Object.entries(unzipSync(bytes, { filter }));
  } catch (error) {
    throw "code" in error ? new Error(`${file.name} is neither a .py file nor a zip`) : error;
  }
}

async function workIn(files) {
  const found = new Map();
  for (const [path, bytes] of (await Promise.all(files.map(entriesOf))).flat()) {
    const name = nameFor(path), text = textOf(path, bytes);
    // An untouched stub must not take the place of an answer.
    if (isReserved(name) || text === stubs.get(name)) continue;
    if ((found.get(name) ?? text) !== text) throw new Error(`there are two versions of ${name}`);
    found.set(name, text);
  }
  if (!found.size) throw new Error("there is no .py file with work of yours in it");
  return found;
}

async function open(files) {
  try {
    const found = await workIn(files), names = [...found.keys()], mine = work();
    const replaced = names.filter((name) =>
      ![undefined, stubs.get(name), found.get(name)].includes(mine.get(name))
    );
    if (replaced.length && !confirm(`Replace your code in ${replaced.join(", ")}?`)) return;
    found.forEach((text, name) => save(name, text));
    refresh();
    notify("files", `Opened ${names.join(", ")}.`);
    byId("check").click();
  } catch (error) {
    notify("files", `Nothing was opened: ${error.message}.`);
  }
}

function addFile() {
  const name = prompt("Name of the new file:", "scratch.py")?.trim().replace(/(\.py)?$/, ".py");
  if (!name) return;
  if (!/^[a-z_]\w*\.py$/i.test(name)) {
    return notify("files", "A file's name needs letters, digits and _ only, as in my_helpers.py.");
  }
  const taken = [...work().keys(), ...given.keys(), ...exercise.reserved];
  if (taken.some((each) => loose(each) === loose(name))) {
    return notify("files", `The name ${name} is taken.`);
  }
  save(name, "");
  refresh();
  openFile(name);
  focusEditor();
}

function reset() {
  const question = stubs.has(currentFile)
    ? `Replace your code in ${currentFile} with the file as it was handed out?`
    : `Delete ${currentFile}?`;
  if (!confirm(question)) return;
  save(currentFile, null);
  refresh();
}

export function reportUpdates() {
  const names = outdated();
  if (!names.length) return;
  const fresh = names.map((name) => [name, stubs.get(name)]);
  notify(
    "update",
    `This handout has a new starting version of ${names.join(", ")}. Your own code is kept.`,
    button("Download the new version", () => offer(`${exercise.name}-new-stubs.zip`, fresh)),
  );
}

byId("download").onclick = download;
byId("new-file").onclick = addFile;
byId("reset").onclick = reset;
byId("open").onclick = () => byId("files").click();
byId("files").onchange = async ({ target }) => {
  await open([...target.files]);
  target.value = "";
};
// Otherwise a dropped file would replace the page, or be pasted into the code.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  event.stopPropagation();
  open([...event.dataTransfer.files]);
}, true);
