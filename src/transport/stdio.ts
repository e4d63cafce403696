import { ProcessTree } from "./process-tree.js";
import type { OpenTransport } from "./transport.js";

/** Starts an engine that has the wire on its stdin and stdout. */
export const openStdio: OpenTransport = (spec, listener) => {
  const tree = new ProcessTree(spec.command, spec.cwd, spec.env);
  const { stdin, stdout, stderr } = tree.child;
  stdout.on("data", listener.wire).on("end", () => listener.closed("its stdout"));
  stderr.on("data", listener.log);
  return {
    pid: tree.child.pid,
    write: (data) => stdin.write(data),
    end: () => stdin.end(),
    kill: () => tree.kill(),
    ended: tree.ended,
    unreachable: () => undefined,
  };
};
