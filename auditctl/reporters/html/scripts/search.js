// Reads a search, and says how a row fits it. A field means what the command line's filter of that name means.

export const [NO, POSSIBLE, CERTAIN] = [0, 1, 2];
const OTHER_NAMES = { effect: "does", command: "program" };
// A term gives a value, as in `tool:Bash`, or says that values cannot be ruled out, as in `file?`.
const TERM = /^(~?)([a-z*]+)([:?])(.*)$/s;

export class Search {
  constructor(data, rows) {
    this.data = data;
    this.terms = new Map();
    this.values = new Map(); // that each field offers
    for (const at of new Set(rows.flatMap((row) => row.terms))) {
      const [, hidden, field, sign, value] = TERM.exec(data.texts[at]) ?? [];
      this.terms.set(at, { field, value, isDoubt: sign === "?", isOffered: sign === ":" && !hidden });
      if (!this.terms.get(at).isOffered) continue;
      if (!this.values.has(field)) this.values.set(field, []);
      this.values.get(field).push(value);
    }
  }

  /** Splits a search into words, and the globs of each field. Double quotes keep words together. */
  parse(text) {
    const query = { words: [], fields: new Map(), unsupported: [] };
    for (const [whole, name, quoted, plain] of text.matchAll(/(?:([a-z]+):)?(?:"([^"]*)"?|([^\s"]*))/g)) {
      const [field, value] = [Object.hasOwn(OTHER_NAMES, name) ? OTHER_NAMES[name] : name, quoted ?? plain];
      if (!this.data.fields.includes(field)) {
        if (whole) query.words.push(whole.replaceAll('"', "").toLowerCase());
      } else if (!this.data.searchable.includes(field)) {
        query.unsupported.push(field);
      } else if (value) {
        query.fields.set(field, [...(query.fields.get(field) ?? []), value]);
      }
    }
    return query;
  }

  /** Returns a function that says how a row fits a query. A row must fit every field, by any of its globs. */
  matcher({ words, fields }) {
    const tests = Array.from(fields, ([field, globs]) => this.fieldTest(field, globs));
    tests.push(...words.map((word) => this.wordTest(word)));
    return (row) => Math.min(CERTAIN, ...tests.map((test) => test(row)));
  }

  fieldTest(field, globs) {
    const patterns = globs.map((glob) => globPattern(field === "host" ? glob.toLowerCase() : glob));
    // A glob for all that a folder holds also fits the folder itself.
    const fits = (value) => patterns.some((one) => one.test(value) || (field === "file" && one.test(`${value}/`)));
    const found = new Map();
    for (const [at, term] of this.terms) {
      if (term.field !== field && term.field !== "*") continue;
      if (term.isDoubt ? globs.some((glob) => glob.startsWith(term.value)) : fits(term.value)) {
        found.set(at, term.isDoubt ? POSSIBLE : CERTAIN);
      }
    }
    return (row) => row.terms.reduce((best, at) => Math.max(best, found.get(at) ?? NO), NO);
  }

  wordTest(word) {
    this.lowered ??= this.data.texts.map((text, at) => {
      const term = this.terms.get(at);
      return (term ? (term.isDoubt ? "" : term.value) : text).toLowerCase();
    });
    const found = this.lowered.map((text) => text.includes(word));
    const isDay = /^\d{4}-\d\d-\d\d$/.test(word);
    return (row) => {
      const isInText = [row.cells, row.words, row.terms].some((texts) => texts.some((at) => found[at]));
      return isInText || (isDay && fitsDays(row, word, word) === CERTAIN) ? CERTAIN : NO;
    };
  }
}

/** Says whether a row has any of its days in a range. An unknown day rules nothing out. */
export function fitsDays({ days: [first, last] }, since, until) {
  if ((until && first && first > until) || (since && last && last < since)) return NO;
  return first || !(since || until) ? CERTAIN : POSSIBLE;
}

/** Turns a glob, in which * also matches a slash, into a regular expression. */
function globPattern(glob) {
  const source = glob.replace(/\[(!?)(.[^\]]*)\]|\*+|[^\w\s]/gs, (part, negation, members) => {
    if (members) return `[${negation && "^"}${members.replace(/[\\\]^]/g, "\\$&")}]`;
    return part[0] === "*" ? ".*" : part === "?" ? "." : `\\${part}`;
  });
  try {
    return new RegExp(`^${source}$`, "s");
  } catch {
    return /(?!)/; // a range such as [z-a] matches nothing
  }
}
