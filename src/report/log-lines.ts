/** Frames of Node, Rust, Go, Python, Java and .NET themselves. Rust and Go write a frame's function and its file on two lines. */
const OF_RUNTIME =
  /^\s*at .*\bnode:|^\s*at (\/rustc\/|java\.base\/|System\.)|^\s*\d+: +(0x\w+ - )?(<?&?(std|core|alloc)::|rust_|__rustc|__libc|_start)|^\s*File "<frozen |^(runtime(\/debug)?\.|panic\()|^\t.*\/src\/runtime\//;

const MAX_LINES = 40;

/** An engine's last output, to be read. Of a long one the head stays too, since most stack traces begin with their cause. */
export function logLines(lines: readonly string[]): string[] {
  const own = lines.filter((line) => !OF_RUNTIME.test(line));
  const cause = own.findLastIndex((line) => /panicked at|^panic: |^\w*(Error|Exception)\b/.test(line));
  if (cause < 0 || own.length - cause <= MAX_LINES) return own.slice(-MAX_LINES);
  return [...own.slice(cause, cause + MAX_LINES - 10), "…", ...own.slice(-9)];
}
