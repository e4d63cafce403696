import { applyRules, lessGrowth, type MatchedPatterns, without } from "../compare/apply-rules.js";
import { addToBlank, type Blank } from "../compare/blank.js";
import { DifferenceList } from "../compare/difference-list.js";
import { canonicalJson } from "../json/canonical-json.js";
import { equalJson, type Json } from "../json/json.js";
import { digestOfText } from "../json/node-digest.js";
import { fromPointer, valueAt } from "../json/pointer.js";
import { type ChannelRules, ruleOf } from "../model/channel-rules.js";
import type { EngineSpec } from "../model/engine-spec.js";
import type { Checkpoint, Failure, Observation, Views } from "../model/observation.js";
import type { ExpectCommand } from "../model/scenario.js";
import type { LookStep, Place } from "../model/step.js";
import { clip } from "../model/words.js";
import type { CheckpointResult } from "../rpc/engine-client.js";
import { UNREAD } from "../rpc/reply-reader.js";
import { withUnread } from "./with-unread.js";

/** The suite's channel rules, and what they have met so far in a run. */
export interface Viewing {
  rules: ChannelRules;
  seenChannels: Set<string>;
  matched: MatchedPatterns;
  blank: Blank;
}

/** Turns one scenario's `checkpoint` replies into observations, keeping what unrecorded looks drain from the streams. */
export class Viewer {
  readonly #viewing: Viewing;
  readonly #only: readonly string[] | undefined;
  readonly #drained = new Map<string, Json[] | string>();
  readonly #caveats = new Set<string>();
  #beforeReload: Views = new Map();

  constructor(viewing: Viewing, { channels, streams = [] }: EngineSpec) {
    const own = streams.map((channel) => [channel, { ...ruleOf(viewing.rules, channel), stream: true }] as const);
    this.#viewing = { ...viewing, rules: new Map([...viewing.rules, ...own]) };
    this.#only = channels;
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

  #hashed(channel: string, view: Json): Json {
    const rule = this.#viewing.rules.get(channel);
    return rule ? applyRules(view, rule, this.#viewing.matched) : view;
  }

  #checkpoint(label: string, at: Place, raw: Views, probe: boolean): Checkpoint {
    for (const [channel, drained] of this.#drained) raw.set(channel, probe ? drained.slice() : drained);
    const [views, texts, digests] = [new Map(), new Map(), new Map()];
    const textChannels: string[] = [];
    for (const [channel, view] of raw) {
      if (typeof view === "string") textChannels.push(channel);
      const hashed = this.#hashed(channel, view);
      const text = canonicalJson(hashed);
      views.set(channel, hashed);
      texts.set(channel, text);
      digests.set(channel, digestOfText(text));
    }
    const caveats = [...this.#caveats];
    if (!probe) {
      if (!this.#only) addToBlank(this.#viewing.blank, this.#viewing.rules, digests);
      this.#drained.clear();
      this.#caveats.clear();
    }
    return { kind: "checkpoint", label, at, probe, raw, views, texts, digests, textChannels, caveats };
  }

  #expect({ path, equals, violation }: ExpectCommand, at: Place, views: Views): Observation[] {
    const steps = fromPointer(path);
    const [channel = "", ...below] = steps;
    const observed = { kind: "expect", at, path, checked: this.#only?.includes(channel) ?? true } as const;
    if (!observed.checked) return [observed];
    const actual = valueAt(this.#drained.get(channel) ?? views.get(channel), below);
    const failure = { kind: "failure", finding: "expect", at, fatal: false, channel } as const;
    if (actual === undefined) return [observed, { ...failure, message: `the views have nothing at ${path}` }];
    if (violation) {
      const broken = violation(actual);
      const message = `${path} does not fit the schema: ${broken} It is ${clip(canonicalJson(actual), 200)}`;
      return broken ? [observed, { ...failure, message }] : [observed];
    }
    if (equalJson(equals, actual)) return [observed];
    const message = `${path} is not what the scenario expects`;
    return [observed, { ...failure, message, ...DifferenceList.between(equals, actual).report(steps) }];
  }

  #reloadFailures(at: Place, after: Views): Failure[] {
    return [...new Set([...this.#beforeReload.keys(), ...after.keys()])].sort().flatMap((channel) => {
      const { reload, grows } = ruleOf(this.#viewing.rules, channel);
      if (!reload) return [];
      const [expected, loaded] = [this.#beforeReload, after].map((views) => {
        const view = views.get(channel);
        return view === undefined ? view : without(this.#hashed(channel, view), reload, this.#viewing.matched);
      });
      const actual =
        expected && loaded && grows.length > 0 ? lessGrowth(expected, loaded, grows, this.#viewing.matched) : loaded;
      if (equalJson(expected, actual)) return [];
      const message = `${channel} did not come back the same after save and load. If a load is meant to change it, give the channel a "reload" rule`;
      const fields = DifferenceList.between(expected, actual).report([channel]);
      return { kind: "failure", finding: "reload", at, fatal: false, channel, message, ...fields };
    });
  }

  /** Whether a channel's view is hashed just as it comes. */
  #isPlain(channel: string): boolean {
    const { stream, words, ignore, presence, tolerance } = ruleOf(this.#viewing.rules, channel);
    return !stream && !words && ignore.length + presence.length + tolerance.length === 0;
  }

  look(step: LookStep, result: CheckpointResult): Observation[] {
    const { at } = step;
    const { caveats, [UNREAD]: unread } = result;
    const digestsDo = unread && "label" in step && [...unread.digests.keys()].every((name) => this.#isPlain(name));
    const given = unread && !digestsDo ? unread.read() : result.views;
    const views: Views = new Map();
    for (const channel of Object.keys(given)) {
      const view = given[channel] as Json;
      this.#viewing.seenChannels.add(channel);
      if (this.#only && !this.#only.includes(channel)) continue;
      if (!ruleOf(this.#viewing.rules, channel).stream) views.set(channel, view);
      else if (!this.#join(channel, view)) {
        const message = `the stream "${channel}" must always be an array, or always a string, but it is ${clip(canonicalJson(view), 60)}. If it is no stream, set "stream": false for it in harness.json`;
        return [{ kind: "failure", finding: "protocol", at, fatal: true, channel, message, breaks: "stream-drain" }];
      }
    }
    for (const caveat of caveats ?? []) this.#caveats.add(caveat);
    if ("label" in step) {
      const checkpoint = this.#checkpoint(step.label, at, views, step.purpose === "probe");
      return [digestsDo ? withUnread(checkpoint, unread) : checkpoint];
    }
    if (step.purpose === "expect") return this.#expect(step.expect, at, views);
    if (step.purpose === "before-reload") this.#beforeReload = views;
    return step.purpose === "after-reload" ? this.#reloadFailures(at, views) : [];
  }
}
