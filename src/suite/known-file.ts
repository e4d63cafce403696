import { applyEdits, createScanner, type Edit, getNodeValue, type Node, parseTree, stripComments } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";
import { type KnownDivergence, knownDivergence } from "../compare/known.js";
import { decodeUtf8 } from "../json/decode-utf8.js";
import { equalJson } from "../json/json.js";
import type { KnownEntry } from "../model/report.js";
import { knownFile } from "../model/validators.js";
import { readBytes } from "./read-bytes.js";
import type { SuiteFolder } from "./suite-folder.js";

const NAME = "known.json";

export function readKnown(folder: SuiteFolder): KnownDivergence[] {
  const file = folder.readValid(NAME, knownFile);
  const entries = (file?.value ?? []) as unknown as KnownEntry[];
  return entries.map((entry, i) => knownDivergence(entry, file?.line([i]) ?? NAME));
}

/** The text with these entries, and every comment that it had. An entry stays in the place of the one it replaces. */
function editedText(text: string, entries: readonly KnownEntry[]): string {
  const list = parseTree(text, [], { allowTrailingComma: true }) as Node;
  const unplaced = [...entries];
  const take = (fits: (entry: KnownEntry) => boolean): KnownEntry | undefined => {
    const index = unplaced.findIndex(fits);
    return index < 0 ? undefined : unplaced.splice(index, 1)[0];
  };
  const scanner = createScanner(text, true);
  const edits = (list.children ?? []).flatMap((node): Edit[] => {
    const old: KnownEntry = getNodeValue(node);
    const end = node.offset + node.length;
    scanner.setPosition(end);
    scanner.scan();
    const next = scanner.getTokenOffset();
    const dropComma = text[next] === "," ? [{ offset: next, length: 1, content: "" }] : [];
    const same = take((entry) => equalJson({ ...entry }, { ...old }));
    const successor =
      same ??
      take(({ engine, scenario, from }) => engine === old.engine && scenario === old.scenario && from !== undefined);
    const written = text.slice(node.offset, end);
    const comments = written.replace(/"(\\.|[^"\\])*"|(\/\/.*\r?\n|\/\*[\s\S]*?\*\/)|[\s\S]/g, "$2");
    const content = same ? `${written},` : `${comments}${successor ? `${JSON.stringify(successor)},` : ""}`;
    return [{ offset: node.offset, length: node.length, content }, ...dropComma];
  });
  const added = unplaced.map((entry) => `  ${JSON.stringify(entry)},\n`).join("");
  return applyEdits(text, [...edits, { offset: list.offset + list.length - 1, length: 0, content: added }]);
}

/** One entry a line, so that a port's progress reads well in a pull request. */
export async function writeKnown(folder: SuiteFolder, entries: readonly KnownEntry[]): Promise<KnownDivergence[]> {
  if (entries.length === 0 && !folder.has(NAME)) return [];
  const old = folder.has(NAME) ? decodeUtf8(readBytes(folder.path(NAME))) : "";
  const lines = entries.map((entry) => `\n  ${JSON.stringify(entry)}`);
  await writeFileAtomic(
    folder.path(NAME),
    stripComments(old) === old ? `[${lines.join(",")}\n]\n` : editedText(old, entries),
  );
  const known = readKnown(folder);
  folder.problems.throwIfAny();
  return known;
}
