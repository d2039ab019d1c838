// Adds up the rows that the filters keep, and draws them by day, project and agent.
import { amount, byId, counted, make } from "./elements.js";
import { exactly } from "./suggestions.js";

const MOST_BARS = 10;

export function drawTotals(listing) {
  const { data, rows, selected } = listing;
  const sums = data.columns.flatMap(({ name, style }, column) => {
    const total = style === "number" && selected.reduce((sum, row) => sum + (rows.number(row, column) ?? 0), 0);
    return total === false ? [] : [`${name.toLowerCase()} ${amount(name === "Tokens" ? tokensOf(selected) : total)}`];
  });
  byId("totals").firstChild.textContent = `Totals of ${[counted(selected.length, data.noun), ...sums].join(", ")}`;
  const charts = [chart(listing, "day", byDay(rows, selected))];
  for (const field of ["project", "agent"].filter((name) => rows.search.values.has(name))) {
    charts.push(chart(listing, field, byField(rows, selected, field)));
  }
  byId("totals").lastChild.replaceChildren(...charts);
}

function tokensOf(rows) {
  return rows.reduce((sum, row) => row.tokens.reduce((own, [, used]) => own + used, sum), 0);
}

class Groups extends Map {
  of(key) {
    if (!this.has(key)) this.set(key, { key, rows: 0, tokens: 0, parts: new Map() });
    return this.get(key);
  }

  count(key, rows, row) {
    const [group, part] = [this.of(key), row.status || rows.text(row, rows.facet)];
    const tone = row.status ? (rows.data.tones[part] ?? "plain") : row.tone;
    group.rows += 1;
    group.parts.set(part, { tone, rows: (group.parts.get(part)?.rows ?? 0) + 1 });
    return group;
  }
}

/** A row counts on its first day, and tokens on the day when they were spent. */
function byDay(rows, selected) {
  const groups = new Groups();
  for (const row of selected) {
    groups.count(row.days[0] ?? "", rows, row);
    for (const [day, used] of row.tokens) groups.of(day).tokens += used;
  }
  return Array.from(groups.values()).sort((a, b) => b.key.localeCompare(a.key));
}

function byField(rows, selected, field) {
  const groups = new Groups();
  for (const row of selected) {
    const term = row.terms.map((at) => rows.search.terms.get(at)).find((one) => one.field === field && one.isOffered);
    groups.count(term?.value ?? "", rows, row).tokens += tokensOf([row]);
  }
  return Array.from(groups.values()).sort((a, b) => b.tokens - a.tokens || b.rows - a.rows);
}

function chart(listing, by, groups) {
  const nouns = `${listing.data.noun[0].toUpperCase()}${listing.data.noun.slice(1)}s`;
  const hasTokens = groups.some((group) => group.tokens);
  const showsTokens = hasTokens && by !== "day";
  const longest = groups.reduce((most, group) => Math.max(most, showsTokens ? group.tokens : group.rows), 1);
  const numbers = (tag, ...texts) =>
    texts.slice(0, 1 + hasTokens).map((text) => make(tag, { className: "number" }, text));
  const lines = groups.map((group, index) => {
    const parts = showsTokens ? [{ tone: "plain", rows: group.tokens }] : Array.from(group.parts.values());
    const meter = make("span", { className: "meter" }, ...parts.map((part) => meterPart(part, longest)));
    const cells = [make("td", {}, label(listing, by, group.key)), make("td", { className: "chart" }, meter)];
    return make(
      "tr",
      { hidden: index >= MOST_BARS },
      ...cells,
      ...numbers("td", amount(group.rows), amount(group.tokens)),
    );
  });
  const title = `${showsTokens ? "Tokens" : nouns} by ${by}`;
  const head = make("tr", {}, make("th", { colSpan: 2 }, title), ...numbers("th", nouns, "Tokens"));
  const table = make("table", { ariaLabel: title }, make("thead", {}, head), make("tbody"));
  for (const line of lines) table.tBodies[0].append(line);
  return make("div", {}, table, ...moreButton(lines), ...(by === "day" ? [legend(groups)] : []));
}

function meterPart({ tone, rows }, longest) {
  const part = make("span", { className: tone });
  part.style.width = `${(100 * rows) / longest}%`;
  return part;
}

/** The name of a bar is a button that keeps only its rows. */
function label(listing, by, key) {
  if (!key) return make("span", { className: "quiet" }, by === "day" ? "no time" : "none");
  const search = `${listing.state.search} ${exactly(by, key)}`.trim();
  const onclick = () => {
    byId("search").focus({ preventScroll: true });
    listing.change({ ...(by === "day" ? { since: key, until: key } : { search }), page: 1 });
  };
  return make("button", { type: "button", onclick }, key);
}

function moreButton(lines) {
  if (lines.length <= MOST_BARS) return [];
  const button = make("button", { type: "button", className: "more" }, `Show ${amount(lines.length - MOST_BARS)} more`);
  button.addEventListener("click", () => {
    for (const line of lines) line.hidden = false;
    lines[MOST_BARS].querySelector("button")?.focus();
    button.remove();
  });
  return [button];
}

function legend(groups) {
  const parts = new Map();
  for (const [name, { tone, rows }] of groups.flatMap((group) => Array.from(group.parts))) {
    parts.set(name, { tone, rows: (parts.get(name)?.rows ?? 0) + rows });
  }
  const keys = Array.from(parts, ([name, { tone, rows }]) =>
    make("span", { className: tone }, `${amount(rows)} ${name}`),
  );
  return make("p", { className: "legend" }, ...keys);
}
