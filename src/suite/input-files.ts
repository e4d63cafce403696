import { statSync } from "node:fs";
import { posix } from "node:path";
import { decodeUtf8 } from "../json/decode-utf8.js";
import { isObject, type Json, type JsonObject } from "../json/json.js";
import { sha256 } from "../json/node-digest.js";
import { parseJson } from "../json/parse-json.js";
import { fromPointer, valueAt } from "../json/pointer.js";
import type { Fixture } from "../model/scenario.js";
import { readBytes, reasonOf } from "./read-bytes.js";
import { filesBelow, type SuiteFolder } from "./suite-folder.js";

interface Input {
  value: Json;
  /** The SHA-256 of what was read. */
  hash: Json;
}

/** What macOS and Windows leave in any folder that they show. Other hidden files may be real input. */
const LITTER = /(^|\/)(\.DS_Store|\._[^/]*|Thumbs\.db)$/;

export const REFERENCES = ["$json", "$text", "$base64"] as const;

export function referenceKind(value: Json): (typeof REFERENCES)[number] | undefined {
  return isObject(value) ? REFERENCES.find((kind) => Object.hasOwn(value, kind)) : undefined;
}

/** The files that scenarios name. Each is read once, however many share it. Methods throw where one cannot be used. */
export class InputFiles {
  readonly #folder: SuiteFolder;
  readonly #cache = new Map<string, Input>();

  constructor(folder: SuiteFolder) {
    this.#folder = folder;
  }

  #cached(kind: string, name: string, read: (name: string) => Input): Input {
    const input = this.#cache.get(kind + name) ?? read(name);
    this.#cache.set(kind + name, input);
    return input;
  }

  #bytes(name: string): Buffer {
    return readBytes(this.#folder.inside(name));
  }

  /** A checkout's BOM and line endings change neither what the engine gets nor the lock's `input`. */
  #text(name: string): { value: string; hash: string } {
    const value = decodeUtf8(this.#bytes(name)).replaceAll("\r\n", "\n");
    return { value, hash: sha256(value) };
  }

  readonly #readers = {
    $json: (name: string): Input => {
      const { value, hash } = this.#text(name);
      return { value: parseJson(value), hash };
    },
    $text: (name: string): Input => {
      const path = this.#folder.inside(name);
      if (!statSync(path).isDirectory()) return this.#text(name);
      const member = (file: string): Input => {
        try {
          return this.#text(`${name}/${file}`);
        } catch (error) {
          throw new Error(`its file "${file}": ${reasonOf(error)}`);
        }
      };
      const files = filesBelow(path)
        .filter((file) => !LITTER.test(file))
        .map((file) => [file, member(file)] as const);
      const each = (part: keyof Input): Json => Object.fromEntries(files.map(([file, input]) => [file, input[part]]));
      return { value: each("value"), hash: each("hash") };
    },
    $base64: (name: string): Input => {
      const bytes = this.#bytes(name);
      return { value: bytes.toString("base64"), hash: sha256(bytes) };
    },
  };

  /** What a reference stands for. Its file's hash is added to `hashes`. */
  resolve(kind: (typeof REFERENCES)[number], target: string, hashes: JsonObject): Json {
    const cut = kind === "$json" ? target.indexOf("#") : -1;
    const [name, pointer] = cut < 0 ? [target, ""] : [target.slice(0, cut), target.slice(cut + 1)];
    const input = this.#cached(kind, name, this.#readers[kind]);
    hashes[`${kind} ${name}`] = input.hash;
    const value = /^($|\/)/.test(pointer) ? valueAt(input.value, fromPointer(pointer)) : undefined;
    if (value === undefined) throw new Error(`it has nothing at the JSON Pointer "${pointer}"`);
    return value;
  }

  /** Saves can be large, so the bytes are read again when they are sent. */
  fixture(path: string, hashes: JsonObject): Fixture {
    const { hash } = this.#cached("fixture", path, () => ({ value: null, hash: sha256(this.#bytes(path)) }));
    hashes[`fixture ${path}`] = hash;
    const name = posix.basename(path.replaceAll("\\", "/"));
    return { path, name, base64: () => this.#bytes(path).toString("base64") };
  }
}
