// The fields of a line of text. Whatever is in no named field stays in `text`, so nothing goes uncompared.
import type { JsonObject } from "../json/json.js";
import type { FieldSpan } from "./json-line.js";

export const TEXT = "text";

/** What a log's counter of time is usually called. */
export const COUNTER_WORDS = "tick|frame|turn|step|cycle|cyc|round|iteration|iter|generation|epoch";

const NAME = String.raw`[A-Za-z_][\w.]{0,60}(?:\[\d{1,9}\])?`;
const NUMBER = String.raw`(?:0x[\dA-Fa-f]{1,64}|[-+]?\d{1,64}(?:\.\d{1,64})?(?:[eE][-+]?\d{1,3})?)(?![\w:]|\.\d)`;
const CHECKSUM = String.raw`[\da-f]{8,64}(?![\w:.-])`;
const CLOCK = String.raw`(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d{1,2}:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[-+]\d\d:?\d\d)?`;
const NEXT_KEY = `${NAME}[:=]`;
/** One word, which may have bracketed parts and go on past a comma, but never into the next key. */
const WORD = String.raw`(?:\([^()=]{0,200}\)|\[[^[\]=]{0,200}\]|[^\s,;|()[\]{}"/]|\/(?!${NEXT_KEY})|(?<![:=][A-Za-z_]{1,60}(?=,[-\d]))[,;](?!${NEXT_KEY}|\s|$)){1,2000}`;
/** A last number after a comma belongs to the value, as in `PPU:  0, 21`. */
const VALUE = String.raw`"[^"]{0,2000}"|(?!${NEXT_KEY})${WORD}(?:, {1,9}-?\d{1,20}(?= {1,9}${NEXT_KEY}|$))?`;
const BOUNDARY = String.raw`(?<![\w$.#])`;

function scanner(separator: string): RegExp {
  const alternatives = [
    `(${CLOCK})`,
    String.raw`((?:[Gg]ame ?)?(?:${COUNTER_WORDS.replace(/\b\w/g, (first) => `[${first}${first.toUpperCase()}]`)}|${COUNTER_WORDS.toUpperCase()})) #?(\d{1,20})(?![\w.])`,
    `"?(${NAME})"?${separator} {0,40}(${VALUE})`,
    // A word of hex digits before a number is more likely a byte of a dump than a name.
    `(?![A-Fa-f]+ )([A-Za-z_]{2,40}) (${NUMBER}|${CHECKSUM})`,
    `^ {0,40}(${NUMBER})`,
  ];
  return new RegExp(`${BOUNDARY}(?:${alternatives.join("|")})`, "g");
}

/** Where a line has `A:00` or `x=1`, a spaced ` = ` is part of its text, as in the operand of `STX $00 = 00`. */
const [TIGHT, SPACED] = [scanner("[:=]"), scanner(" {0,40}[:=]")];
const HAS_TIGHT = new RegExp(String.raw`${BOUNDARY}${NAME}[:=][^\s:=/\\]`);
/** A whole line that gives one value under a name of several words, as `Enemies killed: 12`. */
const LABELLED = new RegExp(
  String.raw`^(\s{0,40}(?:\[[^\]]{0,60}\] )?)(?!(?:${COUNTER_WORDS}) \d)([A-Za-z][\w'.-]{0,40}(?: [\w'.()-]{1,40}){1,5}) {0,40}[:=] {1,40}(\S{1,2000})$`,
  "i",
);

/** Calls `visit` with each named value in order, and where its whole pair starts and ends, until it gives true. */
function scan(line: string, visit: (name: string, value: string, start: number, end: number) => unknown): void {
  const [, before, label, only] = LABELLED.exec(line) ?? [];
  if (label) return void visit(label, only as string, (before as string).length, line.length);
  const pairs = HAS_TIGHT.test(line) ? TIGHT : SPACED;
  pairs.lastIndex = 0;
  for (let found = pairs.exec(line); found; found = pairs.exec(line)) {
    const name = found[1] ? "time" : (found[2] ?? found[4] ?? found[6] ?? "column1");
    const value = found[1] ?? found[3] ?? found[5] ?? found[7] ?? (found[8] as string);
    if (visit(name, value, found.index, pairs.lastIndex)) return;
  }
}

