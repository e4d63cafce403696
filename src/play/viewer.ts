import { applyRules, digestSaysAll } from "../compare/apply-rules.js";
import { addToBlank } from "../compare/blank.js";
import { canonicalJson } from "../json/canonical-json.js";
import type { Json } from "../json/json.js";
import { digestOfText } from "../json/node-digest.js";
import { fromPointer } from "../json/pointer.js";
import { OUTCOMES, ruleOf } from "../model/channel-rules.js";
import type { EngineSpec } from "../model/engine-spec.js";
import type { Checkpoint, Digests, Observation, Outcome, Values, Views } from "../model/observation.js";
import type { LookStep, RequestStep } from "../model/step.js";
import { clip } from "../model/words.js";
import type { LazyCheckpoint } from "../rpc/engine-client.js";
import { EngineFault } from "../rpc/engine-fault.js";
import { expectFailure, reloadFailures } from "./assertions.js";
import { digestsFromThread, isWorthAThread } from "./digest-threads.js";
import type { KnownDigests, KnownReplies } from "./known-replies.js";
import type { Viewing } from "./viewing.js";

export interface ViewOptions {
  viewing: Viewing;
  knownReplies?: KnownReplies;
  /** Keep what a lock stores: each view's canonical text, and the digest of each reply's bytes. */
  pinning?: boolean;
}

type RecordedLook = Extract<LookStep, { label: string }>;

const NONE: string[] = [];

/** Turns one scenario's `checkpoint` replies into observations, keeping what unrecorded looks drain from the streams. */
export class Viewer {
  readonly #viewing: Viewing;
  readonly #options: ViewOptions;
  readonly #only: readonly string[] | undefined;
  readonly #drained = new Map<string, Json[] | string>();
  readonly #caveats = new Set<string>();
  readonly #inThreads = new Map<LazyCheckpoint, KnownDigests>();
  #beforeReload: Views = new Map();
  #locksOutcomes = false;

  constructor(options: ViewOptions, { channels, streams = [] }: Pick<EngineSpec, "channels" | "streams">) {
    const { viewing } = options;
    const own = streams.map((channel) => [channel, { ...ruleOf(viewing.rules, channel), stream: true }] as const);
    this.#viewing = { ...viewing, rules: new Map([...viewing.rules, ...own]) };
    this.#options = options;
    this.#only = channels;
  }

  /** Has another thread start on a large reply, while earlier ones are still being looked at. */
  onArrival(view: LazyCheckpoint): void {
    const { knownReplies, pinning } = this.#options;
    if (!isWorthAThread(view) || !view.bytes || pinning || knownReplies?.get(view)) return;
    const digests = digestsFromThread(view.bytes, this.#viewing);
    // If the play ends first, nobody will wait for it.
    digests.catch(() => {});
    knownReplies?.learn(view, digests);
    this.#inThreads.set(view, digests);
  }

  /** Takes the outcome of a step that is `locked`. */
  lockOutcome({ method, params, at }: RequestStep, outcome: Outcome): void {
    this.#viewing.seenChannels.add(OUTCOMES);
    this.#locksOutcomes = this.#takesPart(OUTCOMES);
    if (method !== "command" || !this.#locksOutcomes) return;
    const { ok, value } = outcome;
    const item = { op: params.op as string, tick: at.tick, ok, ...(!outcome.ok && { reason: outcome.reason }) };
    this.#join(OUTCOMES, [value === undefined ? item : { ...item, value }]);
  }

  /** The digests that are known of a reply without parsing it here. */
  knownDigests(view: LazyCheckpoint): KnownDigests | undefined {
    const inThread = this.#inThreads.get(view);
    if (inThread) this.#inThreads.delete(view);
    return inThread ?? this.#options.knownReplies?.get(view);
  }

  /** Whether nothing from an earlier look must go into this one, so that the reply alone decides its channels' digests. */
  #standsAlone(): boolean {
    for (const [channel, drained] of this.#drained)
      if ((drained.length > 0 || typeof drained === "string") && !this.#isOwn(channel)) return false;
    return this.#caveats.size === 0;
  }

  /** Whether a channel is made here, and comes from no reply. */
  #isOwn(channel: string): boolean {
    return this.#locksOutcomes && channel === OUTCOMES;
  }

  /** Adds to what a stream has drained. Says whether the view is of a type that can be joined to it. */
  #join(channel: string, view: Json): boolean {
    const earlier = this.#drained.get(channel);
    if (typeof view === "string" && !Array.isArray(earlier)) this.#drained.set(channel, (earlier ?? "") + view);
    else if (!Array.isArray(view) || typeof earlier === "string") return false;
    else if (earlier) for (const item of view) earlier.push(item);
    else this.#drained.set(channel, view);
    return true;
  }

  #hashed(raw: Views): Views {
    const { rules, matched } = this.#viewing;
    if (rules.size === 0) return raw;
    return new Map(
      Array.from(raw, ([channel, view]) => [
        channel,
        rules.has(channel) ? applyRules(view, ruleOf(rules, channel), matched) : view,
      ]),
    );
  }

