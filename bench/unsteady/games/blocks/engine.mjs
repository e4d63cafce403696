// tetris-engine, which draws its shapes from Math.random.
import { createRequire } from "node:module";
import { pinGlobals, Refusal, serve } from "./kit.mjs";

const pins = pinGlobals();
const require = createRequire(import.meta.url);
const { Engine } = require("./game/dist/index.js");
const { Shape } = require("./game/dist/shape.js");

const MOVES = ["moveLeft", "moveRight", "rotate", "rotateBack"];
const create = () => new Engine(10, 20, () => {});
const revive = (shape) => shape && Object.assign(Object.create(Shape.prototype), shape);
let game;

await serve({
  name: "blocks",
  version: "1",
  newGame({ seed }) {
    pins.reset(seed);
    game = create();
    game.start();
  },
  command(op) {
    if (!MOVES.includes(op)) throw new Error(`unknown op: ${op}`);
    if (game._gameStatus !== 1) throw new Refusal("the game is over");
    game[op]();
  },
  tick() {
    game.moveDown();
  },
  checkpoint() {
    const { body, gameStatus, shapeName, statistic } = game.state;
    const rows = body.map((row) => row.map(({ val }) => val).join(""));
    return { views: { state: { rows, gameStatus, shapeName, statistic } } };
  },
  save() {
    const { _heap, _statistic, _gameStatus, _shape, _nextShape } = game;
    return JSON.stringify({ pinned: pins.state, _heap, _statistic, _gameStatus, _shape, _nextShape });
  },
  load(data) {
    const { pinned, _shape, _nextShape, ...rest } = JSON.parse(Buffer.from(data));
    if (!pinned) throw new Refusal("not a save");
    game = create();
    Object.assign(game, rest, { _shape: revive(_shape), _nextShape: revive(_nextShape) });
    pins.state = pinned;
  },
});
