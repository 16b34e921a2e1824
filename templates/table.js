/* Sorts and filters the table of students. Without this script it is whole, in order of name. */
const table = document.querySelector("table.sortable");
const rows = [...table.tBodies[0].rows];
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

function sortBy(header) {
  const numeric = header.classList.contains("n");
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const keyed = rows.map((row) => {
    const text = row.cells[header.cellIndex].textContent.trim();
    const key = numeric ? parseFloat(text.replace(",", ".")) : text;
    return { row, key, blank: key === "" || Number.isNaN(key) };
  });
  const compare = numeric ? (a, b) => a - b : collator.compare;
  keyed.sort((a, b) => a.blank - b.blank || (a.blank ? 0 : sign * compare(a.key, b.key)));
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  /* Emptying the body at once is far quicker than taking the rows out one by one. */
  table.tBodies[0].replaceChildren();
  for (const { row } of keyed) table.tBodies[0].append(row);
}

for (const header of headers.filter((cell) => !("unsorted" in cell.dataset))) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header));
  header.append(button);
}

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const texts = rows.map((row) => fold(row.querySelector("th").textContent + " " + row.cells[headers.length - 2].textContent));
const filter = document.getElementById("filter");
filter.hidden = false;
filter.querySelector("input").addEventListener("input", (event) => {
  const words = fold(event.target.value).split(/\s+/).filter(Boolean);
  rows.forEach((row, n) => (row.hidden = !words.every((word) => texts[n].includes(word))));
  const shown = rows.filter((row) => !row.hidden).length;
  filter.querySelector("output").value = words.length ? `${shown} / ${rows.length}` : "";
});
