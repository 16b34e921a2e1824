/* Sorts and filters the table of students. Without this script it is whole, with what is left to do first. */
const table = document.querySelector("table.students");
const students = [...table.tBodies];
const headers = [...table.tHead.rows[0].cells];
const collator = new Intl.Collator(document.documentElement.lang, { numeric: true });

function sortBy(header) {
  const numeric = header.classList.contains("n");
  const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  const keyed = students.map((student) => {
    const text = student.rows[0].cells[header.cellIndex].textContent.trim();
    const key = numeric ? parseFloat(text.replace(",", ".")) : text;
    return { student, key, blank: key === "" || Number.isNaN(key) };
  });
  const compare = numeric ? (a, b) => a - b : collator.compare;
  keyed.sort((a, b) => a.blank - b.blank || (a.blank ? 0 : sign * compare(a.key, b.key)));
  for (const other of headers) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  /* Emptying the table at once is far quicker than taking the students out one by one. */
  table.replaceChildren(table.tHead);
  for (const { student } of keyed) table.append(student);
}

for (const header of headers.filter((cell) => !("unsorted" in cell.dataset))) {
  const button = document.createElement("button");
  button.append(...header.childNodes);
  button.addEventListener("click", () => sortBy(header));
  header.append(button);
}

const fold = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const texts = students.map((student) => fold([student.dataset.words, ...[...student.querySelectorAll("th, .standing, .asked p")].map((cell) => cell.textContent)].join(" ")));
const filter = document.getElementById("filter");
filter.hidden = false;
filter.querySelector("input").addEventListener("input", (event) => {
  const words = fold(event.target.value).split(/\s+/).filter(Boolean);
  students.forEach((student, n) => (student.hidden = !words.every((word) => texts[n].includes(word))));
  const shown = students.filter((student) => !student.hidden).length;
  filter.querySelector("output").value = words.length ? `${shown} / ${students.length}` : "";
});