/** A value such as `p0;pos(722,865,0),hp172` is a row of small fields. */
function partsOf(value: string): JsonObject | string {
  const parts = value.split(/[,;](?![^(]*\))/).map((part) => /^([A-Za-z_]+)(?:\((.*)\)|(-?\d[\d.]*))$/.exec(part));
  const names = new Set(parts.map((part) => part?.[1]));
  const areNames = parts.every(Boolean) && [...names].some((name) => /[g-z_]/i.test(name ?? ""));
  if (parts.length < 2 || names.size < parts.length || !areNames) return value;
  return Object.fromEntries(parts.map((part) => [part?.[1], part?.[3] ?? part?.[2]?.split(",")]));
}

/** A name that a line has twice is numbered, as `x` and `x 2`. */
export function freeName(name: string, taken: Map<string, number>): string {
  const times = (taken.get(name) ?? 0) + 1;
  taken.set(name, times);
  return times > 1 ? freeName(`${name} ${times}`, taken) : name;
}

export function fieldsOfText(line: string): JsonObject {
  const [named, taken] = [[] as [string, JsonObject | string][], new Map([[TEXT, 1]])];
  let [rest, copied, passed] = ["", 0, ""];
  scan(line, (name, value, start, end) => {
    named.push([freeName(name, taken), value.startsWith('"') ? value.slice(1, -1) : partsOf(value)]);
    // Only a separator stands between most pairs.
    const between = line.slice(copied, start);
    if (/[^\s,;|]/.test(between)) [rest, passed] = [`${rest}${passed}${between} `, ""];
    // Where text follows a field, their order is part of it.
    if (line[start + name.length] === "=") passed += `${name}= `;
    copied = end;
  });
  if (named.length === 0 || /[^\s,;|]/.test(line.slice(copied))) rest += passed + line.slice(copied);
  const text = named.length === 0 ? rest.trimEnd() : rest.trim().replace(/\s+/g, " ");
  return Object.fromEntries(text === "" ? named : [[TEXT, text], ...named]);
}

const PLAIN_PAIR = new RegExp(String.raw`(${NAME})[:=][\w.-]{1,100}(?= |$)`, "y");
/** What may take in a later pair as part of its value, or take its name: a quote, an open bracket, a label or a clock. */
const REACHES_ON = /"|\([^)]*$|\[[^\]]*$|[:=] +$|\d:\d\d:/;

/** Most values are a plain word in a pair that stands between spaces, and need no scan of all before them. */
function plainPairAt(line: string, offset: number): FieldSpan | undefined {
  const start = line.lastIndexOf(" ", offset - 1) + 1;
  PLAIN_PAIR.lastIndex = start;
  const name = PLAIN_PAIR.exec(line)?.[1];
  if (!name || offset <= start + name.length || offset > PLAIN_PAIR.lastIndex || name === TEXT) return undefined;
  const isAlone = line.indexOf(name) === start && name !== "column1" && !REACHES_ON.test(line.slice(0, start));
  return isAlone ? { path: `/${name}`, end: PLAIN_PAIR.lastIndex } : undefined;
}

/** The value that lies at an offset, or ends just before it. One whose name the line has had before is not looked for. */
export function textFieldAt(line: string, offset: number): FieldSpan | undefined {
  let span = plainPairAt(line, offset);
  if (span) return span;
  const earlier = [TEXT];
  scan(line, (name, value, _start, end) => {
    if (end < offset) return void earlier.push(name);
    if (end - value.length <= offset && !earlier.includes(name)) span = { path: `/${name}`, end };
    return true;
  });
  return span;
}
