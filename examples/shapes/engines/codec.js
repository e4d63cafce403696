// A codec: a row of tiles, each 0 to 255, as pairs of a count and a tile.
import { Refusal } from "engine-harness/kit";
import { serveFunctions } from "./serve-functions.js";

const LONGEST_RUN = 255;

/**
 * @param {number[]} tiles
 * @returns {Buffer}
 */
function encode(tiles) {
  /** @type {[count: number, tile: number][]} */
  const runs = [];
  for (const tile of tiles) {
    if (!Number.isInteger(tile) || tile < 0 || tile > 255) throw new Refusal("a tile must fit in a byte");
    const last = runs.at(-1);
    if (last?.[1] === tile && last[0] < LONGEST_RUN) last[0]++;
    else runs.push([1, tile]);
  }
  return Buffer.from(runs.flat());
}

/**
 * @param {Buffer} bytes
 * @returns {number[]}
 */
function decode(bytes) {
  if (bytes.length % 2 !== 0) throw new Refusal("the file is cut short");
  const tiles = [];
  for (let at = 0; at < bytes.length; at += 2) tiles.push(...Array(bytes.readUInt8(at)).fill(bytes.readUInt8(at + 1)));
  return tiles;
}

await serveFunctions("codec", {
  encode: ({ tiles }) => ({ bytes: encode(tiles).toString("hex") }),
  decode: ({ data }) => ({ tiles: decode(Buffer.from(data, "base64")) }),
  roundTrip: ({ tiles }) => ({ tiles: decode(encode(tiles)) }),
});
