// Matter.js: crates and balls fall into a pit. It times each update with the real clock, and does not use the result.
import { createRequire } from "node:module";
import { deserialize, serialize } from "node:v8";
import { serve } from "./kit.mjs";

const { Bodies, Common, Composite, Engine, Pairs } = createRequire(import.meta.url)("./game/src/module/main.js");
let engine;

function drop(x) {
  const [y, size] = [Common.random(0, 200), Common.random(20, 45)];
  const body = Common.random() < 0.5 ? Bodies.rectangle(x, y, size, size) : Bodies.polygon(x, y, 6, size / 2);
  Composite.add(engine.world, body);
}

await serve({
  name: "crates",
  version: "1",
  newGame({ seed }) {
    Common._nextId = 0;
    Common._seed = seed;
    engine = Engine.create({ enableSleeping: true, pairs: Pairs.create() });
    const wall = (x, y, width, height) => Bodies.rectangle(x, y, width, height, { isStatic: true });
    Composite.add(engine.world, [wall(100, 320, 300, 40), wall(-20, 150, 40, 400), wall(220, 150, 40, 400)]);
    for (let count = 0; count < 7; count++) drop(Common.random(30, 170));
  },
  command(op, { x }) {
    if (op !== "drop") throw new Error(`unknown op: ${op}`);
    drop(x);
  },
  tick(dt) {
    Engine.update(engine, dt);
  },
  checkpoint() {
    const bodies = engine.world.bodies.map(({ position, angle, isSleeping }) => ({ ...position, angle, isSleeping }));
    return { views: { state: { bodies } } };
  },
  save() {
    return serialize([engine, Common._nextId, Common._seed]);
  },
  load(data) {
    [engine, Common._nextId, Common._seed] = deserialize(data);
  },
});
