import { hash } from "node:crypto";
import { canonicalJson } from "./canonical-json.js";
import { DIGEST_LENGTH } from "./digest.js";
import type { Json } from "./json.js";

// node:crypto hashes ten times as fast as the portable code in digest.ts. A test holds the two equal.

export function sha256(data: string | Uint8Array): string {
  return hash("sha256", data);
}

export function digestOfText(canonical: string | Uint8Array): string {
  return sha256(canonical).slice(0, DIGEST_LENGTH);
}

export function digestOf(value: Json): string {
  return digestOfText(canonicalJson(value));
}
