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

/** Two texts, with what looks alike but is not written as an escape: odd spaces, invisible marks, and NFC against NFD. */
export function toldApart(a: string, b: string): [string, string] {
  const areEquivalent = a !== b && a.normalize() === b.normalize();
  const unseen = areEquivalent ? /\P{ASCII}/gu : /(?! )[\p{Zs}\p{Cf}\p{Variation_Selector}]/gu;
  const escaped = (text: string): string =>
    text.replace(unseen, (found) =>
      found.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    );
  return [escaped(a), escaped(b)];
}
