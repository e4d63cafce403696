import { diffArrays } from "diff";
import { markupText } from "../plain-text.js";

/** Past this many changed words, all between the first and the last difference is marked. */
const MAX_EDITS = 150;

/** A word, a number, an escape or any one other character. */
const wordsIn = (text: string): string[] => text.match(/\\u[\da-f]{4}|[\p{L}\p{M}\p{N}]+|./gsu) ?? [];

/** Both texts with all marked but the characters that they share at their start and at their end. */
function markedMiddles(a: string, b: string): [string, string] {
  const [first = [], second = []] = [a, b].map((text) => text.match(/\\u[\da-f]{4}|./gsu) ?? []);
  const shortest = Math.min(first.length, second.length);
  let [start, end] = [0, 0];
  while (start < shortest && first[start] === second[start]) start++;
  while (start + end < shortest && first.at(-1 - end) === second.at(-1 - end)) end++;
  const marked = (units: string[]): string => {
    const [head, middle, tail] = [
      units.slice(0, start),
      units.slice(start, units.length - end),
      units.slice(units.length - end),
    ].map((part) => markupText(part.join("")));
    return units.length === 0
      ? ""
      : `<span class="word">${head}${middle && `<mark>${middle.replaceAll("\n", "↵\n")}</mark>`}${tail}</span>`;
  };
  return [marked(first), marked(second)];
}

/** Two texts as HTML, with the words that differ marked, and within those the characters. */
export function markedPair(a: string, b: string): [string, string] {
  const edits = diffArrays(wordsIn(a), wordsIn(b), { maxEditLength: MAX_EDITS });
  if (!edits) return markedMiddles(a, b);
  let [expected, actual, removed, added] = ["", "", "", ""];
  for (const edit of [...edits, { value: [], added: false, removed: false }]) {
    const text = edit.value.join("");
    if (edit.removed) removed += text;
    else if (edit.added) added += text;
    else {
      const [left, right] = markedMiddles(removed, added);
      [expected, actual, removed, added] = [
        expected + left + markupText(text),
        actual + right + markupText(text),
        "",
        "",
      ];
    }
  }
  return [expected, actual];
}
