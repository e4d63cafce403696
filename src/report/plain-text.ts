/** Controls could move the cursor or ring a terminal, and direction marks could reorder what a reader sees. */
const UNSAFE = /(?![\n\t])[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

/** Text from users and engines, with whatever could act on its reader written as an escape. Line breaks stay. */
export function plainText(text: string): string {
  return text.replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

export function plainLine(text: string): string {
  return plainText(text).replaceAll("\n", "\\n");
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** For HTML and XML, in text and in attributes. */
export function markupText(text: string): string {
  return plainText(text).replace(/[&<>"']/g, (character) => ENTITIES[character] as string);
}

/** Each is a character with the marks and joiners that go with it. */
const WORDS = /[\p{L}\p{N}\p{Extended_Pictographic}][\p{M}\p{Cf}\u1160-\u11ff]*|[\s\S]/gu;
const UNSEEN = /(?! )[\p{Zs}\p{Cf}\p{Variation_Selector}]/gu;

const asEscapes = (found: string): string =>
  found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Two texts, with what looks alike but is not written as an escape: odd spaces, invisible marks, and NFC against NFD. */
export function toldApart(a: string, b: string): [string, string] {
  const [first = [], second = []] = [a, b].map((text): string[] => text.match(WORDS) ?? []);
  // What both have alike at their start and at their end needs no telling apart.
  const shortest = Math.min(first.length, second.length);
  let [start, end] = [0, 0];
  while (start < shortest && first[start] === second[start]) start++;
  while (start + end < shortest && first.at(-1 - end) === second.at(-1 - end)) end++;
  const unseen = a.normalize() === b.normalize() ? /\P{ASCII}/gu : UNSEEN;
  const escaped = (own: string[]): string =>
    own.map((word, i) => (i < start || i >= own.length - end ? word : word.replace(unseen, asEscapes))).join("");
  return [escaped(first), escaped(second)];
}
