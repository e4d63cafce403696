export interface Requirement {
  title: string;
  fix: string;
  /** Breaking it is a warning, and fails nothing. */
  warning?: true;
}

/** The MUSTs of spec.md, by id, in the order that they are reported. A test holds the two lists equal. */
export const REQUIREMENTS = {
  framing: {
    title: "reads and writes lines or frames",
    fix: 'skip input lines that do not start with "{", and write each reply as one line, with its newline; in frames, count the body in UTF-8 bytes',
  },
  flush: {
    title: "flushes each reply",
    fix: "flush stdout after each reply, and answer each line as it comes, not at the end of input",
  },
  "echo-id": {
    title: "replies once, with the request's id",
    fix: 'copy the request\'s "id" into the reply, as a number',
  },
  "result-shape": {
    title: "gives results of the right shape",
    fix: "compare the reply with the table of methods in spec.md",
  },
  "exact-json": {
    title: "writes JSON that reads one way only",
    fix: "write UTF-8, each key once, and NaN, infinities and 64-bit integers as strings",
  },
  answer: {
    title: "answers every request of the scenarios",
    fix: "read the engine's last output, and see the whole wire with --trace FILE",
  },
  "unknown-method": {
    title: "declines an unknown method with -32601",
    fix: "end the dispatch on methods with a default that replies with the error code -32601",
  },
  "unknown-op": {
    title: "gives an error for an unknown op, and lives on",
    fix: "reply to an unknown op with a JSON-RPC error, not a refusal, and catch exceptions inside the loop",
  },
  "split-request": {
    title: "reads a request that comes in pieces",
    fix: "gather bytes until a whole line or frame has come, and only then decode them",
  },
  "large-request": {
    title: "reads a request of 5 MB",
    fix: "read into a buffer that grows; Go's bufio.Scanner and C's fgets stop at a fixed size",
  },
  "bad-save": { title: "survives a garbage save", fix: "catch errors in decoding a save, and refuse it" },
  "exit-on-close": {
    title: "exits when stdin closes",
    fix: "leave the loop at the end of input, and stop timers and threads",
  },
  "clean-stdout": {
    title: "keeps its log off stdout",
    fix: "print to stderr: a print with no newline would spoil a reply",
    warning: true,
  },
  "views-fit": { title: "gives views that fit schema.json", fix: "mend the view, or the schema" },
  "views-change": {
    title: "gives views that change",
    fix: "put all the state that matters in the views, or play a scenario that moves it",
    warning: true,
  },
  repeatable: {
    title: "plays the same twice",
    fix: "look for an order by address or by hash, a clock, an unseeded random number, a thread, or memory that is read before it is written",
  },
  "new-game": {
    title: "plays the same in a fresh and in a used process",
    fix: "make newGame and load reset everything: id counters, caches, random streams and undrained output",
  },
  pipelining: {
    title: "plays the same with requests sent ahead",
    fix: "handle every request in a read, in order, and serialise each reply before the next; or do not claim pipelining",
  },
  locale: {
    title: "plays the same under another locale and time zone",
    fix: "format, parse, sort and change case with invariant rules, and keep dates in UTC",
  },
  "tick-times": {
    title: "runs `times: N` as N single ticks",
    fix: "loop over `times`, doing all of a step's work inside the loop; never multiply dt",
  },
  "checkpoint-pure": {
    title: "is not changed by a checkpoint",
    fix: "build views without drawing random numbers, sorting in place or filling caches that play reads",
  },
  "stream-drain": {
    title: "gives all of a stream once",
    fix: "gather a stream's items until a checkpoint, then give them all and empty the list",
  },
  "refusal-pure": {
    title: "is not changed by a refused command",
    fix: 'test every condition before changing anything; if refusals are meant to leave a trace, set "refusalsChangeState": true in harness.json',
  },
  "save-continue": {
    title: "continues a loaded game as if never interrupted",
    fix: 'the save leaves out some state, or rounds it: look at random streams, timers, id counters, caches and order. If a load is meant to restart a channel, give it a "reload" rule',
  },
  rewind: {
    title: "goes back to an earlier save",
    fix: "make load replace everything, also what the save does not hold: caches, queues, listeners and undrained output",
  },
} as const satisfies Record<string, Requirement>;

export type CheckId = keyof typeof REQUIREMENTS;
