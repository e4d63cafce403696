import { type Node, parseTree } from "jsonc-parser";
import { decodeUtf8 } from "../json/decode-utf8.js";
import type { Json } from "../json/json.js";
import { JsonError } from "../json/json-error.js";
import { parseJson } from "../json/parse-json.js";
import type { Path } from "../json/pointer.js";
import { violations } from "../model/schema-errors.js";
import type { Validator } from "../model/validators.js";
import type { Problems } from "./problems.js";
import { readBytes, reasonOf } from "./read-bytes.js";

export interface ReadOptions {
  clean?: (text: string) => string;
  /** Is told of git's conflict markers, which are then no problem. */
  onConflict?: () => void;
}

/** A JSON file that can say on which line each of its values stands. */
export class JsonFile {
  /** Its path as the user would type it. */
  readonly shown: string;
  value: Json = null;
  #text = "";
  #tree: Node | undefined;
  #lineStarts: number[] | undefined;
  readonly #problems: Problems;

  private constructor(shown: string, problems: Problems) {
    this.shown = shown;
    this.#problems = problems;
  }

  /** Gives nothing, and adds to `problems`, where the file cannot be read as JSON. */
  static read(
    path: string,
    shown: string,
    problems: Problems,
    { clean, onConflict }: ReadOptions = {},
  ): JsonFile | undefined {
    const file = new JsonFile(shown, problems);
    let bytes: Buffer | undefined;
    try {
      bytes = readBytes(path);
      file.#text = decodeUtf8(bytes);
      // Only a text that may have a comment or a trailing comma is worth a second, slower reading.
      if (clean && /\/[/*]|,\s*[\]}]/.test(file.#text)) file.#text = clean(file.#text);
      file.value = parseJson(file.#text);
      return file;
    } catch (error) {
      const conflict = error instanceof JsonError ? file.#text.search(/^<{7}( |\r?$)/m) : -1;
      if (conflict >= 0 && onConflict) onConflict();
      else if (conflict >= 0)
        problems.add(
          [shown, ...file.#position(conflict)].join(":"),
          "a merge has left its conflict markers here. Resolve the conflict.",
        );
      else if (error instanceof JsonError) {
        file.#text ||= bytes?.toString() ?? "";
        problems.add([shown, ...file.#position(error.offset)].join(":"), `${error.message}.`);
      } else problems.add(shown, `cannot be read: ${reasonOf(error)}.`);
      return undefined;
    }
  }

  #position(offset: number): [line: number, column: number] {
    this.#lineStarts ??= [0, ...Array.from(this.#text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    let [low, high] = [0, this.#lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.#lineStarts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return [low + 1, offset - (this.#lineStarts[low] as number) + 1];
  }

  /** Of a member, where its key is. A path that leads nowhere gives the last value on the way. */
  #offset(path: Path): number {
    this.#tree ??= parseTree(this.#text);
    let node = this.#tree;
    let offset = node?.offset ?? 0;
    for (const step of path) {
      const members = node?.children ?? [];
      const next =
        node?.type === "array" ? members[Number(step)] : members.find((m) => m.children?.[0]?.value === step);
      if (!next) break;
      offset = next.offset;
      node = next.type === "property" ? next.children?.[1] : next;
    }
    return offset;
  }

  /** `file:line`. */
  line(path: Path): string {
    return `${this.shown}:${this.#position(this.#offset(path))[0]}`;
  }

  /** `file:line:column`. */
  place(path: Path): string {
    return [this.shown, ...this.#position(this.#offset(path))].join(":");
  }

  problem(path: Path, message: string): void {
    this.#problems.add(this.place(path), message);
  }

  /** Whether the file fits a schema of protocol/. Every way in which it does not becomes a problem. */
  fits(validator: Validator): boolean {
    if (validator(this.value)) return true;
    for (const { path, message } of violations(validator.errors, "the file")) this.problem(path, message);
    return false;
  }
}
