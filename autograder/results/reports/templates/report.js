"use strict";
const body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("thead th")];
const search = document.getElementById("search");
const only = document.getElementById("only");
const frame = document.querySelector(".wide");
const folds = [...document.querySelectorAll("details")];
const showAll = document.getElementById("all");
let mostRows = 500; // Laying out thousands of rows would make each click take a second.
let sorts = []; // Pairs of column and direction. The earlier ones break ties.
const collator = new Intl.Collator(undefined, { numeric: true });
const markOrder = { "?": 0, "☆": 1, "★": 2 };

// These letters have no accent that Unicode could take off.
const plainLetters = { ø: "o", ł: "l", đ: "d", ð: "d", ħ: "h", ı: "i", æ: "ae", œ: "oe", ß: "ss", þ: "th" };
const plain = (text) =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’]/gu, "")
    .replace(/\P{ASCII}/gu, (letter) => plainLetters[letter] ?? letter);
let rows = [...body.rows].map((row) => ({
  row,
  words: plain(`${row.cells[0].textContent} ${row.dataset.ids} ${row.lastElementChild.textContent}`),
}));

function filter() {
  const wanted = plain(search.value).split(/\s+/);
  let found = 0;
  for (const { row, words } of rows) {
    const matches =
      wanted.every((word) => words.includes(word)) &&
      (!only.value || row.querySelector(only.value) !== null);
    found += matches;
    row.hidden = !matches || found > mostRows;
  }
  const shown = Math.min(found, mostRows);
  showAll.hidden = shown === found;
  showAll.textContent = `Show the other ${found - shown}`;
  document.getElementById("shown").value = `${shown} of ${rows.length} shown`;
  const words = search.value.trim();
  const filters = [only.value && only.selectedOptions[0].text, words && `Search: “${words}”`];
  document.getElementById("filter").textContent = filters.filter(Boolean).join(" · ");
}

function sortKey(cell) {
  if (cell.dataset.key) return Number(cell.dataset.key);
  return cell.className ? markOrder[cell.textContent] : cell.textContent;
}

function sort(column, sign) {
  const heading = headings[column];
  sorts = [...sorts.filter(([other]) => other !== column), [column, sign]];
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign === 1 ? "ascending" : "descending");
  rows = rows.map((each) => ({ ...each, key: sortKey(each.row.cells[column]) }));
  rows.sort(
    (a, b) => sign * (typeof a.key === "number" ? a.key - b.key : collator.compare(a.key, b.key)),
  );
  body.replaceChildren(); // Taking all rows out at once is far quicker than moving each.
  for (const { row } of rows) body.append(row);
}

function liftLimit() {
  mostRows = Infinity;
  filter();
}

// The history's entry holds the place, so that Back and Reload find it, and a new tab does not.
function keepPlace() {
  const place = {
    columns: headings.map((heading) => heading.textContent).join(),
    search: search.value,
    only: only.value,
    sorts,
    mostRows,
    open: folds.map((details) => details.open),
    scroll: [frame.scrollLeft, frame.scrollTop],
  };
  history.replaceState(place, "");
}

function restorePlace(place) {
  // The report may have been written anew since, with another rubric.
  if (place?.columns !== headings.map((heading) => heading.textContent).join()) return;
  search.value = place.search;
  only.selectedIndex = Math.max(0, [...only.options].findIndex(({ value }) => value === place.only));
  mostRows = place.mostRows;
  for (const [column, sign] of place.sorts) sort(column, sign);
  if (place.open.length === folds.length) folds.forEach((each, at) => (each.open = place.open[at]));
}

// Headings stick to the window, or to the frame if the table is so wide that it needs one.
function fitTable() {
  frame.classList.toggle("fits", frame.firstElementChild.offsetWidth <= frame.offsetWidth);
}

for (const heading of headings) {
  heading.addEventListener("click", () => {
    sort(heading.cellIndex, heading.getAttribute("aria-sort") === "ascending" ? -1 : 1);
    filter();
  });
}
document.getElementById("find").addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("students").scrollIntoView();
  search.focus();
});
search.addEventListener("input", filter);
only.addEventListener("change", filter);
showAll.addEventListener("click", liftLimit);
addEventListener("beforeprint", () => {
  liftLimit();
  for (const details of folds) details.open = true;
});
for (const kind of ["input", "change", "click"]) addEventListener(kind, keepPlace);
addEventListener("toggle", keepPlace, true);
document.querySelector(".controls").hidden = false;
restorePlace(history.state);
filter();
fitTable();
frame.scrollTo(...(history.state?.scroll ?? [0, 0]));
new ResizeObserver(() => requestAnimationFrame(fitTable)).observe(frame.firstElementChild);
addEventListener("resize", fitTable);
