import { catalog } from "./catalog.js";
import { serveFunctions } from "./serve-functions.js";

await serveFunctions("catalog", { catalog: ({ world }) => catalog(world) });
