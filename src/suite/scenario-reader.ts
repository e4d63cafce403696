import { isObject, type Json, type JsonObject } from "../json/json.js";
import { type Path, toPointer } from "../json/pointer.js";
import type { Command, ExpectCommand, Refusal, Start, TickCommand } from "../model/scenario.js";
import { didYouMean, listSome } from "../model/words.js";
import type { SchemaCheck, SchemaCompiler } from "./compile-schema.js";
import type { EngineSchema } from "./engine-schema.js";
import { type InputFiles, referenceKind } from "./input-files.js";
import type { JsonFile } from "./json-file.js";
import { reasonOf } from "./read-bytes.js";

export const HARNESS_OPS = ["tick", "checkpoint", "reload", "expect", "$send"];

export interface ReadingAids {
  inputs: InputFiles;
  schema?: EngineSchema;
  /** For the schemas of `expect` ops. */
  compiler?: SchemaCompiler;
}

function expandTurn(written: Json): JsonObject {
  if (typeof written === "string") {
    if (written.startsWith("!")) return { op: "keys", keys: written.slice(1) };
    return written.startsWith("?")
      ? { op: "type", line: written.slice(1), answer: true }
      : { op: "type", line: written };
  }
  const command = written as JsonObject;
  if ("op" in command) return command;
  return { ...expandTurn(command.cmd ?? ""), ...(command.allow_timeout === true && { allowTimeout: true }) };
}

/** Turns the parts of one scenario file, already of the right shape, into the model. Faults become the file's problems. */
export class ScenarioReader {
  /** The SHA-256 of each file that was named. */
  readonly hashes: JsonObject = {};
  readonly #file: JsonFile;
  readonly #aids: ReadingAids;

  constructor(file: JsonFile, aids: ReadingAids) {
    this.#file = file;
    this.#aids = aids;
  }

  #resolve(value: Json, path: Path): Json {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item, i) => this.#resolve(item, [...path, i]));
    const kind = referenceKind(value);
    if (!kind) {
      if (Object.values(value).every((member) => typeof member !== "object")) return value;
      return Object.fromEntries(
        Object.entries(value).map(([key, member]) => [key, this.#resolve(member, [...path, key])]),
      );
    }
    const target = value[kind];
    try {
      if (typeof target !== "string" || Object.keys(value).length > 1)
        throw new Error(`write it as {"${kind}": "file"}, with no other field`);
      return this.#aids.inputs.resolve(kind, target, this.hashes);
    } catch (error) {
      this.#file.problem([...path, kind], `cannot use ${JSON.stringify(target)}: ${reasonOf(error)}.`);
      return value;
    }
  }

  #check(check: SchemaCheck | undefined, value: Json, path: Path, subject: string): void {
    for (const violation of check?.(value, subject) ?? []) {
      this.#file.problem([...path, ...violation.path], `${subject}: ${violation.message}`);
    }
  }

  #refusal({ expectFail, reason }: JsonObject, path: Path): Refusal | undefined {
    if (expectFail === false && reason !== undefined) {
      this.#file.problem(
        [...path, "reason"],
        'a "reason" demands a refusal, but "expectFail" is false. Remove one of them.',
      );
    }
    if (typeof reason === "string") return { reason };
    return expectFail ? {} : undefined;
  }

  start(written: JsonObject): Start {
    const { newGame, fixture, expectFail: _expectFail, reason: _reason, ...options } = written;
    const refusal = this.#refusal(written, ["start"]);
    if (typeof fixture !== "string") {
      const path = ["start", "newGame"];
      const resolved = this.#resolve(newGame ?? {}, path);
      if (!isObject(resolved)) this.#file.problem(path, '"newGame" must be an object.');
      else this.#check(this.#aids.schema?.newGame, resolved, path, "newGame");
      return { options: resolved as JsonObject, refusal };
    }
    this.#check(this.#aids.schema?.load, options, ["start"], "the fixture's options");
    try {
      return { fixture: this.#aids.inputs.fixture(fixture, this.hashes), options, refusal };
    } catch (error) {
      this.#file.problem(["start", "fixture"], `cannot use the fixture "${fixture}": ${reasonOf(error)}.`);
      return { options, refusal };
    }
  }

  #checkOp(op: string, args: JsonObject, path: Path, opPath: Path): void {
    const ops = this.#aids.schema?.ops;
    if (ops && !ops.has(op)) {
      const names = [...ops.keys()];
      const hint = didYouMean(op, [...names, ...HARNESS_OPS]) || ` The schema's ops are ${listSome(names, 20)}.`;
      this.#file.problem([...opPath, "op"], `unknown op "${op}".${hint}`);
    }
    this.#check(ops?.get(op), args, path, op);
  }

  #tick(written: JsonObject, path: Path): TickCommand {
    const { dt, times = 1, checkpointEvery } = written as unknown as Omit<TickCommand, "times"> & { times?: number };
    const input = written.input === undefined ? undefined : this.#resolve(written.input, [...path, "input"]);
    if (input !== undefined) this.#check(this.#aids.schema?.input, input, [...path, "input"], "input");
    const refusal = this.#refusal(written, path);
    if (refusal && checkpointEvery)
      this.#file.problem(path, 'a refused tick runs no steps. Remove its "checkpointEvery".');
    return { kind: "tick", dt, times, checkpointEvery, input, refusal };
  }

  #expect(written: JsonObject, path: Path): ExpectCommand {
    const command = { kind: "expect", path: written.path as string } as const;
    if (written.schema === undefined)
      return {
        ...command,
        tolerance: written.tolerance as ExpectCommand["tolerance"],
        equals: this.#resolve(written.equals ?? null, [...path, "equals"]),
      };
    const at = [...path, "schema"];
    const refuse = (why: string): void => this.#file.problem(at, `"schema" is not a valid JSON Schema: ${why}.`);
    try {
      // An unknown keyword is refused here, since a misspelt one would assert nothing.
      const check = this.#aids.compiler?.compile(this.#resolve(written.schema, at), () => this.#file.place(at), refuse);
      const violation = (value: Json): string | undefined => {
        const [first] = check?.(value, "it") ?? [];
        return first && `${first.message}${first.path.length > 1 ? ` (at ${toPointer(first.path)})` : ""}`;
      };
      return { ...command, violation };
    } catch (error) {
      refuse(reasonOf(error));
      return command;
    }
  }

  command(turnOrCommand: Json, path: Path): Command {
    const written = expandTurn(turnOrCommand);
    const { op, expectFail: _expectFail, reason: _reason, $comment: _comment, ...fields } = written;
    if (op === "tick") return this.#tick(written, path);
    if (op === "checkpoint") return { kind: "checkpoint", label: written.label as string };
    if (op === "reload") return { kind: "reload" };
    if (op === "expect") return this.#expect(written, path);
    const refusal = this.#refusal(written, path);
    if (op === "$send") {
      const sent = { args: {}, ...(fields.command as { op: string }) };
      this.#checkOp(sent.op, sent.args, [...path, "command", "args"], [...path, "command"]);
      return { kind: "engine", ...sent, refusal };
    }
    const args = this.#resolve(fields, path) as JsonObject;
    this.#checkOp(op as string, args, path, path);
    return { kind: "engine", op: op as string, args, refusal };
  }
}
