import type { WireRule } from "../model/observation.js";

const METHOD_NOT_FOUND = -32601;

/** Why a request has no usable result. It is a value, never thrown: with requests sent ahead, many share one fault. */
export class EngineFault {
  readonly kind: "crash" | "timeout" | "protocol";
  readonly message: string;
  /** The code, where the engine answered with a JSON-RPC error and so is still in working order. */
  readonly code: number | undefined;
  readonly breaks: WireRule | undefined;

  constructor(kind: EngineFault["kind"], message: string, { code, breaks }: { code?: number; breaks?: WireRule } = {}) {
    this.kind = kind;
    this.message = message;
    this.code = code;
    this.breaks = breaks;
  }

  static breaking(breaks: WireRule, message: string): EngineFault {
    return new EngineFault("protocol", message, { breaks });
  }

  get declined(): boolean {
    return this.code === METHOD_NOT_FOUND;
  }
}
