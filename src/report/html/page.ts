import { createHash } from "node:crypto";
import { indexBy } from "../../model/index-by.js";
import type { LockSummary } from "../../model/lock-summary.js";
import type { Report } from "../../model/report.js";
import { count, listSome } from "../../model/words.js";
import { findingText } from "../finding-text.js";
import { changeTexts, closingLines } from "../lock-summary-text.js";
import { partingTexts } from "../log-text.js";
import { MISSED_HEADINGS, missedTexts } from "../mutant-text.js";
import { markupText } from "../plain-text.js";
import { knownStoriesOf, resultKey, resultsByKey, type Story, storiesOf } from "../stories.js";
import { CHANGE_WORDS, nothingUnverified, summaryLines, title, unrunLines } from "../summary.js";
import { codeHtml, eachHtml, listHtml, preHtml, proseHtml, statusHtml, tableHtml } from "./markup.js";
import { pageScript } from "./page-script.js";
import { type StoryLink, scenarioGridHtml } from "./scenario-grid.js";
import { evidenceHtml, findingHtml, nextHtml, storyHtml } from "./story-card.js";
import { STYLE } from "./style.js";

/** Only this many stories have their pictures and transcripts. */
const MAX_WHOLE = 12;

const part = (heading: string, body: string): string =>
  body && `<h2 id="${heading.toLowerCase().replaceAll(" ", "-")}">${heading}</h2>\n${body}`;

function headHtml(report: Report): string {
  const { ok, suite, notVerified, warnings } = report;
  const links = [
    `<a href="#not-verified">Not verified: ${notVerified.length > 0 ? count(notVerified.length, "thing") : "nothing"}</a>`,
    suite.selection && `filtered to ${codeHtml(listSome(suite.selection))}`,
    warnings.length > 0 && `<a class="warn" href="#warnings">${count(warnings.length, "warning")}</a>`,
  ];
  return `<h1 class="${ok ? "pass" : "fail"}">${markupText(title(report))}</h1>
${eachHtml([...(report.rows ? [`${report.rows.read}.`] : []), ...summaryLines(report)], (line) => `<p>${proseHtml(line)}</p>`)}<p>${links.filter(Boolean).join(" · ")}</p>`;
}

/** The faults, the known differences, and the grid that links to both. */
function storyParts(report: Report): string[] {
  const ids = [...new Set(report.scenarios.map(({ id }) => id))];
  const page = {
    against: report.against ?? "the reference",
    results: resultsByKey(report),
    isOfLogs: report.logs !== undefined,
    rows: new Map(ids.map((id, i) => [id, `s${i}`])),
  };
  const links: StoryLink[] = [];
  const told = (stories: Story[], prefix: string): string =>
    eachHtml(stories, (story, i) => {
      const id = `${prefix}${i}`;
      const members =
        story.fault?.findings.flatMap((index) => report.findings[index] ?? []) ??
        [story.texts[0]?.finding ?? [], story.others].flat();
      for (const finding of members) links.push({ id, finding });
      return storyHtml(story, id, page, { open: !story.known && stories.length === 1, whole: i < MAX_WHOLE });
    });
  const limits = { maxFields: 10 };
  const [faults, known] = [told(storiesOf(report, limits), "f"), told(knownStoriesOf(report, limits), "k")];
  const byResult = indexBy(links, ({ finding }) => [resultKey(finding.scenario, finding.engine)]);
  return [
    part("Faults", faults),
    part(
      "Where the logs part",
      eachHtml(partingTexts(report), evidenceHtml) + eachHtml(report.rows?.next ?? [], nextHtml),
    ),
    part("Known differences", known),
    report.logs ? "" : part("Scenarios", scenarioGridHtml(report, page, byResult)),
  ];
}

function tableParts({ engines, rules = [], checks = [], campaign }: Report): string[] {
  const checked = checks.map(({ id, engine, status, title: what, detail }) => [
    codeHtml(id),
    markupText(engine),
    statusHtml(status),
    markupText(detail ?? what),
  ]);
  const ruled = rules.map((rule) => [
    codeHtml(rule.id),
    ...engines.map((engine) => statusHtml(rule.engines[engine] ?? "")),
    markupText(rule.text),
  ]);
  const ops = Object.entries(campaign?.ops ?? {}).map(([op, { accepted, refused }]) => [
    codeHtml(op),
    `${accepted}`,
    `${refused}`,
  ]);
  return [
    part("Checks", tableHtml(["check", "engine", "status", "what"], checked)),
    part("Rules", tableHtml(["rule", ...engines, "text"], ruled)),
    part("Ops", tableHtml(["op", "accepted", "refused"], ops)),
  ];
}

function lockSummaryHtml(summary: LockSummary): string {
  const fields = eachHtml(
    changeTexts(summary, 20),
    ({ heading, refused, lines }) =>
      `<section><h3${refused ? ' class="fail"' : ""}>${markupText(heading)}</h3>${listHtml(lines)}</section>`,
  );
  return fields + eachHtml(closingLines(summary), (line) => `<p>${markupText(line)}</p>`);
}

/** One file that loads nothing, and reads without its script. */
export function renderHtml(report: Report): string {
  const { changes = [], notVerified, warnings } = report;
  const script = `addEventListener("DOMContentLoaded", ${pageScript});`;
  const changed = report.summary
    ? lockSummaryHtml(report.summary)
    : eachHtml(
        changes,
        ({ scenario, change, moved = [] }) =>
          `<section><h3>${markupText(scenario)}: ${CHANGE_WORDS[change]}</h3>${eachHtml(moved, (view) => findingHtml(findingText(view)))}</section>`,
      );
  const parts = [
    headHtml(report),
    ...storyParts(report),
    part("Changes", changed),
    ...tableParts(report),
    part("Lines that no scenario runs", listHtml(unrunLines(report))),
    ...MISSED_HEADINGS.map(([status, heading]) =>
      part(
        heading,
        eachHtml(
          missedTexts(report.mutants ?? [], status),
          (one) => `<section><h3>${markupText(one.heading)}</h3>${preHtml(markupText(one.lines.join("\n")))}</section>`,
        ),
      ),
    ),
    part("Warnings", listHtml(warnings)),
    part("Not verified", listHtml(notVerified.length > 0 ? notVerified : [nothingUnverified(report)])),
  ];
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${createHash("sha256").update(script).digest("base64")}'">
<title>${markupText(title(report))}</title><style>${STYLE}</style><script>${script}</script></head><body>
${parts.filter(Boolean).join("\n")}
</body></html>
`;
}
