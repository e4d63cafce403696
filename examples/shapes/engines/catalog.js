import { Refusal } from "engine-harness/kit";

/** @typedef {{ gravity: number, thrust: number, tank: number }} Catalog */

/**
 * The lander's fixed data for a world.
 * @param {unknown} world
 * @returns {Catalog}
 */
export function catalog(world) {
  if (world === "moon") return { gravity: 1.62, thrust: 4, tank: 20 };
  if (world === "mars") return { gravity: 3.71, thrust: 9, tank: 30 };
  throw new Refusal("no such world");
}
