import type { FirstDifference, Noise, Parting } from "../model/log-rows.js";
import type { Report } from "../model/report.js";
import { count } from "../model/words.js";
import { fieldText } from "./finding-text.js";
import type { EvidenceText } from "./inside-text.js";

const MAX_FIELDS = 12;

const NOISE_WORDS: Record<Noise, string> = {
  clock: "looks like a wall clock",
  name: "looks like a name that each machine has its own of",
  checksum: "a checksum, which may only follow from the rest",
};

function bitsText({ path, onlyExpected, onlyActual }: NonNullable<Parting["bits"]>, logs: readonly string[]): string {
  const told = [onlyExpected, onlyActual].flatMap((bits, side) => {
    const mask = bits.reduce((all, bit) => all | (1n << BigInt(bit)), 0n);
    const which = `${bits.length === 1 ? "bit" : "bits"} ${bits.join(", ")} (0x${mask.toString(16).toUpperCase().padStart(2, "0")})`;
    return bits.length > 0 ? `${which} ${bits.length === 1 ? "is" : "are"} set only in ${logs[side]}` : [];
  });
  return `in ${path}, ${told.join(", and ")}`;
}

function firstDifferenceText(field: FirstDifference): string {
  const { lines, tick, rows, noise } = field;
  const { path, expected, actual } = fieldText(field, 40);
  const where = `${lines[0] === lines[1] ? `line ${lines[0]}` : `lines ${lines.join(" and ")}`}${tick === undefined ? "" : `, tick ${tick}`}`;
  return `${path} at ${where}: ${expected} against ${actual}, in ${count(rows, "row")}${noise ? ` (${NOISE_WORDS[noise]})` : ""}`;
}

/** What `compare` says beside its findings. */
export function partingTexts({ rows, against = "", engines }: Report): EvidenceText[] {
  const [{ parting, fields = [] } = {}, logs] = [rows, [against, ...engines]];
  const width = Math.max(0, ...(parting?.shown ?? []).map(({ line }) => String(line).length));
  const shown = (parting?.shown ?? []).map(
    ({ line, text, log }) => `${log ?? " "} ${String(line).padStart(width)}  ${text}`,
  );
  const listed = fields.slice(0, MAX_FIELDS).map(firstDifferenceText);
  if (fields.length > MAX_FIELDS) listed.push(`and ${fields.length - MAX_FIELDS} more, which --report lists`);
  const isOnlyTheLead = fields.length === 1 && !fields[0]?.noise && fields[0]?.lines[1] === parting?.lines[1];
  return [
    parting?.bits && { name: "bits", text: bitsText(parting.bits, logs), lines: [] },
    shown.length > 0 && { name: "lines", text: `a is ${logs[0]}, and b is ${logs[1]}`, lines: shown },
    parting?.course !== undefined && { name: "afterwards", text: parting.course, lines: [] },
    fields.length > 0 && !isOnlyTheLead && { name: "fields", text: "where each first differs", lines: listed },
  ].filter((text) => text !== false && text !== undefined);
}

export function logLines({ logs = {}, rows, ok, findings }: Report): string[] {
  const { inputs, lastAgreed, firstDiffers } = logs;
  const at =
    rows?.parting &&
    (rows.parting.lines[0] === rows.parting.lines[1]
      ? `line ${rows.parting.lines[0]}`
      : `lines ${rows.parting.lines.join(" and ")}`);
  const apart =
    rows?.fields.some(({ noise }) => noise) && rows.fields.some(({ noise }) => !noise)
      ? "But for what looks like noise, the"
      : "The";
  const verdict = (): string => {
    if (firstDiffers !== undefined && lastAgreed !== undefined)
      return `${apart} logs agree up to tick ${lastAgreed}, and first differ at tick ${firstDiffers}.`;
    if (at) return `${apart} logs first differ at ${firstDiffers === undefined ? "" : `tick ${firstDiffers}, `}${at}.`;
    if (firstDiffers !== undefined) return `The logs differ from their first tick in common, ${firstDiffers}.`;
    if (!rows?.pairs && lastAgreed === undefined) return "The logs have no tick in common with anything to compare.";
    const extent = lastAgreed === undefined ? `in ${count(rows?.pairs ?? 0, "row")}` : `up to tick ${lastAgreed}`;
    if (ok) return `The logs agree ${extent}.`;
    return findings.length > 0
      ? `The views that both logs have agree ${extent}.`
      : `The logs do not pass: some of them could not be compared.`;
  };
  return [...(inputs ? [`${inputs.text}.`] : []), verdict()];
}
