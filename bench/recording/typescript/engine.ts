// A game loop for bench/recording.js. Given FRAMES [LOG], it prints each frame's milliseconds.
import { type Engine, record } from "../../../adapters/kits/typescript/kit.js";

const units = Array.from({ length: 360 }, (_, id) => ({ id, x: id / 7, y: id / 13, hp: 100 }));
const crowd = {
  name: "crowd",
  version: "1",
  newGame(_options: object) {},
  command(_op: string, _args: object) {},
  tick(_dt: number, _input: unknown) {},
  checkpoint: () => ({ views: { units } }),
} satisfies Engine;

const [frames, log] = process.argv.slice(2);
const recorder = log ? record(crowd, log) : undefined;
const game = recorder ?? crowd;
const times = new Float64Array(Number(frames));
game.newGame({});
for (let frame = 0; frame < times.length; frame++) {
  const began = performance.now();
  if (frame % 60 === 30) game.command("jump", { height: 2 });
  game.tick(1 / 60, { aim: frame / 7, fire: true });
  times[frame] = performance.now() - began;
}
recorder?.close();
console.log(times.join("\n"));
