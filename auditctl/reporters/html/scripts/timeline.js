// Draws the calls of a run on a time line. A long one is drawn in parts, starting with the part that has the marked call.
import { addressOfRow } from "./address.js";
import { amount, badge, make } from "./elements.js";

const AT_ONCE = 200;

/** Fills each time line inside an element. `call` is the id or the line of the call to mark. */
export function drawTimeLines(data, parent, { key, call, isWhole } = {}) {
  for (const place of parent.querySelectorAll(".moments")) {
    const { axis, moments } = data.timeLines[place.dataset.number];
    const marked = moments.findIndex(([, line, id]) => call && [data.texts[id], String(line)].includes(call));
    const draw = (from, to) => {
      const more = (text, ...range) =>
        make("button", { type: "button", className: "more", onclick: () => draw(...range) }, text);
      const rows = moments.slice(from, to).map((one, index) => momentRow(data, one, key, from + index === marked));
      const ends = make("div", { className: "axis quiet" }, ...axis.map((end) => make("span", {}, end)));
      const hadFocus = place.contains(document.activeElement);
      place.replaceChildren(make("div", { className: "timeline" }, make("i"), ends, make("i")));
      for (const row of rows) place.firstChild.append(row);
      if (from > 0) place.prepend(more(`Show the ${amount(from)} earlier calls`, 0, to));
      if (to < moments.length)
        place.append(more(`Show the ${amount(moments.length - to)} later calls`, from, Infinity));
      if (hadFocus) place.querySelector("a")?.focus({ preventScroll: true });
    };
    const first = isWhole ? 0 : Math.max(marked - AT_ONCE / 2, 0);
    draw(first, isWhole ? Infinity : first + AT_ONCE);
  }
}

function momentRow(data, [position, line, ...texts], key, isMarked) {
  const [id, time, label, note, ...marks] = texts.map((at) => data.texts[at]);
  const when = time || (line ? `line ${line}` : "call");
  const link =
    key && id ? make("a", { href: addressOfRow(key, id) }, when) : make("span", { className: "quiet" }, when);
  const point = make("div", { className: `point ${marks.length ? data.tones[marks[0]] : "faint"}` });
  point.style.left = `${position * 100}%`;
  const badges = marks.flatMap((mark) => [badge(mark, data.tones[mark]), " "]);
  const parts = [make("div", {}, link, ` ${label}`), make("div", { className: "track" }, point)];
  const row = make(
    "div",
    { className: isMarked ? "moment marked" : "moment" },
    ...parts,
    make("div", {}, ...badges, note),
  );
  if (isMarked) row.setAttribute("aria-current", "true");
  return row;
}
