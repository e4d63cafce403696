import { setTimeout as sleep } from "node:timers/promises";
import type { CheckId } from "../check/laws/requirements.js";
import type { Breach } from "../check/laws/try-law.js";
import type { Json, JsonObject } from "../json/json.js";
import type { RequestStep } from "../model/step.js";
import { clip } from "../model/words.js";
import { UnparsedResult } from "../rpc/connection.js";
import type { EngineClient } from "../rpc/engine-client.js";
import { EngineFault } from "../rpc/engine-fault.js";
import type { OpenTransport, Transport } from "../transport/transport.js";
import { requestText } from "./checklist.js";

/** Thrown to end a wire check. */
export class WireBreach extends Error {
  readonly breach: Breach;

  constructor(message: string, sent: string) {
    super(message);
    this.breach = { message, sent };
  }
}

/** A process to try things on, with a game already started. */
export class Wire {
  readonly client: EngineClient;
  readonly #start: RequestStep;
  #sent = "";

  constructor(client: EngineClient, start: RequestStep) {
    this.client = client;
    this.#start = start;
  }

  fail(cameBack: string): never {
    throw new WireBreach(`the engine ${cameBack}`, this.#sent);
  }

  /** A result or a JSON-RPC error. Any other fault fails the check. */
  async ask(method: string, params: JsonObject, sent = requestText(method, params)): Promise<Json | EngineFault> {
    this.#sent = sent;
    const reply = await this.client.connection.request(method, params, (result) => result);
    return reply instanceof EngineFault && reply.code === undefined ? this.fail(reply.message) : reply;
  }

  /** Starts a game and looks at it, which only an engine in working order can do. */
  async newGame(): Promise<void> {
    const before = this.#sent && `${this.#sent}, and then `;
    for (const [method, params] of [
      [this.#start.method, this.#start.params],
      ["checkpoint", {}],
    ] as const) {
      const reply = await this.ask(method, params, before + requestText(method, params));
      const result = reply instanceof UnparsedResult ? reply.parse() : reply;
      if (result instanceof EngineFault) this.fail(result.message);
    }
  }
}

const told = (reply: Json | EngineFault): string =>
  reply instanceof EngineFault ? reply.message : `answered with the result ${clip(JSON.stringify(reply), 100)}`;

const NO_SUCH_OP = { op: "noSuchOp-é€😀", args: {} };

/** A check passes by returning nothing. */
type WireCheck = (wire: Wire) => Promise<{ skip: string } | { warn: string } | undefined>;

const echoId: WireCheck = async (wire) => {
  // The harness's own ids count up, and so would those of an engine that ignores them.
  const request = { jsonrpc: "2.0", id: 4711, method: "checkpoint", params: {} };
  const fault = await wire.client.connection.requestAs(request);
  if (fault) throw new WireBreach(`the engine ${fault.message}`, JSON.stringify(request));
  return undefined;
};

const unknownMethod: WireCheck = async (wire) => {
  const reply = await wire.ask("noSuchMethod", {});
  if (!(reply instanceof EngineFault && reply.declined)) wire.fail(told(reply));
  await wire.newGame();
  return undefined;
};

const unknownOp: WireCheck = async (wire) => {
  const reply = await wire.ask("command", NO_SUCH_OP);
  if (!(reply instanceof EngineFault)) wire.fail(told(reply));
  await wire.newGame();
  return undefined;
};

const SPLIT_METHOD = "noSuchMethod-é€😀";

/** Cuts inside a header, a character and the line ending, with time for each piece to be read alone. */
async function writeInPieces(transport: Transport, bytes: Buffer): Promise<void> {
  const cuts = [0, 5, Math.floor(bytes.length / 3), bytes.indexOf("😀") + 2, bytes.length - 1].sort((a, b) => a - b);
  for (const [index, cut] of cuts.entries()) {
    transport.write(bytes.subarray(cut, cuts[index + 1]));
    await sleep(25);
  }
}

/** The same transport, over which the request of `split-request` goes in pieces. */
export function inPieces(open: OpenTransport): OpenTransport {
  return (spec, listener) => {
    const transport = open(spec, listener);
    return {
      ...transport,
      write: (data) =>
        data.includes(SPLIT_METHOD) ? writeInPieces(transport, Buffer.from(data)) : transport.write(data),
    };
  };
}

const splitRequest: WireCheck = async (wire) => {
  const reply = await wire.ask(
    SPLIT_METHOD,
    {},
    "a request in five writes, one of which ends inside a UTF-8 character",
  );
  if (reply instanceof EngineFault && (reply.code === -32700 || reply.message.includes("\ufffd")))
    wire.fail(told(reply));
  await wire.newGame();
  return undefined;
};

const largeRequest: WireCheck = async (wire) => {
  const reply = await wire.ask("noSuchMethod", { padding: "abcdefghé".repeat(512 * 1024) }, "a request of 5 MB");
  if (reply instanceof EngineFault && reply.code === -32700) wire.fail(told(reply));
  await wire.newGame();
  return undefined;
};

const GARBAGE = [
  Buffer.from("this is not a save"),
  Buffer.from(Array.from({ length: 256 }, (_, i) => (i * 167 + 255) % 256)),
  Buffer.alloc(0),
];

const badSave: WireCheck = async (wire) => {
  let accepted = false;
  for (const garbage of GARBAGE) {
    const reply = await wire.ask("load", { data: garbage.toString("base64"), name: "garbage", options: {} });
    if (reply instanceof EngineFault && reply.declined) return { skip: "it declines load" };
    accepted ||=
      garbage.length > 0 && !(reply instanceof EngineFault) && (reply as { ok?: boolean } | null)?.ok !== false;
    await wire.newGame();
  }
  return accepted ? { warn: "it accepted garbage as a save" } : undefined;
};

const exitOnClose: WireCheck = async ({ client }) => {
  if (await client.connection.close()) return undefined;
  throw new WireBreach("the engine was still running 2 seconds later, and was killed", "the end of its input");
};

/** The checks that bypass the player. */
export const WIRE_CHECKS: [CheckId, WireCheck][] = [
  ["echo-id", echoId],
  ["unknown-method", unknownMethod],
  ["unknown-op", unknownOp],
  ["split-request", splitRequest],
  ["large-request", largeRequest],
  ["bad-save", badSave],
  ["exit-on-close", exitOnClose],
];
