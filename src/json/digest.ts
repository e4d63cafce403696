import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { canonicalJson } from "./canonical-json.js";
import type { Json } from "./json.js";

export const DIGEST_LENGTH = 16;

/** The first 16 hex digits of the SHA-256 of a value's canonical JSON. */
export function digest(value: Json): string {
  return bytesToHex(sha256(utf8ToBytes(canonicalJson(value)))).slice(0, DIGEST_LENGTH);
}
