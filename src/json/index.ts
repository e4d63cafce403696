export { canonicalJson } from "./canonical-json.js";
export { digest } from "./digest.js";
export type { Json } from "./json.js";
export { parseJson } from "./parse-json.js";
