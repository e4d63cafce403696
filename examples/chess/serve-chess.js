// The part of the adapter that both libraries share.
import { Refusal, serve } from "engine-harness/kit";

/**
 * @typedef {object} Game
 * @property {(san: string) => boolean} play Gives false for a move that the library rejects.
 * @property {() => string} fen
 * @property {() => string[]} moves The legal moves, in standard algebraic notation.
 * @property {() => { check: boolean, checkmate: boolean, stalemate: boolean, insufficientMaterial: boolean }} status
 */

const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/**
 * @param {string} name The library's package.
 * @param {string} version
 * @param {(fen: string) => Game | undefined} open Gives undefined for a position that the library rejects.
 * @returns {Promise<void>}
 */
export function serveChess(name, version, open) {
  /** @param {string} fen */
  function setUp(fen) {
    const next = open(fen);
    if (!next) throw new Refusal("illegal position");
    return next;
  }

  let game = setUp(START);
  return serve({
    name,
    version,
    newGame({ fen = START }) {
      game = setUp(String(fen));
    },
    command(op, { san }) {
      if (op !== "move") throw new Error(`unknown op: ${op}`);
      if (!game.play(String(san))) throw new Refusal("illegal move");
    },
    // These games have no clock.
    tick() {},
    // The order of legal moves is each library's own business.
    checkpoint: () => ({ views: { position: { fen: game.fen(), ...game.status() }, moves: game.moves().sort() } }),
    save: () => game.fen(),
    load(data) {
      game = setUp(new TextDecoder().decode(data));
    },
  });
}