  #takesPart(channel: string): boolean {
    return this.#only?.includes(channel) ?? true;
  }

  #noteRecorded(digests: Digests): void {
    if (!this.#only) addToBlank(this.#viewing.blank, this.#viewing.rules, digests);
  }

  #checkpoint({ label, at, purpose, recent }: RecordedLook, raw: Views, bytes: number): Checkpoint {
    const probe = purpose === "probe";
    for (const [channel, drained] of recent ? [] : this.#drained) raw.set(channel, probe ? drained.slice() : drained);
    const values: Values = { raw, views: this.#hashed(raw), texts: this.#options.pinning ? new Map() : undefined };
    const [digests, textChannels] = [new Map<string, string>(), [] as string[]];
    for (const [channel, view] of values.views) {
      const text = canonicalJson(view);
      values.texts?.set(channel, text);
      digests.set(channel, digestOfText(text));
      if (typeof raw.get(channel) === "string") textChannels.push(channel);
    }
    const caveats = [...this.#caveats];
    if (!probe) {
      this.#noteRecorded(digests);
      this.#drained.clear();
      this.#caveats.clear();
    }
    return { kind: "checkpoint", label, at, probe, bytes, digests, textChannels, caveats, values: () => values };
  }

  /** The checkpoint of a reply whose digests are known, if they are all that is needed. `onParse` is told if its values are. */
  lookWithoutParsing(
    step: LookStep,
    view: LazyCheckpoint,
    known: Digests,
    onParse: () => void,
  ): Checkpoint | undefined {
    // What a probe drains must be kept for the next checkpoint.
    if (step.purpose !== "checkpoint" || !this.#standsAlone()) return undefined;
    for (const channel of this.#drained.keys()) if (!known.has(channel) && !this.#isOwn(channel)) return undefined;
    if (this.#locksOutcomes && known.has(OUTCOMES)) return undefined;
    const own: Views | undefined = this.#locksOutcomes
      ? new Map([[OUTCOMES, this.#drained.get(OUTCOMES) ?? []]])
      : undefined;
    if (this.#drained.size > 0) this.#drained.clear();
    for (const channel of known.keys()) this.#viewing.seenChannels.add(channel);
    let digests = this.#only ? new Map([...known].filter(([channel]) => this.#takesPart(channel))) : known;
    if (own)
      digests = new Map(digests).set(OUTCOMES, digestOfText(canonicalJson(this.#hashed(own).get(OUTCOMES) as Json)));
    this.#noteRecorded(digests);
    let parsed: Values | undefined;
    const values = (): Values => {
      if (parsed) return parsed;
      onParse();
      const result = view.value;
      if (result instanceof EngineFault) throw new Error(`A reply that was known to be sound ${result.message}`);
      const raw = new Map([
        ...Object.entries(result.views).filter(([channel]) => this.#takesPart(channel)),
        ...(own ?? []),
      ]);
      parsed = { raw, views: this.#hashed(raw) };
      return parsed;
    };
    return {
      kind: "checkpoint",
      label: step.label,
      at: step.at,
      probe: false,
      bytes: view.length,
      digests,
      textChannels: NONE,
      caveats: NONE,
      values,
    };
  }

  look(step: LookStep, view: LazyCheckpoint): Observation[] | EngineFault {
    const { knownReplies, pinning } = this.#options;
    const replyDigest = knownReplies?.isOfUse || pinning ? view.digest : undefined;
    const result = view.value;
    if (result instanceof EngineFault) return result;
    const { at } = step;
    const views: Views = new Map();
    if (this.#locksOutcomes) this.#join(OUTCOMES, []);
    let decidesAlone = replyDigest !== undefined && !this.#only && step.purpose === "checkpoint" && this.#standsAlone();
    for (const channel of Object.keys(result.views)) {
      const given = result.views[channel] as Json;
      const { stream } = ruleOf(this.#viewing.rules, channel);
      this.#viewing.seenChannels.add(channel);
      decidesAlone &&= digestSaysAll(given, stream, result.caveats);
      if (!this.#takesPart(channel)) continue;
      if (!stream) views.set(channel, given);
      else if ("recent" in step) views.set(channel, Array.isArray(given) ? [...given] : given);
      if (stream && !this.#join(channel, given)) {
        const message = `the stream "${channel}" must always be an array, or always a string, but it is ${clip(canonicalJson(given), 60)}. If it is no stream, set "stream": false for it in harness.json`;
        return [{ kind: "failure", finding: "protocol", at, fatal: true, channel, message, breaks: "stream-drain" }];
      }
    }
    for (const caveat of result.caveats ?? NONE) this.#caveats.add(caveat);
    if ("label" in step) {
      const checkpoint = this.#checkpoint(step, views, view.length);
      if (!decidesAlone) return [checkpoint];
      const ofReply = this.#locksOutcomes
        ? new Map([...checkpoint.digests].filter(([channel]) => channel !== OUTCOMES))
        : checkpoint.digests;
      if (ofReply.size !== Object.keys(result.views).length) return [checkpoint];
      knownReplies?.learn(view, ofReply);
      // A stored digest stands for a whole row of the lock.
      return [pinning && !this.#locksOutcomes ? { ...checkpoint, replyDigest } : checkpoint];
    }
    if (step.purpose === "expect") {
      const [channel = ""] = fromPointer(step.expect.path);
      const observed = { kind: "expect", at, path: step.expect.path, checked: this.#takesPart(channel) } as const;
      const failure =
        observed.checked && expectFailure(step.expect, at, this.#drained.get(channel) ?? views.get(channel));
      return failure ? [observed, failure] : [observed];
    }
    if (step.purpose === "before-reload") this.#beforeReload = views;
    if (step.purpose !== "after-reload") return [];
    return [{ kind: "reloaded", at }, ...reloadFailures(this.#beforeReload, views, at, this.#viewing)];
  }
}
