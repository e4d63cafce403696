import type { Picture } from "../model/finding.js";
import type { Report, ScenarioResult } from "../model/report.js";
import { type FindingText, findingText, type Group, groupsOf, groupTitle, resultKey } from "./finding-text.js";
import { STYLE } from "./html-style.js";
import { markupText as text } from "./plain-text.js";
import { CHANGE_WORDS, NOTHING_UNVERIFIED, resultText, summaryLines, title } from "./summary.js";

/** From worst to best: a cell that stands for several checkpoints takes the worst of them. */
const MARKS = Object.entries({ x: "differs", k: "known", "-": "unchecked", "~": "tolerated", "=": "agrees" });
const MAX_CELLS = 200;

const each = <T>(items: readonly T[], html: (item: T, index: number) => string): string => items.map(html).join("\n");
const code = (raw: string): string => `<code>${text(raw)}</code>`;
const state = (status: string): string => `<span class="${text(status)}">${text(status.replace("-", " "))}</span>`;
const list = (lines: string[]): string =>
  lines.length > 0 ? `<ul>${each(lines, (line) => `<li>${text(line)}</li>`)}</ul>` : "";
const part = (heading: string, body: string): string => body && `<h2>${heading}</h2>\n${body}`;

/** The head is plain text; the cells are HTML already. */
function table(head: string[], rows: string[][]): string {
  const row = ([first, ...rest]: string[]): string =>
    `<tr><th scope="row">${first}</th>${each(rest, (cell) => `<td>${cell}</td>`)}</tr>`;
  return rows.length === 0
    ? ""
    : `<table><thead><tr>${each(head, (name) => `<th>${text(name)}</th>`)}</tr></thead><tbody>${each(rows, row)}</tbody></table>`;
}

function strip({ channels = {}, labels }: ScenarioResult): string {
  const row = ([channel, marks]: [string, string]): string => {
    const width = Math.ceil(marks.length / MAX_CELLS);
    const cells = Array.from({ length: Math.ceil(marks.length / (width || 1)) }, (_, i) => {
      const covered = marks.slice(i * width, (i + 1) * width);
      const [mark = "", name = ""] = MARKS.find(([candidate]) => covered.includes(candidate)) ?? [];
      const index = i * width + covered.indexOf(mark);
      return `<i class="${name}" title="${text(labels?.[index] ?? `checkpoint ${index + 1}`)}: ${name}"></i>`;
    });
    return `${code(channel)}<div class="cells">${cells.join("")}</div>`;
  };
  return `<div class="strip">${each(Object.entries(channels), row)}</div>`;
}

/** In an img element, an SVG from an engine can run no script and load nothing. */
function figure(picture: Picture | undefined, caption: string): string {
  if (!picture) return "";
  const isImage = /^image\/[\w.+-]+$/.test(picture.mediaType);
  const image = `<img alt="${text(`${caption} at this step`)}" src="data:${text(picture.mediaType)};base64,${text(picture.data)}">`;
  const other = picture.mediaType.startsWith("text/plain")
    ? `<pre>${text(Buffer.from(picture.data, "base64").toString())}</pre>`
    : code(picture.mediaType);
  return `<figure>${isImage ? image : other}<figcaption class="quiet">${text(caption)}</figcaption></figure>`;
}

function finding(
  { finding: { pictures, engine }, heading, place, fields, notes }: FindingText,
  against: string,
  withPictures: boolean,
): string {
  const rows = fields.map(({ path, expected, actual }) => [
    code(path),
    `<span class="pass">${code(expected)}</span>`,
    `<span class="fail">${code(actual)}</span>`,
  ]);
  return `<div class="finding"><h4>${text(heading)}</h4>${place ? `<p class="quiet">${code(place)}</p>` : ""}
${table(["field", "expected", "actual"], rows)}${each(notes, (note) => `<p><b>${note.name}:</b> ${text(note.text)}</p>`)}
${pictures && withPictures ? `<div class="pictures">${figure(pictures.expected, against)}${figure(pictures.actual, engine)}</div>` : ""}</div>`;
}

function groupBody({ texts, next }: Group, against: string): string {
  // Channels that first differ at the same step have the same pictures.
  const isFirstAtStep = ({ finding: { command, tick } }: FindingText, index: number): boolean =>
    texts.findIndex(({ finding: other }) => other.pictures && other.command === command && other.tick === tick) ===
    index;
  return (
    each(texts, (one, i) => finding(one, against, isFirstAtStep(one, i))) +
    each(next, (command) => `<p><b>next:</b> ${code(command)}</p>`)
  );
}

