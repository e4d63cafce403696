import type { ScenarioResult } from "../../model/report.js";
import { markupText } from "../plain-text.js";
import { codeHtml } from "./markup.js";

/** From worst to best: a cell that stands for several checkpoints or channels takes the worst of them. */
const MARKS = Object.entries({ x: "differs", k: "known", "-": "unchecked", "~": "tolerated", "=": "agrees" });

export const LEGEND = `<p class="legend quiet">Checkpoints, left to right:${MARKS.toReversed()
  .map(([, name]) => `<i class="${name}"></i>${name}`)
  .join("")}</p>`;

/** The checkpoints of some channels as at most `most` cells. Like cells in a row are joined, to keep a page small. */
export function cellsHtml(channels: readonly string[], most: number, labels?: readonly string[]): string {
  const length = channels[0]?.length ?? 0;
  const width = Math.ceil(length / most);
  const runs: { name: string; first: number; cells: number }[] = [];
  for (let first = 0; first < length; first += width) {
    const covered = channels.map((marks) => marks.slice(first, first + width)).join("");
    const [, name = ""] = MARKS.find(([mark]) => covered.includes(mark)) ?? [];
    const last = runs.at(-1);
    if (last?.name === name) last.cells++;
    else runs.push({ name, first, cells: 1 });
  }
  const title = ({ name, first }: (typeof runs)[number]): string =>
    labels ? ` title="${name} from ${markupText(labels[first] ?? "")}"` : "";
  return `<span class="cells">${runs.map((run) => `<i class="${run.name}" style="flex:${run.cells}"${title(run)}></i>`).join("")}</span>`;
}

export function stripHtml({ channels = {}, labels }: ScenarioResult): string {
  const rows = Object.entries(channels).map(([channel, marks]) => codeHtml(channel) + cellsHtml([marks], 200, labels));
  return rows.length > 0 ? `<div class="strip">${rows.join("\n")}</div>` : "";
}
