import type { CodePlace } from "./places.js";

/** The places that a failed build or start complains of, each once. Their paths may be relative to any folder. */
export function placesInBuildLog(log: string): CodePlace[] {
  const errors = log.replace(/^warning\b[\s\S]*?\n\s*\n/gm, "").replace(/^.*(: warning\b|\[WARNING\]).*$/gm, "");
  const places = Array.from(errors.matchAll(/([^\s"'(:]+\.\w+)(?:", line |:\[|[:(])(\d+)/g), ([, path = "", line]) => ({
    path: path.replace(/^(\.+[\\/])+/, ""),
    line: Number(line),
  }));
  return [...new Map(places.map((place) => [`${place.line} ${place.path}`, place])).values()];
}

/** Whether one of two paths is the end of the other. Of a path in a copy, only the file's name tells. */
export function isFileNamed(path: string, named: string): boolean {
  const [a = "", b = ""] = [path, named.replace(/^.*[\\/](tree|apart)[\\/]/, "")].map((one) =>
    `/${one}`.replace(/[\\/]+/g, "/"),
  );
  return a.endsWith(b) || b.endsWith(a);
}
