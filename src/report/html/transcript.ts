import type { ScenarioResult, Turn } from "../../model/report.js";
import { count } from "../../model/words.js";
import { markupText, toldApart } from "../plain-text.js";
import { markedPair } from "./marked-text.js";
import { codeHtml, eachHtml, preHtml } from "./markup.js";

/** A report from before turns were marked has only their texts. */
const differs = (turn: Turn, isMarked: boolean): boolean =>
  isMarked ? turn.differs === true : turn.expected !== turn.actual;

function turnHtml({ label, channel, typed, expected, actual }: Turn, names: [string, string] | undefined): string {
  const head = `<p>${codeHtml(`${channel} at ${label}`)}${typed === undefined ? "" : ` after <kbd>${markupText(typed)}</kbd>`}</p>`;
  const lines = (text: string): string => text.replaceAll("\r\n", "\n");
  if (!names) return `<div class="turn">${head}${preHtml(markupText(lines(actual)))}</div>`;
  // Where only the line ends differ, they must stay to be seen.
  const [a, b] =
    lines(expected ?? "") === lines(actual) ? [expected ?? "", actual] : [lines(expected ?? ""), lines(actual)];
  const texts = expected === undefined ? ["(not stored)", markupText(b)] : markedPair(...toldApart(a, b));
  const side = (role: string, i: number): string =>
    `<div class="${role}"><span class="quiet">${markupText(names[i] ?? "")}</span>${preHtml(texts[i] ?? "")}</div>`;
  return `<div class="turn differing">${head}<div class="sides">${["expected", "actual"].map(side).join("")}</div></div>`;
}

/** The turns of the text channels that differ. Those that agree are folded. */
export function transcriptHtml({ transcript = [], engine, channels = {} }: ScenarioResult, against: string): string {
  const isMarked = transcript.some((turn) => turn.differs);
  const runs: Turn[][] = [];
  for (const turn of transcript) {
    const last = runs.at(-1);
    if (last?.[0] && !differs(turn, isMarked) && !differs(last[0], isMarked)) last.push(turn);
    else runs.push([turn]);
  }
  const body = eachHtml(runs, (turns) =>
    differs(turns[0] as Turn, isMarked)
      ? turnHtml(turns[0] as Turn, [against, engine])
      : `<details><summary class="quiet">${count(turns.length, "turn that agrees", "turns that agree")}</summary>${eachHtml(turns, (turn) => turnHtml(turn, undefined))}</details>`,
  );
  const names = [...new Set(transcript.map(({ channel }) => channel))];
  const leftOut =
    names.reduce((sum, name) => sum + (channels[name]?.replaceAll("-", "").length ?? 0), 0) - transcript.length;
  const notice =
    leftOut > 0
      ? `<p class="quiet">${count(leftOut, "turn")} further from the first difference ${leftOut === 1 ? "is" : "are"} left out.</p>`
      : "";
  return (
    body && `<details class="transcript" open><summary>Transcripts, turn by turn</summary>${body}${notice}</details>`
  );
}
