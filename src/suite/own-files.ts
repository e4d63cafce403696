import { relative, sep } from "node:path";

const SOURCE = /\.(c|cc|cpp|cs|cxx|gd|go|h|hh|hpp|java|[cm]?[jt]sx?|kt|lua|py|rb|rs|sh|swift|zig)$/i;

export const isSourceName = (path: string): boolean => SOURCE.test(path);

/** Whether a path is one that the suite in `root` reads by its name, whether or not it is there. */
export function isOfSuite(root: string, path: string): boolean {
  return /^((scenarios|expected)(\/|$)|(harness|known|schema|rules|expected)\.json$)/i.test(
    relative(root, path).replaceAll(sep, "/"),
  );
}
