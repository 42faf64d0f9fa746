"use strict";
const body = document.querySelector("tbody");
const headings = [...document.querySelectorAll("thead th")];
const search = document.getElementById("search");
const only = document.getElementById("only");
const showAll = document.getElementById("all");
let mostRows = 500; // Laying out thousands of rows would make each click take a second.
const collator = new Intl.Collator(undefined, { numeric: true });
const markOrder = { "?": 0, "☆": 1, "★": 2 };

// Without letter case and accents, so that "zoe" finds "Zoë".
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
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
}

function sortKey(cell) {
  if (cell.dataset.key) return Number(cell.dataset.key);
  return cell.className ? markOrder[cell.textContent] : cell.textContent;
}

function sort(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of headings) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign === 1 ? "ascending" : "descending");
  rows = rows.map((each) => ({ ...each, key: sortKey(each.row.cells[heading.cellIndex]) }));
  rows.sort(
    (a, b) => sign * (typeof a.key === "number" ? a.key - b.key : collator.compare(a.key, b.key)),
  );
  body.replaceChildren(); // Taking all rows out at once is far quicker than moving each.
  for (const { row } of rows) body.append(row);
  filter();
}

function liftLimit() {
  mostRows = Infinity;
  filter();
}

for (const heading of headings) heading.addEventListener("click", () => sort(heading));
search.addEventListener("input", filter);
only.addEventListener("change", filter);
showAll.addEventListener("click", liftLimit);
addEventListener("beforeprint", () => {
  liftLimit();
  for (const details of document.querySelectorAll("details")) details.open = true;
});
document.querySelector(".controls").hidden = false;
filter();
