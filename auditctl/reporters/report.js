"use strict";
const table = document.getElementById("results");
if (table) {
  const PAGE = 100;
  const body = table.tBodies[0];
  const rows = Array.from(body.rows);
  const [filter, verdict, shown, more] = ["filter", "verdict", "shown", "more"].map((id) => document.getElementById(id));
  const causes = Array.from(document.querySelectorAll(".cause"));
  const section = (row) => document.getElementById(row.dataset.section);
  let cause = null;
  let limit = PAGE;

  const fits = (row, words) => {
    if (verdict.value && verdict.value !== row.dataset.verdict) return false;
    if (cause !== null && !row.dataset.causes.split(" ").includes(cause)) return false;
    return words.every((word) => `${row.textContent} ${row.dataset.words}`.toLowerCase().includes(word));
  };
  const draw = () => {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    let fitting = 0;
    for (const row of rows) {
      const hide = !fits(row, words) || ++fitting > limit;
      row.classList.toggle("beyond", hide);
      section(row).classList.toggle("beyond", hide);
    }
    shown.value = `${fitting} of ${rows.length}` + (fitting > limit ? `; the first ${limit} are shown` : "");
    more.hidden = fitting <= limit;
  };
  const narrow = () => {
    limit = PAGE;
    draw();
  };
  filter.addEventListener("input", narrow);
  verdict.addEventListener("change", narrow);
  more.addEventListener("click", () => {
    limit *= 4;
    draw();
  });
  for (const button of causes) {
    button.addEventListener("click", () => {
      cause = cause === button.dataset.cause ? null : button.dataset.cause;
      causes.forEach((other) => other.setAttribute("aria-pressed", other.dataset.cause === cause));
      narrow();
      if (cause !== null) shown.scrollIntoView({ block: "center" });
    });
  }
  draw();

  const headers = Array.from(table.tHead.rows[0].cells);
  const collator = new Intl.Collator("en", { numeric: true });
  headers.forEach((header, column) => header.addEventListener("click", () => {
    const sign = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const key = (row) => row.cells[column].dataset.order ?? row.cells[column].textContent;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows.sort((a, b) => sign * collator.compare(key(a), key(b))).forEach((row) => body.append(row));
    draw();
  }));

  body.addEventListener("click", (event) => {
    if (event.target.closest("a")) section(event.target.closest("tr")).open = true;
  });
}

// Paper cannot be unfolded, so the folded causes and tables are opened for printing.
addEventListener("beforeprint", () => {
  document.querySelectorAll(".causes details, details.rows").forEach((details) => { details.open = true; });
});
