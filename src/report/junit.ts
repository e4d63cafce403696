import type { Report } from "../model/report.js";
import { markupText } from "./plain-text.js";
import { type Group, groupsOf, resultKey } from "./stories.js";
import { nothingUnverified, summaryLines } from "./summary.js";

interface Case {
  name: string;
  engine: string;
  failure?: { message: string; type: string; body: string };
  skipped?: string;
}

function groupBody({ texts, rules, next }: Group): string {
  const lines = texts.flatMap(({ heading, place, fields, notes }) => [
    heading,
    ...(place ? [`  ${place}`] : []),
    ...fields.map(({ path, expected, actual }) => `  ${path}: expected ${expected}, actual ${actual}`),
    ...notes.map(({ name, text }) => `  ${name}: ${text}`),
  ]);
  return [...lines, ...rules.map((rule) => `rule: ${rule}`), ...next.map((command) => `next: ${command}`)].join("\n");
}

/** A known divergence is no pass, so it shows as skipped. A finding outside any scenario is a case of its own. */
function casesOf(report: Report): Case[] {
  const cases = new Map<string, Case>();
  const add = (one: Case): unknown => cases.set(resultKey(one.name, one.engine), one);
  for (const { id, engine, status } of report.scenarios)
    add({ name: id, engine, skipped: status === "skip" ? "skipped" : undefined });
  for (const { id, engine, status, detail } of report.checks ?? []) {
    const failure = status === "fail" ? { message: detail ?? id, type: "selftest", body: "" } : undefined;
    add({ name: id, engine, failure, skipped: status === "not-checked" ? detail : undefined });
  }
  for (const group of groupsOf(report)) {
    const { heading = "", finding } = group.texts.find((text) => !text.finding.known) ?? group.texts[0] ?? {};
    const failure = { message: heading, type: finding?.kind ?? "", body: groupBody(group) };
    add({
      name: group.scenario,
      engine: group.engine,
      ...(group.known ? { skipped: `known: ${finding?.why}` } : { failure }),
    });
  }
  if (!report.ok && ![...cases.values()].some(({ failure }) => failure)) {
    add({
      name: `harness ${report.command}`,
      engine: "",
      failure: { message: summaryLines(report).join(" "), type: "harness", body: "" },
    });
  }
  return [...cases.values()];
}

const having = (cases: Case[], member: "failure" | "skipped"): number =>
  cases.filter((one) => one[member] !== undefined).length;

/** Jenkins's schema allows `skipped` on a suite, and not on the root. */
const counts = (cases: Case[]): string => `tests="${cases.length}" failures="${having(cases, "failure")}" errors="0"`;

function caseXml({ name, engine, failure, skipped }: Case): string {
  const open = `    <testcase classname="${markupText(engine || "suite")}" name="${markupText(name)}"`;
  if (failure)
    return `${open}><failure type="${failure.type}" message="${markupText(failure.message)}">${markupText(failure.body)}</failure></testcase>`;
  return skipped === undefined ? `${open}/>` : `${open}><skipped message="${markupText(skipped)}"/></testcase>`;
}

export function renderJunit(report: Report): string {
  const cases = casesOf(report);
  const engines = [...new Set([...cases.map(({ engine }) => engine), ...report.engines])];
  const unverified = report.notVerified.length > 0 ? report.notVerified : [nothingUnverified(report)];
  const closing = [
    ...report.warnings.map((line) => `Warning: ${line}`),
    ...unverified.map((line) => `Not verified: ${line}`),
  ];
  const suites = (engines.length > 0 ? engines : [""]).flatMap((engine, i, all) => {
    const own = cases.filter((one) => one.engine === engine);
    const output = i === all.length - 1 ? [`    <system-out>${markupText(closing.join("\n"))}</system-out>`] : [];
    return [
      `  <testsuite name="${markupText(engine || "suite")}" ${counts(own)} skipped="${having(own, "skipped")}">`,
      ...own.map(caseXml),
      ...output,
      "  </testsuite>",
    ];
  });
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites name="harness ${report.command}" ${counts(cases)}>`,
    ...suites,
    "</testsuites>",
    "",
  ].join("\n");
}
