// Puts a mistake back into a mended translation, and makes a module of it.

/** @typedef {{ line_start: number, line_end: number, content: string, replacement: string }} Edit Lines count from 0. */

/**
 * The faulty text, and its true lines: those that the edit changes, or the two around what it only removes.
 * @param {string} fixed @param {Edit} edit
 */
export function inject(fixed, { line_start: start, line_end: end, replacement }) {
  const all = fixed.split("\n");
  const added = replacement.split("\n");
  const removed = all.splice(start, end - start, ...added).map((line) => line.trim());
  const filled = all.flatMap((line, index) => (line.trim() ? [index + 1] : []));
  const within = filled.filter((line) => line > start && line <= start + added.length);
  const changed = within.filter((line) => !removed.includes(all[line - 1]?.trim() ?? ""));
  const around = [
    ...filled.filter((line) => line <= start).slice(-1),
    ...filled.filter((line) => line > start).slice(0, 1),
  ];
  return { text: all.join("\n"), lines: [changed, within].find((lines) => lines.length) ?? around };
}

/**
 * What the translation calls the original's function: the same in any case style, or else the one that its test calls.
 * @param {string} name @param {string} fixed @param {string} test
 */
export function translatedName(name, fixed, test) {
  /** @param {string} word */
  const plain = (word) => word.replaceAll("_", "").toLowerCase();
  const declared = [...fixed.matchAll(/^\s*(?:function|const|let|var)\s+(\w+)/gm)].map((match) => match[1] ?? "");
  return (
    declared.find((word) => plain(word) === plain(name)) ?? declared.find((word) => test.includes(`${word}(`)) ?? name
  );
}

/**
 * No line moves. It is strict where its test is, since some mistakes throw only then.
 * @param {string} text @param {string} test @param {string} name @param {string} translated
 */
export function asModule(text, test, name, translated) {
  const strict = /^\s*"use strict"/.test(test) ? '"use strict"; ' : "";
  return `${strict}${text}\nexports.${name} = ${translated};\n`;
}