function transcript({ transcript: turns = [], engine }: ScenarioResult, against: string): string {
  const rows = turns.map(({ label, channel, expected, actual }) => [
    code(`${channel} at ${label}`),
    ...[expected ?? "(not stored)", actual].map((raw) => `<pre>${text(raw)}</pre>`),
  ]);
  return rows.length === 0
    ? ""
    : `<details><summary>Transcripts, turn by turn</summary>${table(["turn", against, engine], rows)}</details>`;
}

function scenarioParts(report: Report, against: string): { grid: string; findings: string; passed: string } {
  const { scenarios, engines } = report;
  const anchors = new Map(scenarios.map((result, i) => [resultKey(result.id, result.engine), { result, id: `s${i}` }]));
  const cell = (id: string, engine: string): string => {
    const anchor = anchors.get(resultKey(id, engine));
    return anchor
      ? `<a href="#${anchor.id}">${state(anchor.result.status)}</a> <span class="quiet">${resultText(anchor.result)}</span>`
      : "";
  };
  const ids = [...new Set(scenarios.map(({ id }) => id))];
  const grid = table(
    ["scenario", ...engines],
    ids.map((id) => [text(id), ...engines.map((engine) => cell(id, engine))]),
  );
  const findings = each(
    groupsOf(report).sort((a, b) => Number(a.known) - Number(b.known)),
    (group) => {
      const key = resultKey(group.scenario, group.engine);
      const anchor = anchors.get(key);
      anchors.delete(key);
      return `<section${anchor ? ` id="${anchor.id}"` : ""}><h3>${state(group.known ? "known" : "fail")} ${text(groupTitle(group))}</h3>
${anchor ? strip(anchor.result) : ""}${groupBody(group, against)}${anchor ? transcript(anchor.result, against) : ""}</section>`;
    },
  );
  const passed = each(
    [...anchors.values()],
    ({ result, id }) =>
      `<section id="${id}"><h3>${state(result.status)} ${text(`${result.id} on ${result.engine}`)}</h3>${strip(result)}</section>`,
  );
  return { grid, findings, passed };
}

/** One file with no script, which loads nothing. */
export function renderHtml(report: Report): string {
  const { engines, rules = [], checks = [], changes = [], campaign, against = "the reference", notVerified } = report;
  const { grid, findings, passed } = scenarioParts(report, against);
  const legend = `<p class="legend quiet">Checkpoints, left to right:${each(MARKS.toReversed(), ([, name]) => `<i class="${name}"></i>${name}`)}</p>`;
  const changed = each(
    changes,
    ({ scenario, change, moved = [] }) =>
      `<section><h3>${text(scenario)}: ${CHANGE_WORDS[change]}</h3>${each(moved, (view) => finding(findingText(view), against, false))}</section>`,
  );
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>${title(report)}</title><style>${STYLE}</style></head><body>
<h1 class="${report.ok ? "pass" : "fail"}">${title(report)}</h1>
${each(summaryLines(report), (line) => `<p>${text(line)}</p>`)}
${grid}
${part(
  "Checks",
  table(
    ["check", "engine", "status", "what"],
    checks.map(({ id, engine, status, title: what, detail }) => [
      code(id),
      text(engine),
      state(status),
      text(detail ?? what),
    ]),
  ),
)}
${part("Findings", findings && (grid && legend) + findings)}
${part("Changes", changed)}
${part("Scenarios with no finding", passed)}
${part(
  "Rules",
  table(
    ["rule", ...engines, "text"],
    rules.map((rule) => [
      code(rule.id),
      ...engines.map((engine) => state(rule.engines[engine] ?? "")),
      text(rule.text),
    ]),
  ),
)}
${part(
  "Ops",
  table(
    ["op", "accepted", "refused"],
    Object.entries(campaign?.ops ?? {}).map(([op, { accepted, refused }]) => [code(op), `${accepted}`, `${refused}`]),
  ),
)}
${part("Warnings", list(report.warnings))}
${part("Not verified", list(notVerified.length > 0 ? notVerified : [NOTHING_UNVERIFIED]))}
</body></html>
`;
}
