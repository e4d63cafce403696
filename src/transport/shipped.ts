import { fileURLToPath } from "node:url";

/** The path of a file that comes with the package, by its name below the package's root. Every bundle lies in dist/. */
export const shipped = (name: string): string => fileURLToPath(new URL(`../${name}`, import.meta.url));
