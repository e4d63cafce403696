import { setTimeout as sleep } from "node:timers/promises";
import type { Step } from "../model/step.js";
import type { EngineClient, LazyCheckpoint, Reply } from "../rpc/engine-client.js";

/** The most requests that wait at once, and the most bytes of views that they may bring. */
const WINDOW = 512;
const VIEW_BYTES_AHEAD = 2 * 1024 * 1024;
/** With fewer, an engine would sit idle while a large view is hashed. */
const MIN_LOOKS_AHEAD = 3;
/** Views as large as this are worth less time than memory, so not even that many are asked for. */
const MAX_BYTES_AHEAD = 48 * 1024 * 1024;
/** Replies to abandoned requests are waited for this long; after that a new process is cheaper. */
const ABANDON_MS = 100;

export interface Sent {
  step: Step;
  reply: Reply<unknown>;
}

/** Sends a plan's steps to one process: one at a time, or ahead within a window where the engine allows it. */
export class Pipeline {
  readonly client: EngineClient;
  readonly #sent: Sent[] = [];
  readonly #window: number;
  #looks = 0;
  /** Views may be small at the start and large from then on, so the window opens by one with each reply. */
  #looksAllowed = MIN_LOOKS_AHEAD;

  readonly #onView: (view: LazyCheckpoint) => void;

  /** `onView` is told of each checkpoint's reply as it arrives. */
  constructor(client: EngineClient, onView: (view: LazyCheckpoint) => void, oneAtATime = false) {
    this.#onView = onView;
    this.client = client;
    this.#window = client.info?.pipelining && !oneAtATime ? WINDOW : 1;
    client.used = true;
  }

  /** A `restore` needs the reply to its `save`. */
  hasRoomFor({ kind }: Step): boolean {
    if (this.#sent.length === 0) return true;
    if (this.#sent.length >= this.#window || kind === "restore") return false;
    if (kind === "request") return true;
    const bytesAhead = this.#looks * this.client.connection.largestReply;
    if (this.#looks < MIN_LOOKS_AHEAD) return bytesAhead < MAX_BYTES_AHEAD;
    return this.#looks < this.#looksAllowed && bytesAhead < VIEW_BYTES_AHEAD;
  }

  #request(step: Step, saved: string): Reply<unknown> {
    if (step.kind === "request") return this.client.act(step.method, step.params);
    this.#looks++;
    if (step.kind === "restore") return this.client.act("load", { data: saved, name: "", options: {} });
    if (step.kind === "look") {
      if (step.purpose !== "checkpoint") return this.client.checkpoint();
      return this.client.checkpoint(this.#onView, step.label === "final");
    }
    if (step.kind === "notes") return this.client.notes(step.on);
    if (step.kind === "noise") return this.client.noise(step.size);
    return step.kind === "save" ? this.client.save() : this.client.screenshot();
  }

  send(step: Step, saved: string): void {
    this.#sent.push({ step, reply: this.#request(step, saved) });
  }

  takeOldest(): Sent | undefined {
    const sent = this.#sent.shift();
    if (sent && sent.step.kind !== "request") {
      this.#looks--;
      this.#looksAllowed++;
    }
    return sent;
  }

  /** Leaves the process fit for the next scenario, or ends it. */
  async abandon(): Promise<void> {
    const last = this.#sent.at(-1)?.reply;
    const caughtUp = !last || (await Promise.race([last.then(() => true), sleep(ABANDON_MS, false, { ref: false })]));
    if (!caughtUp) await this.client.connection.kill();
  }
}
