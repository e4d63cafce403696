import type { Readable } from "node:stream";

/** Hands over each piece of a stream's text that `end` closes. */
export function onPieces(stream: Readable, end: string, take: (piece: string) => void): void {
  let unfinished = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const pieces = chunk.split(end);
    pieces[0] = unfinished + pieces[0];
    unfinished = pieces.pop() ?? "";
    for (const piece of pieces) take(piece);
  });
}
