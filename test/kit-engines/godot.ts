import { fileURLToPath } from "node:url";
import { has } from "../support/toolchain.js";

/** Godot 3.2 exits 255 after --version, so the shell is asked. */
export const hasGodot3 = () => has("Godot 3 (Debian's godot3-server)", ["sh", "-c", "command -v godot3-server"]);

export const GODOT_RELAY = [process.execPath, fileURLToPath(new URL("gdscript/relay.mjs", import.meta.url))];

const xy = (x: number, y: number) => ({ x, y });
const xyz = (x: number, y: number, z: number) => ({ x, y, z });

/** The `fields` view of the awkward engine in gdscript/. */
export const GODOT_FIELDS = {
  bird: { legs: 2, wings: 3, nothing: null, _private: xy(0.5, 1) },
  resources: [{ gold: 2 }, { gold: 2, resource_name: "sword" }],
  absent: null,
  byId: { 4: [5] },
  path: "a/b",
  controls: "\x01\v",
  flat: [
    { position: xy(Math.fround(0.1), 2), size: xy(3, 4) },
    { x: xy(1, 2), y: xy(3, 4), origin: xy(5, 6) },
  ],
  solid: [
    { position: xyz(1, 2, 3), size: xyz(4, 5, 6) },
    { basis: { x: xyz(1, 0, 0), y: xyz(0, 1, 0), z: xyz(0, 0, 1) }, origin: xyz(0, 0, 0) },
  ],
  fours: [{ normal: xyz(1, 2, 3), d: 4 }, { x: 1, y: 2, z: 3, w: 4 }, [{ r: 1, g: 2, b: 3, a: 4 }]],
};
