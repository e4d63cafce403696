import type { FindingKind, SavedFinding } from "../../model/finding.js";
import type { Report, ScenarioResult } from "../../model/report.js";
import { markupText } from "../plain-text.js";
import { resultKey } from "../stories.js";
import { resultText } from "../summary.js";
import { eachHtml, statusHtml } from "./markup.js";
import type { StoryPage } from "./story-card.js";
import { cellsHtml, LEGEND } from "./strip.js";

/** The story that a scenario on an engine is part of. */
export interface StoryLink {
  id: string;
  finding: SavedFinding;
}

const KIND_WORDS: Partial<Record<FindingKind, string>> = {
  view: "differs",
  outcome: "outcome differs",
  protocol: "protocol fault",
  lock: "not pinned",
};

function wordOf({ status, engine }: ScenarioResult, links: readonly StoryLink[]): string {
  if (status !== "fail") return status;
  const { finding } =
    links.find((link) => link.finding.kind === "crash" || link.finding.kind === "timeout") ?? links[0] ?? {};
  const word = finding ? (KIND_WORDS[finding.kind] ?? finding.kind) : status;
  return finding && finding.engine !== engine ? `${word} of ${finding.engine}` : word;
}

function cellHtml(result: ScenarioResult, links: readonly StoryLink[]): string {
  const word = wordOf(result, links);
  const shown = statusHtml(result.status, word);
  const more = [...new Set(links.map(({ id }) => id))].slice(1).map((id) => ` <a href="#${id}">more</a>`);
  const why = result.status === "skip" ? (result.skipped ?? "nothing was compared") : resultText(result);
  const cells = result.status === "pass" ? "" : cellsHtml(Object.values(result.channels ?? {}), 24);
  return `<td data-status="${markupText(word.replace(/ of .*/s, ""))}">${links[0] ? `<a href="#${links[0].id}">${shown}</a>` : shown}${more.join("")} <span class="quiet">${markupText(why)}</span>${cells}</td>`;
}

/** Scenarios by engines, those that fail first. */
export function scenarioGridHtml(
  { engines, against }: Report,
  { results, rows }: StoryPage,
  links: Map<string, StoryLink[]>,
): string {
  const words = new Set<string>();
  const lines = [...rows].map(([scenario, anchor]) => {
    const own = engines.map((engine) => results.get(resultKey(scenario, engine)));
    const cells = own.map((result) => {
      if (!result) return '<td class="quiet">not played</td>';
      // In a diff, the first engine may be the one at fault.
      const linked = [result.engine, against ?? []]
        .flat()
        .flatMap((engine) => links.get(resultKey(scenario, engine)) ?? []);
      words.add(wordOf(result, linked).replace(/ of .*/s, ""));
      return cellHtml(result, linked);
    });
    return {
      fails: own.some((result) => result?.status === "fail"),
      html: `<tr id="${anchor}"><th scope="row">${markupText(scenario)}</th>${cells.join("")}</tr>`,
    };
  });
  if (lines.length === 0) return "";
  return `<p class="filters scripted"><input type="search" placeholder="Filter by name" aria-label="Filter by name">
<select aria-label="Filter by status"><option value="">any status</option>${eachHtml([...words].sort(), (word) => `<option>${markupText(word)}</option>`)}</select> <output class="quiet"></output></p>
<div class="scroll" tabindex="0"><table id="grid"><thead><tr><th>scenario</th>${engines.map((engine) => `<th>${markupText(engine)}</th>`).join("")}</tr></thead>
<tbody>${eachHtml(
    lines.sort((a, b) => Number(b.fails) - Number(a.fails)),
    ({ html }) => html,
  )}</tbody></table></div>${LEGEND}`;
}
