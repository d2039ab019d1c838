// Saves rows as the same CSV that `--format csv` prints. Its cells were made harmless for spreadsheets with the page.
import { make } from "./elements.js";

export function saveAsCsv(data, rows) {
  const records = [data.records[0], ...rows.map((row) => data.records[row.number + 1])];
  const lines = records.map((record) => `${record.map((at) => quoted(data.texts[at])).join(",")}\r\n`);
  const address = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  make("a", { href: address, download: `${data.noun}s.csv` }).click();
}

function quoted(cell) {
  return /[",]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}
