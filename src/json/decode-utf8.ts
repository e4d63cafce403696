import { faultAt } from "./find-fault.js";

const strict = new TextDecoder("utf-8", { fatal: true });

/** Text less its BOM. Invalid UTF-8 is a `JsonError`, since a replacement character would make two values one. */
export function decodeUtf8(bytes: Uint8Array): string {
  try {
    return strict.decode(bytes);
  } catch {
    const lossy = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
    const firstBadByte = new TextEncoder().encode(lossy).findIndex((byte, i) => byte !== bytes[i]);
    const before = new TextDecoder().decode(bytes.subarray(0, firstBadByte));
    // Brackets are counted, not matched: a text that may nest too deeply to walk goes without its path.
    const walkable = before.split(/[[{]/).length - before.split(/[\]}]/).length < 1000;
    throw faultAt(walkable ? `${before}"` : "", before.length, "invalid UTF-8", "encode the text as UTF-8");
  }
}
