// The rows of the listing, and which of them a state selects. Nothing here touches the page.

export class Rows {
  constructor(data) {
    this.data = data;
    this.all = data.rows.map(([key, tone, cells, words, causes, markup], number) => {
      return { key, tone, cells, words, causes, markup, number };
    });
    this.facet = data.columns.findIndex((column) => column.style === "facet");
  }

  text(row, column) {
    return this.data.texts[row.cells[column]];
  }

  /** Returns the rows that fit the state's filters, in its order. */
  select(state) {
    let rows = this.all;
    if (state.only) rows = rows.filter((row) => this.text(row, this.facet) === state.only);
    if (state.cause) {
      const cause = this.data.texts.indexOf(state.cause);
      rows = rows.filter((row) => row.causes.includes(cause));
    }
    for (const term of termsOf(state.search)) {
      this.lowered ??= this.data.texts.map((text) => text.toLowerCase());
      const found = this.lowered.map((text) => text.includes(term));
      rows = rows.filter((row) => row.cells.some((at) => found[at]) || row.words.some((at) => found[at]));
    }
    const column = this.data.columns.findIndex(({ name }) => name === state.sort);
    return column < 0 ? rows : this.sorted(rows, column, state.descending ? -1 : 1);
  }

  /** A row without a value comes last in both directions. */
  sorted(rows, column, sign) {
    const style = this.data.columns[column].style;
    const keyed = rows.map((row) => ({ row, key: this.sortKey(this.text(row, column), style) }));
    keyed.sort((a, b) => {
      if (a.key === null || b.key === null) return (a.key === null) - (b.key === null);
      return sign * ((a.key > b.key) - (a.key < b.key));
    });
    return keyed.map(({ row }) => row);
  }

  /** Only a column of amounts sorts by number. An id that happens to start with digits is text. */
  sortKey(text, style) {
    if (style === "facet") return this.data.facetValues.indexOf(text);
    if (style !== "number") return text.toLowerCase() || null;
    const amount = Number.parseFloat(text.replaceAll(",", ""));
    return Number.isNaN(amount) ? null : amount;
  }
}

/** Splits a search into words. Words within double quotes stay together. */
function termsOf(search) {
  return Array.from(search.toLowerCase().matchAll(/"([^"]+)"|[^\s"]+/g), (match) => match[1] ?? match[0]);
}
