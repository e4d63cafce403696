import type { Inside } from "../model/evidence.js";
import type { Report, ScenarioResult } from "../model/report.js";
import { type FindingText, findingText, gridLines } from "./finding-text.js";
import { besideText, type EvidenceText, evidenceTexts, lackedLines, suspectPlace } from "./inside-text.js";
import { changeTexts, closingLines } from "./lock-summary-text.js";
import { partingTexts } from "./log-text.js";
import { MISSED_HEADINGS, missedTexts } from "./mutant-text.js";
import { plainLine, plainText } from "./plain-text.js";
import { groupTitle, knownStoriesOf, othersText, resultKey, resultsByKey, type Story, storiesOf } from "./stories.js";
import { CHANGE_WORDS, nothingUnverified, resultText, summaryLines, title, unrunLines } from "./summary.js";

/** GitHub drops a job summary of more than 1 MiB, so each part stops well short of that. */
const MAX_PART_BYTES = 150_000;

const text = (raw: string): string =>
  plainLine(raw)
    .replace(/[&<>]/g, (c) => `&#${c.charCodeAt(0)};`)
    .replace(/[\\`*_[\]|~$@!]|^[#+-]|:(?=\/\/)|(?<=www)\./g, "\\$&");

/** A fence longer than any run of backticks in the text cannot be closed by it. */
function fenced(raw: string): string {
  const fence = "`".repeat((raw.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), 3));
  return `${fence}text\n${plainText(raw.replaceAll("\r\n", "\n")).replace(/\n$/, "")}\n${fence}`;
}

function bounded(parts: string[], separator: string): string {
  let bytes = 0;
  const kept = parts.filter((part) => {
    bytes += Buffer.byteLength(part);
    return bytes <= MAX_PART_BYTES;
  });
  const cut = parts.length - kept.length;
  return (
    kept.join(separator) + (cut > 0 ? `\n\n${cut} more are left out here. The JSON and HTML reports have them.` : "")
  );
}

function table(head: string[], rows: string[][]): string {
  const row = (cells: string[]): string => `| ${cells.map(text).join(" | ")} |`;
  return rows.length === 0 ? "" : `${row(head)}\n|${" --- |".repeat(head.length)}\n${bounded(rows.map(row), "\n")}`;
}

const list = (lines: string[]): string =>
  bounded(
    lines.map((line) => `- ${text(line)}`),
    "\n",
  );
const section = (heading: string, body: string): string => body && `## ${heading}\n\n${body}`;
const blocks = (parts: string[]): string => parts.filter(Boolean).join("\n\n");

function finding({ finding: { grid }, heading, place, fields, notes }: FindingText): string {
  return blocks([
    `**${text(heading)}**`,
    text(place ?? ""),
    table(
      ["field", "expected", "actual"],
      fields.map(({ path, expected, actual, like }) => [like ? `${path} (${like})` : path, expected, actual]),
    ),
    grid ? fenced(gridLines(grid).join("\n")) : "",
    list(notes.map(({ name, text: note }) => `${name}: ${note}`)),
  ]);
}

function transcript({ transcript: turns = [], engine }: ScenarioResult, against: string): string {
  const parts = turns.map(({ label, channel, expected, actual }) =>
    blocks([
      `**${text(`${channel} at ${label}`)}**`,
      `${text(against)}:`,
      fenced(expected ?? "(not stored)"),
      `${text(engine)}:`,
      fenced(actual),
    ]),
  );
  return turns.length === 0
    ? ""
    : `<details><summary>Transcripts, turn by turn</summary>\n\n${bounded(parts, "\n\n")}\n\n</details>`;
}

const evidence = ({ name, text: first, lines }: EvidenceText): string =>
  blocks([`**${name}:** ${text(first)}`, lines.length > 0 ? fenced(lines.join("\n")) : ""]);

const next = (commands: readonly string[]): string =>
  commands.length > 0 ? `Next:\n\n${fenced(commands.join("\n"))}` : "";

function inside(found: Inside): string {
  const suspects = (found.suspects ?? []).map((suspect) => [
    suspectPlace(suspect),
    suspect.text,
    [suspect.why, besideText(suspect)].filter(Boolean).join("; "),
  ]);
  return blocks([
    ...evidenceTexts(found).map(evidence),
    table(["suspect", "line", "why"], suspects),
    list(lackedLines(found)),
  ]);
}

function story(one: Story): string {
  const [heading, others] = [`### ${one.known ? "Known" : "Failed"}: ${text(groupTitle(one))}`, othersText(one)];
  return blocks([
    heading,
    ...one.texts.map(finding),
    inside(one.texts[0]?.finding ?? {}),
    others ? `Also in ${text(others)}` : "",
    next(one.next),
  ]);
}

export function renderMarkdown(report: Report): string {
  const { scenarios, engines, rules = [], checks = [], changes = [], campaign, against = "the lock" } = report;
  const results = resultsByKey(report);
  const findings = [...storiesOf(report), ...knownStoriesOf(report)].flatMap((one) => {
    const result = results.get(resultKey(one.scenario, one.engine));
    return [story(one), result ? transcript(result, against) : ""].filter(Boolean);
  });
  const byStatus = scenarios.toSorted((a, b) => Number(a.status === "pass") - Number(b.status === "pass"));
  const { summary, rows } = report;
  const changed = summary
    ? [
        ...changeTexts(summary, 5).map(({ heading, lines }) => blocks([`**${text(heading)}**`, list(lines)])),
        ...closingLines(summary).map(text),
      ]
    : changes.map(({ scenario, change, moved = [] }) =>
        blocks([`### ${text(scenario)}: ${CHANGE_WORDS[change]}`, ...moved.map((view) => finding(findingText(view)))]),
      );
  return `${blocks([
    `# ${title(report)}`,
    list(summaryLines(report)),
    rows ? text(`${rows.read}.`) : "",
    section("Findings", bounded(findings, "\n\n")),
    section("Where the logs part", rows ? blocks([...partingTexts(report).map(evidence), next(rows.next)]) : ""),
    section("Changes", bounded(changed, "\n\n")),
    section(
      "Scenarios",
      table(
        ["scenario", "engine", "status", "agree"],
        byStatus.map((result) => [result.id, result.engine, result.status, resultText(result)]),
      ),
    ),
    section(
      "Checks",
      table(
        ["check", "engine", "status", "what"],
        checks.map(({ id, engine, status, title: what, detail }) => [id, engine, status, detail ?? what]),
      ),
    ),
    section(
      "Rules",
      table(
        ["rule", ...engines, "text"],
        rules.map((rule) => [rule.id, ...engines.map((engine) => rule.engines[engine] ?? ""), rule.text]),
      ),
    ),
    section(
      "Ops",
      table(
        ["op", "accepted", "refused"],
        Object.entries(campaign?.ops ?? {}).map(([op, { accepted, refused }]) => [op, `${accepted}`, `${refused}`]),
      ),
    ),
    section("Lines that no scenario runs", list(unrunLines(report))),
    ...MISSED_HEADINGS.map(([status, heading]) =>
      section(
        heading,
        bounded(
          missedTexts(report.mutants ?? [], status).map((one) =>
            blocks([text(one.heading), fenced(one.lines.join("\n"))]),
          ),
          "\n\n",
        ),
      ),
    ),
    section("Warnings", list(report.warnings)),
    section("Not verified", list(report.notVerified.length > 0 ? report.notVerified : [nothingUnverified(report)])),
  ])}\n`;
}
