// The editor, with a tab for each file, and the marks on its lines.
import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import * as language from "@codemirror/language";
import { EditorState, StateEffect, StateField, Transaction } from "@codemirror/state";
import * as views from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { button, byId, make, selectTab, withCode } from "page/elements.js";
import { given, save, stubs, work } from "page/storage.js";

const { Decoration, EditorView } = views;
const states = new Map(); // By file: its text, cursor, marks and history.
const view = new EditorView({ parent: byId("editor") });
export let currentFile;

class Finding extends views.WidgetType {
  constructor(text, kind) {
    super();
    this.toDOM = () => make("div", { className: `finding ${kind}` }, withCode(text));
  }
}

/** A layer of marks. Each moves with its line, and disappears when that line is edited. */
function layer() {
  const set = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update(marks, { effects, changes, startState: { doc } }) {
      const isUntouched = (at) => !changes.touchesRange(doc.lineAt(at).from, doc.lineAt(at).to);
      const kept = marks.update({ filter: isUntouched }).map(changes);
      return effects.find((each) => each.is(set))?.value ?? kept;
    },
    provide: (field) => EditorView.decorations.from(field),
  });
  function show(marks) {
    for (const name of states.keys()) {
      const { doc } = stateOf(name);
      const own = marks.filter(({ file, line }) => file === name && line && line <= doc.lines);
      const ranges = own.flatMap(({ line, kind, text }) => {
        const { from, to } = doc.line(line);
        const below = Decoration.widget({ widget: new Finding(text, kind), block: true, side: 1 });
        return [Decoration.line({ class: kind }).range(from), text ? below.range(to) : []].flat();
      });
      update(name, { effects: set.of(Decoration.set(ranges, true)) });
    }
    showTabs();
  }
  return { field, show };
}

export const findings = layer(), steppedLine = layer();

const colours = language.HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], color: "var(--keyword)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: tags.number, color: "var(--number)" },
  { tag: tags.comment, color: "var(--quiet)", fontStyle: "italic" },
  { tag: tags.function(tags.definition(tags.variableName)), color: "var(--function)" },
  { tag: tags.definition(tags.className), color: "var(--function)" },
]);

function newState(name, doc, isGiven) {
  const label = `${name}${isGiven ? ", which is given and cannot be changed" : ""}`;
  const extensions = [
    [views.lineNumbers(), views.highlightActiveLine(), views.highlightSpecialChars()],
    [python(), language.syntaxHighlighting(colours), language.indentUnit.of("    ")],
    [language.indentOnInput(), language.bracketMatching(), closeBrackets(), history()],
    views.keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, indentWithTab]),
    [EditorView.lineWrapping, EditorState.readOnly.of(isGiven), findings.field, steppedLine.field],
    EditorView.contentAttributes.of({ "aria-label": label, "aria-describedby": "editor-help" }),
    EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (!docChanged || transactions.some((each) => each.annotation(Transaction.remote))) return;
      save(name, state.doc.toString());
      dispatchEvent(new Event("edit"));
    }),
  ];
  return EditorState.create({ doc, extensions });
}

const stateOf = (name) => name === currentFile ? view.state : states.get(name);

function update(name, change) {
  if (name === currentFile) view.dispatch(change);
  else states.set(name, states.get(name).update(change).state);
}

/** Show what is stored: after Open, or after an edit in another tab. Undo can take it back. */
export function refresh() {
  const own = work(), files = new Map([...own, ...given, ...own]);
  for (const name of states.keys()) if (!files.has(name)) states.delete(name);
  for (const [name, insert] of files) {
    if (!states.has(name)) states.set(name, newState(name, insert, !own.has(name)));
    const { doc } = stateOf(name);
    if (doc.toString() === insert) continue;
    const changes = { from: 0, to: doc.length, insert };
    update(name, { changes, annotations: Transaction.remote.of(true) });
  }
  if (!states.has(currentFile)) openFile([...states.keys()][0]);
  showTabs();
  dispatchEvent(new Event("edit"));
}

function showTabs() {
  const list = byId("tabs"), names = [...states.keys()];
  if (names.join() !== [...list.children].map((tab) => tab.textContent).join()) {
    list.replaceChildren(...names.map((name) => button(name, () => openFile(name))));
  }
  for (const tab of list.children) {
    const state = stateOf(tab.textContent);
    tab.setAttribute("role", "tab");
    tab.classList.toggle("given", state.readOnly);
    tab.classList.toggle("marked", state.field(findings.field).size > 0);
  }
  selectTab(list, list.children[names.indexOf(currentFile)]);
}

export function openFile(name, line) {
  if (!states.has(name)) return;
  if (name !== currentFile) {
    if (states.has(currentFile)) states.set(currentFile, view.state);
    currentFile = name;
    view.setState(states.get(name));
    showTabs();
    byId("reset").textContent = stubs.has(name) || given.has(name) ? "Start over" : "Delete";
    byId("reset").disabled = view.state.readOnly;
    byId("tabs").querySelector("[tabindex='0']").scrollIntoView({ block: "nearest" });
  }
  const { doc, selection } = view.state;
  const anchor = line ? doc.line(Math.min(line, doc.lines)).to : selection.main.head;
  const effects = EditorView.scrollIntoView(anchor, { yMargin: 70 });
  view.dispatch({ selection: { anchor }, effects });
}

export const focusEditor = () => view.focus();
