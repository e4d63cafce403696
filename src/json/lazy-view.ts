import { digestOfText } from "./node-digest.js";

/**
 * The views of one reply, as the bytes that the engine sent. Hashing bytes costs a thirtieth of parsing them, so a
 * reply whose bytes have been seen before is never parsed unless something asks for its value.
 */
export class LazyView<T> {
  #bytes: Buffer | undefined;
  #digest: string | undefined;
  #parse: (() => T) | undefined;
  #value: T | undefined;
  readonly length: number;

  /** `bytes` is nothing where they could not be told from the rest of the reply without parsing it. */
  constructor(bytes: Buffer | undefined, length: number, parse: () => T) {
    this.#bytes = bytes;
    this.length = length;
    this.#parse = parse;
  }

  /** They are let go once the value has been parsed. */
  get bytes(): Buffer | undefined {
    return this.#bytes;
  }

  /** The digest of the bytes, which is not that of the value's canonical JSON. Ask for it before the value. */
  get digest(): string | undefined {
    this.#digest ??= this.#bytes && digestOfText(this.#bytes);
    return this.#digest;
  }

  get value(): T {
    if (this.#parse) this.#value = this.#parse();
    this.#parse = this.#bytes = undefined;
    return this.#value as T;
  }
}
