// A language: postfix arithmetic, such as "price 2 * log". A name stands for a variable, or for another file's value.
import { serveFunctions } from "./serve-functions.js";

/** @typedef {{ value: number | null, error: string | null }} Result */

/**
 * @param {string} source
 * @param {(name: string) => number | undefined} lookUp
 * @returns {number}
 */
function compute(source, lookUp) {
  /** @type {number[]} */
  const stack = [];
  const pop = () => stack.pop() ?? fail("too few operands");
  for (const word of source.match(/\S+/g) ?? []) {
    if (word === "+") stack.push(pop() + pop());
    else if (word === "*") stack.push(pop() * pop());
    else if (word === "log") stack.push(Math.log(pop()));
    else if (Number.isFinite(Number(word))) stack.push(Number(word));
    else stack.push(lookUp(word) ?? fail(`unknown name: ${word}`));
  }
  return pop();
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  throw new SyntaxError(message);
}

/**
 * @param {() => number} program
 * @returns {Result}
 */
function attempt(program) {
  try {
    return { value: program(), error: null };
  } catch (error) {
    if (error instanceof SyntaxError) return { value: null, error: error.message };
    throw error;
  }
}

await serveFunctions("calculator", {
  /** @param {{ source: string, variables?: Record<string, number> }} args */
  evaluate: ({ source, variables = {} }) =>
    attempt(() => compute(source, (name) => (Object.hasOwn(variables, name) ? variables[name] : undefined))),

  /** @param {{ files: Record<string, string> }} args */
  build({ files }) {
    const sources = new Map(Object.entries(files));
    /** @type {(path: string, importers: string[]) => number} */
    const valueOfFile = (path, importers) => {
      if (importers.includes(path)) fail(`a cycle through ${path}`);
      const source = sources.get(path) ?? fail(`no such file: ${path}`);
      return compute(source, (name) => valueOfFile(name, [...importers, path]));
    };
    return Object.fromEntries([...sources.keys()].map((path) => [path, attempt(() => valueOfFile(path, []))]));
  },
});
