const SPACE = "[ \\t\\r\\n]*";
const VERSION = `"jsonrpc"${SPACE}:${SPACE}"2\\.0"`;
const ID = `"id"${SPACE}:${SPACE}(?:0|[1-9]\\d*)`;
const NO_ERROR = `"error"${SPACE}:${SPACE}null`;
const MEMBER = `${SPACE}(?:${VERSION}|${ID}|${NO_ERROR})${SPACE}`;
const HEAD = new RegExp(`^\\{(?:${MEMBER},)*${SPACE}"result"${SPACE}:${SPACE}(?=\\{)`);
const TAIL = new RegExp(`(?<=\\})${SPACE}(?:,${MEMBER})*\\}${SPACE}$`);
/** The members around a result take less than this at either end. */
const END_LENGTH = 96;

const occurrences = (text: string, key: string): number => text.split(key).length - 1;

/**
 * The bytes of the result in a reply to the request `id`, found by reading only the reply's two ends. If these bytes
 * are a JSON object, then the whole is a sound reply. Gives nothing for a reply of any less usual shape.
 */
export function findResult(reply: Buffer, id: number): Buffer | undefined {
  const head = HEAD.exec(reply.toString("latin1", 0, END_LENGTH))?.[0];
  const tail = head && TAIL.exec(reply.toString("latin1", Math.max(head.length, reply.length - END_LENGTH)))?.[0];
  if (!head || !tail) return undefined;
  const members = head + tail;
  const isSound = ['"jsonrpc"', '"id"', '"error"'].every((key) => occurrences(members, key) <= 1);
  const idSent = /"id"\s*:\s*(\d+)/.exec(members)?.[1];
  return isSound && Number(idSent) === id ? reply.subarray(head.length, reply.length - tail.length) : undefined;
}
