// The ten kits. What is particular to one is in its file under kits/.
import type { Kit } from "./kit.js";
import { c } from "./kits/c.js";
import { cpp } from "./kits/cpp.js";
import { csharp } from "./kits/csharp.js";
import { gdscript } from "./kits/gdscript.js";
import { go } from "./kits/go.js";
import { java } from "./kits/java.js";
import { luas } from "./kits/lua.js";
import { python } from "./kits/python.js";
import { rust } from "./kits/rust.js";
import { typescript } from "./kits/typescript.js";

export const KITS: Kit[] = [typescript, python, rust, go, cpp, c, csharp, java, ...luas, gdscript];

export const NUMBERS = {
  nonFinite: ["NaN", "Infinity", "-Infinity"],
  integers: [2 ** 53, "9007199254740993", "-9223372036854775808", "18446744073709551615"],
  singles: [Math.fround(0.1), "NaN"],
  doubles: [1234.5, 2 ** 53 + 2, 2 ** 60, 1e21, 5e-324],
};
