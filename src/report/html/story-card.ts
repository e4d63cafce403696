import type { Grid, Inside, Suspect } from "../../model/evidence.js";
import type { SavedFinding } from "../../model/finding.js";
import type { ScenarioResult } from "../../model/report.js";
import { clip, count } from "../../model/words.js";
import { type FieldText, type FindingText, gridCaption, gridCells } from "../finding-text.js";
import {
  besideColumns,
  besideText,
  type EvidenceText,
  evidenceTexts,
  lackedLines,
  suspectPlace,
} from "../inside-text.js";
import { markupText } from "../plain-text.js";
import { casesText, groupTitle, resultKey, type Story } from "../stories.js";
import { driftHtml } from "./drift-chart.js";
import { markedPair } from "./marked-text.js";
import { codeHtml, eachHtml, preHtml, proseHtml, tableHtml } from "./markup.js";
import { picturesHtml } from "./pictures.js";
import { stripHtml } from "./strip.js";
import { transcriptHtml } from "./transcript.js";

/** What a story needs of the page around it. */
export interface StoryPage {
  against: string;
  isOfLogs: boolean;
  results: Map<string, ScenarioResult>;
  /** The anchor of each scenario's row in the grid. */
  rows: Map<string, string>;
}

const [MAX_OTHERS, MAX_OTHER_TEXTS] = [300, 5];

function fieldHtml({ path, expected, actual, like }: FieldText): string {
  const [wanted, given] = markedPair(expected, actual);
  return `<dl class="field"><dt>${codeHtml(path)}${like ? ` <span class="quiet">${markupText(like)}</span>` : ""}</dt>
<dd class="expected"><span class="quiet">expected</span><code>${wanted}</code></dd><dd class="actual"><span class="quiet">actual</span><code>${given}</code></dd></dl>`;
}

/** One map over the other: a cell that differs has the expected value above the actual one. */
function mapHtml(grid: Grid): string {
  const cell = ({ expected, actual }: { expected: string; actual: string }): string =>
    expected === actual
      ? `<td>${markupText(expected)}</td>`
      : `<td class="moved"><del>${markupText(expected)}</del><ins>${markupText(actual)}</ins></td>`;
  const rows = gridCells(grid).map((cells, y) => `<tr><th>${grid.top + y}</th>${cells.map(cell).join("")}</tr>`);
  return `<figure><figcaption class="quiet">${markupText(gridCaption(grid))}. A marked cell has expected above actual.</figcaption><div class="scroll"><table class="map">${rows.join("\n")}</table></div></figure>`;
}

export function findingHtml({ finding, heading, place, fields, notes }: FindingText): string {
  const { kind, repro, grid } = finding;
  const log =
    kind === "crash" || kind === "timeout" || kind === "protocol"
      ? `<p><b>log:</b> the engine's last output is printed in the terminal, and kept in no report. ${codeHtml(`${repro ?? "harness run"} --trace wire.log`)} writes all of it.</p>`
      : "";
  return `<div class="finding"><h4>${markupText(heading)}</h4>${place ? `<p class="quiet">${codeHtml(place)}</p>` : ""}
${eachHtml(fields, fieldHtml)}${grid ? mapHtml(grid) : ""}${eachHtml(notes, ({ name, text }) => `<p><b>${name}:</b> ${proseHtml(text)}</p>`)}${log}</div>`;
}

export const evidenceHtml = ({ name, text, lines }: EvidenceText): string =>
  `<p><b>${name}:</b> ${markupText(text)}</p>${lines.length > 0 ? preHtml(markupText(lines.join("\n"))) : ""}`;

export const nextHtml = (command: string): string =>
  `<p class="next"><b>next:</b> ${codeHtml(command)} <button type="button" class="scripted">Copy</button></p>`;

function suspectLinesHtml(suspect: Suspect): string {
  const [beside, columns] = [besideText(suspect), besideColumns(suspect)];
  if (!beside || columns[0].length === 0) return preHtml(markupText(suspect.text));
  const both = columns.map((lines) => preHtml(markupText(lines.join("\n")))).join("");
  return `<p class="quiet">${markupText(beside)}</p><div class="beside">${both}</div>`;
}

function insideHtml(inside: Inside): string {
  const evidence = eachHtml(evidenceTexts(inside), evidenceHtml);
  const suspects = (inside.suspects ?? []).map(
    (suspect) =>
      `<li><b>${codeHtml(suspectPlace(suspect))}</b> <span class="quiet">${markupText(suspect.why)}</span>${suspectLinesHtml(suspect)}</li>`,
  );
  const rest =
    suspects.length > 3
      ? `<details><summary class="quiet">${count(suspects.length - 3, "more suspect")}</summary><ol class="suspects" start="4">${suspects.slice(3).join("\n")}</ol></details>`
      : "";
  const listed =
    suspects.length > 0 ? `<h4>Suspects</h4><ol class="suspects">${suspects.slice(0, 3).join("\n")}</ol>${rest}` : "";
  return evidence + listed + eachHtml(lackedLines(inside), (line) => `<p class="quiet">${proseHtml(line)}</p>`);
}

