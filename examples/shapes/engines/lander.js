// A game: a craft falls, and burns fuel to slow down.
import { Refusal, serve } from "engine-harness/kit";
import { catalog } from "./catalog.js";

/** @type {{ world: unknown, height: number, speed: number, fuel: number }} */
let state;

/**
 * @param {Uint8Array} data
 * @returns {Record<string, unknown>}
 */
function readSave(data) {
  try {
    return { ...JSON.parse(new TextDecoder().decode(data)) };
  } catch {
    throw new Refusal("not a save");
  }
}

await serve({
  name: "lander",
  version: "1.0.0",
  newGame({ world = "moon" }) {
    state = { world, height: 100, speed: 0, fuel: catalog(world).tank };
  },
  command(op) {
    if (op !== "refuel") throw new Error(`unknown op: ${op}`);
    if (state.height > 0) throw new Refusal("still in flight");
    state.fuel = catalog(state.world).tank;
  },
  tick(dt, input) {
    const { gravity, thrust } = catalog(state.world);
    const burn = input === "burn" ? Math.min(dt, state.fuel) : 0;
    state.fuel -= burn;
    state.speed += thrust * burn - gravity * dt;
    state.height = Math.max(0, state.height + state.speed * dt);
    if (state.height === 0) state.speed = 0;
  },
  checkpoint: () => ({ views: { state } }),
  save: () => JSON.stringify(state),
  load(data) {
    const { world, height, speed, fuel } = readSave(data);
    if (typeof height !== "number" || typeof speed !== "number" || typeof fuel !== "number") {
      throw new Refusal("a number is missing");
    }
    state = { world, height, speed, fuel: Math.min(fuel, catalog(world).tank) };
  },
});
