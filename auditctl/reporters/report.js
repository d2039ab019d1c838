"use strict";
const table = document.getElementById("results");
if (table) {
  const body = table.tBodies[0];
  const rows = Array.from(body.rows);
  const [filter, verdict, shown] = ["filter", "verdict", "shown"].map((id) => document.getElementById(id));
  const section = (row) => document.getElementById(row.dataset.section);

  const narrow = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = `${row.textContent} ${row.dataset.codes}`.toLowerCase();
      const fits = words.every((word) => text.includes(word)) && ["", row.dataset.verdict].includes(verdict.value);
      row.hidden = section(row).hidden = !fits;
    }
    shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
  };
  filter.addEventListener("input", narrow);
  verdict.addEventListener("change", narrow);
  narrow();

  const headers = Array.from(table.tHead.rows[0].cells);
  const collator = new Intl.Collator("en", { numeric: true });
  headers.forEach((header, column) => header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const key = (row) => row.cells[column].dataset.order ?? row.cells[column].textContent;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows.sort((a, b) => sign * collator.compare(key(a), key(b))).forEach((row) => body.append(row));
  }));

  body.addEventListener("click", (event) => {
    if (event.target.closest("a")) section(event.target.closest("tr")).open = true;
  });
}
