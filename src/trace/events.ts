import { closeSync, openSync, readSync } from "node:fs";
import type { Site } from "../source/instrument.js";
import type { Segment } from "./recorder.js";

const CHUNK = 1 << 20;
const [ENTER, LEAVE, THREAD, MARK, CUT, ZERO, SPACE] = [..."><~#!0 "].map((sign) => sign.charCodeAt(0));

/** A call that has not ended. */
export interface Frame {
  site: Site;
  /** The latest site of its caller. */
  from: Site;
  caller?: Frame;
  depth: number;
}

/** Reads a segment's events one by one, in little memory. The members are those of the latest event. */
export class Events {
  kind: "enter" | "leave" | "value" | "end" = "end";
  site: Site;
  /** As the trace has it, byte for byte. `shownValue` makes it text. */
  value = "";
  isOnOtherThread = false;
  /** The call that the event is in. An `enter` is in its own, and a `leave` in its caller's. */
  frame: Frame | undefined;
  /** Counts the events from 0. */
  time = -1;
  /** Whether the step had more than it was allowed to write. */
  wasCut = false;
  readonly #sites: readonly Site[];
  readonly #segment: Segment;
  #offset: number;
  #text = "";
  #at = 0;

  constructor(segment: Segment, sites: readonly Site[]) {
    this.#segment = segment;
    this.#sites = sites;
    this.#offset = segment.start;
    this.site = sites[0] as Site;
  }

  #readMore(): boolean {
    const buffer = Buffer.allocUnsafe(Math.min(CHUNK, this.#segment.end - this.#offset));
    if (buffer.length === 0) return false;
    const file = openSync(this.#segment.path, "r");
    this.#offset += readSync(file, buffer, 0, buffer.length, this.#offset);
    closeSync(file);
    [this.#text, this.#at] = [this.#text.slice(this.#at) + buffer.toString("latin1"), 0];
    return true;
  }

  next(): boolean {
    for (;;) {
      const end = this.#text.indexOf("\n", this.#at);
      if (end < 0 && this.#readMore()) continue;
      if (end < 0) {
        this.kind = "end";
        return false;
      }
      const [text, first] = [this.#text, this.#text.charCodeAt(this.#at)];
      let at = this.#at + Number(first === ENTER || first === THREAD);
      this.#at = end + 1;
      this.wasCut ||= first === CUT;
      if (first === MARK || first === CUT || (first === LEAVE && !this.frame)) continue;
      this.time++;
      if (first === LEAVE) {
        this.kind = "leave";
        this.site = (this.frame as Frame).site;
        this.frame = this.frame?.caller;
        return true;
      }
      let id = 0;
      for (; at < end && text.charCodeAt(at) !== SPACE; at++) id = id * 10 + text.charCodeAt(at) - (ZERO as number);
      this.site = this.#siteOf(id);
      this.value = text.slice(at + 1, end);
      this.isOnOtherThread = first === THREAD;
      this.kind = first === ENTER ? "enter" : "value";
      if (first === ENTER)
        this.frame = {
          site: this.site,
          from: this.#siteOf(Number(this.value)),
          caller: this.frame,
          depth: this.depth + 1,
        };
      return true;
    }
  }

  #siteOf(id: number): Site {
    return this.#sites[id] ?? (this.#sites[0] as Site);
  }

  get depth(): number {
    return this.frame?.depth ?? 0;
  }

  /** The latest event, to be kept. */
  get moment(): Moment {
    const { site, kind, value, frame, isOnOtherThread } = this;
    return { site, value: kind === "value" ? shownValue(value) : undefined, frame, isOnOtherThread };
  }
}

export interface Moment {
  site: Site;
  value?: string;
  frame?: Frame;
  isOnOtherThread?: boolean;
}

export const shownValue = (value: string): string => Buffer.from(value, "latin1").toString();

/** The sites that were running at a moment, innermost first. */
export function stackOf({ site, frame }: Moment): Site[] {
  const stack = [site];
  for (let call = frame; call; call = call.caller) if (call.from.id !== 0 && call.caller) stack.push(call.from);
  return stack;
}
