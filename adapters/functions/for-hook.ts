// What adapters/hooks/node/calls.mjs shares with the adapter.
export { memberNames, writeValue } from "../kits/typescript/functions/functions.js";
export { fileOf } from "./find-module.js";
