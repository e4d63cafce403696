const SPACE = "[ \\t\\r\\n]*";
const VERSION = `"jsonrpc"${SPACE}:${SPACE}"2\\.0"`;
const ID = `"id"${SPACE}:${SPACE}(?:0|[1-9]\\d*)`;
const NO_ERROR = `"error"${SPACE}:${SPACE}null`;
const MEMBER = `${SPACE}(?:${VERSION}|${ID}|${NO_ERROR})${SPACE}`;
const HEAD = new RegExp(`^\\{(?:${MEMBER},)*${SPACE}"result"${SPACE}:${SPACE}(?=\\{)`);
const TAIL = new RegExp(`(?<=\\})${SPACE}(?:,${MEMBER})*\\}${SPACE}$`);
/** The members around a result take less than this at either end. */
const END_LENGTH = 96;
const [OPEN_BRACE, CLOSE_BRACE] = [123, 125];

/** What stands around the result in an engine's replies. The id goes between the two parts of one end. */
interface Envelope {
  head: string[];
  tail: string[];
}

function envelopeOf(reply: Buffer): Envelope | undefined {
  const head = HEAD.exec(reply.toString("latin1", 0, END_LENGTH))?.[0];
  const tail = head && TAIL.exec(reply.toString("latin1", Math.max(head.length, reply.length - END_LENGTH)))?.[0];
  if (!head || !tail) return undefined;
  const keys: string[] = (head + tail).match(/"[a-z]+"/g) ?? [];
  const aroundId = (end: string): string[] => end.split(/(?<="id"\s*:\s*)\d+/);
  return keys.includes('"id"') && new Set(keys).size === keys.length
    ? { head: aroundId(head), tail: aroundId(tail) }
    : undefined;
}

function holdsAt(reply: Buffer, offset: number, text: string): boolean {
  for (let i = 0; i < text.length; i++) if (reply[offset + i] !== text.charCodeAt(i)) return false;
  return true;
}

const withId = ([before = "", after]: string[], id: number): string =>
  after === undefined ? before : before + id + after;

/** Finds the result in one engine's replies, by reading only their two ends. */
export class ResultFinder {
  #envelope: Envelope | undefined;

  #within(reply: Buffer, id: number): Buffer | undefined {
    if (!this.#envelope) return undefined;
    const [head, tail] = [withId(this.#envelope.head, id), withId(this.#envelope.tail, id)];
    const end = reply.length - tail.length;
    const fits = end > head.length && reply[head.length] === OPEN_BRACE && reply[end - 1] === CLOSE_BRACE;
    return fits && holdsAt(reply, 0, head) && holdsAt(reply, end, tail) ? reply.subarray(head.length, end) : undefined;
  }

  /**
   * The bytes of the result in a reply to the request `id`. If they are a JSON object, then the whole is a sound reply.
   * Gives nothing for a reply of any less usual shape.
   */
  find(reply: Buffer, id: number): Buffer | undefined {
    const result = this.#within(reply, id);
    if (result) return result;
    this.#envelope = envelopeOf(reply);
    return this.#within(reply, id);
  }
}