const whereText = ({ tick, label, command, op }: SavedFinding): string => {
  if (tick === undefined) return label === undefined ? "" : `by ${label}`;
  if (command === undefined) return "at the start";
  // A game with no clock goes by its turns.
  return tick === 0 && op !== "tick" ? `command ${command}` : `tick ${tick}`;
};

/** The line that a story opens from: its field, its cause, its first tick and how many scenarios show it. */
function summaryHtml(story: Story, isOfLogs: boolean): string {
  const {
    texts: [lead],
    fault,
    others,
    engine,
    known,
  } = story;
  const { finding, heading } = lead as FindingText;
  const path = fault?.path ?? finding.differences?.[0]?.path;
  const [suspect] = finding.suspects ?? [];
  const facts = [
    finding.cause?.id ?? finding.hints?.map(({ id }) => `partly ${id}`)[0],
    suspect && `suspect ${suspect.file.split("/").at(-1)}:${suspect.line}`,
    whereText(finding),
    !isOfLogs && casesText(story, others.length + 1),
    !isOfLogs && engine,
  ];
  const what =
    path !== undefined && finding.kind === "view" ? codeHtml(clip(path, 80)) : markupText(clip(heading, 110));
  return `<summary><b class="${known ? "known" : "fail"}">${what}</b> ${facts.flatMap((fact) => (fact ? `<span class="fact">${markupText(clip(fact, 60))}</span>` : [])).join(" ")}</summary>`;
}

/** A fault, or a known difference. Without `whole`, it has no pictures and no transcript. */
export function storyHtml(
  story: Story,
  id: string,
  { against, results, rows, isOfLogs }: StoryPage,
  { open = false, whole = true },
): string {
  const [lead, ...rest] = story.texts as [FindingText, ...FindingText[]];
  const result = results.get(resultKey(story.scenario, story.engine));
  const link = (scenario: string): string =>
    rows.has(scenario) ? `<a href="#${rows.get(scenario)}">${markupText(scenario)}</a>` : markupText(scenario);
  const others = story.others
    .slice(0, MAX_OTHERS)
    .map((root) => [
      link(root.scenario),
      markupText(whereText(root)),
      codeHtml(clip(root.differences?.[0]?.path ?? root.message, 100)),
    ]);
  const unlisted =
    story.others.length > MAX_OTHERS
      ? `<p class="quiet">and ${story.others.length - MAX_OTHERS} more, which the grid has</p>`
      : "";
  const title = isOfLogs
    ? markupText(`${against} against ${story.engine}`)
    : link(story.scenario) + markupText(groupTitle(story).slice(story.scenario.length));
  const isPlottable = lead.finding.kind === "view" && !story.known && lead.finding.differences?.length;
  const plotted =
    driftHtml(lead.finding) ||
    (isPlottable && !lead.finding.drift
      ? '<p class="quiet">There is no plot here. A report of this scenario alone has one, if its values are stored.</p>'
      : "");
  // Another scenario's text may differ in another way.
  const otherTexts = story.others.slice(0, MAX_OTHER_TEXTS).flatMap(({ scenario, engine }) => {
    const other = results.get(resultKey(scenario, engine));
    return other?.transcript
      ? `<details><summary>The text of ${markupText(scenario)}</summary>${transcriptHtml(other, against)}</details>`
      : [];
  });
  const media =
    picturesHtml(lead.finding, against, id) + (result ? transcriptHtml(result, against) : "") + otherTexts.join("");
  const leftOut =
    media && '<p class="quiet">Pictures and transcripts are left out here. A run of this scenario alone has them.</p>';
  return `<details class="story" id="${id}"${open ? " open" : ""}>${summaryHtml(story, isOfLogs)}
<h3>${title}</h3>${result ? stripHtml(result) : ""}
${findingHtml(lead)}${insideHtml(lead.finding)}${eachHtml(story.next, nextHtml)}${plotted}${eachHtml(rest, findingHtml)}
${whole ? media : leftOut}
${others.length > 0 ? `<details><summary>Also in ${casesText(story, story.others.length, "more ")}</summary>${tableHtml(["scenario", "first differs", "at"], others)}${unlisted}</details>` : ""}</details>`;
}
