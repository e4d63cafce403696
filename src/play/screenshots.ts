import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HarnessError } from "../model/harness-error.js";
import { reasonOf } from "../suite/read-bytes.js";
import { edited, type LiveEngine, tapped } from "./engine.js";
import { withScreenshots } from "./plan-edits.js";

const EXTENSIONS = new Map([
  ["image/svg+xml", "svg"],
  ["image/png", "png"],
  ["image/jpeg", "jpg"],
  ["image/gif", "gif"],
  ["image/webp", "webp"],
  ["text/plain", "txt"],
]);

/** Labels and command lines are anybody's text, so only what is safe in a file name is kept. */
const safeName = (text: string): string => text.replace(/[^\p{L}\p{N}_+#-]+/gu, "_").slice(-80);

/** Writes `<folder>/<engine>/<scenario>/<number>-<label>.<type>` for each checkpoint, and counts them. */
export class Screenshots {
  readonly #folder: string;
  readonly #taken = new Map<string, number>();

  constructor(folder: string) {
    this.#folder = folder;
  }

  of(engine: LiveEngine, scenario: string): LiveEngine {
    const folder = join(this.#folder, safeName(engine.name), scenario);
    let index = 0;
    this.#taken.set(engine.name, this.#taken.get(engine.name) ?? 0);
    return tapped(edited(engine, withScreenshots), async (seen) => {
      if (seen.kind !== "screenshot") return undefined;
      const extension = EXTENSIONS.get(seen.picture.mediaType.split(";")[0] as string) ?? "bin";
      const name = `${String(index++).padStart(3, "0")}-${safeName(seen.label)}.${extension}`;
      try {
        await mkdir(folder, { recursive: true });
        await writeFile(join(folder, name), seen.picture.data, "base64");
      } catch (error) {
        throw new HarnessError(`--screenshots ${this.#folder} cannot be written: ${reasonOf(error)}.`);
      }
      this.#taken.set(engine.name, (this.#taken.get(engine.name) ?? 0) + 1);
      return undefined;
    });
  }

  get warnings(): string[] {
    return [...this.#taken].flatMap(([engine, taken]) =>
      taken > 0 ? [] : `${engine} gave no screenshot, so none was written.`,
    );
  }
}
