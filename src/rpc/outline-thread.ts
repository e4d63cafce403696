import { parentPort } from "node:worker_threads";
import { outlineOf } from "./outline.js";

parentPort?.on("message", ({ bytes, framed }: { bytes: Uint8Array; framed: boolean }) => {
  parentPort?.postMessage(outlineOf(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), framed));
});
