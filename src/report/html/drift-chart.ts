import type { Json } from "../../json/json.js";
import type { Drift } from "../../model/evidence.js";
import type { SavedFinding } from "../../model/finding.js";
import { markupText } from "../plain-text.js";
import { codeHtml } from "./markup.js";

type Role = "expected" | "actual";

/** Two ends of a scale, each to a hundredth of it. A whole number keeps all of its own. */
function scaleLabels(low: number, high: number): string[] {
  const shown = (digits: number): string[] =>
    [high, low].map((value) => String(Number.isInteger(value) ? value : Number(value.toPrecision(digits))));
  let digits = 6;
  const isNear = (label: string, i: number): boolean =>
    Math.abs(Number(label) - (i === 0 ? high : low)) <= (high - low) / 100;
  while (digits < 17 && low !== high && !shown(digits).every(isNear)) digits++;
  return shown(digits);
}

/** Where each point stands, from 0 to 100: by its tick, or in even steps where ticks do not tell the points apart. */
function positions(
  { points }: Drift,
  tick: number | undefined,
  label: string | undefined,
): { xs: number[]; first: number; axis: string[] } {
  const [start = 0, last = 0] = [points[0]?.tick, points.at(-1)?.tick];
  const byTick = new Set(points.map((point) => point.tick)).size * 2 > points.length && last > start;
  const xOf = (at: number): number => Math.max(0, Math.min(100, (100 * (at - start)) / (last - start)));
  const xs = points.map((point, i) => (byTick ? xOf(point.tick) : (100 * i) / Math.max(1, points.length - 1)));
  const axis = [0, 0.5, 1].map((share) =>
    byTick
      ? `tick ${Math.round(start + share * (last - start))}`
      : (points[Math.round(share * (points.length - 1))]?.label ?? ""),
  );
  const atLabel = xs[points.findIndex((point) => point.label === label)] ?? 0;
  return { xs, axis, first: byTick && tick !== undefined ? xOf(tick) : atLabel };
}

/** The lines stretch with the page, and their labels, being HTML, do not. */
function plot(name: string, series: [string, (number | undefined)[]][], xs: number[], first: number): string {
  const values = series.flatMap(([, ys]) => ys.filter((y) => y !== undefined));
  if (values.length === 0) return "";
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const height = (y: number): string =>
    (high === low ? 50 : 96 - 92 * ((y / 2 - low / 2) / (high / 2 - low / 2))).toFixed(1);
  const path = (ys: (number | undefined)[]): string =>
    ys
      .map((y, i) =>
        y === undefined ? "" : `${ys[i - 1] === undefined ? "M" : "L"}${xs[i]?.toFixed(1)} ${height(y)}h0`,
      )
      .join("");
  const scale = scaleLabels(low, high).map((label) => `<span>${label}</span>`);
  const lines = series.map(([role, ys]) => `<path class="${role}" d="${path(ys)}"/>`);
  return `<div class="plot ${name}"><span class="scale quiet">${scale.join("")}</span>
<svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="${name} over the checkpoints"><path class="first" d="M${first.toFixed(1)} 0v100"/>${lines.join("")}<path class="cursor"/></svg></div>`;
}

/** A fault's root field over the checkpoints, and how far the difference has spread. */
export function driftHtml({ drift, tick, label }: SavedFinding): string {
  if (!drift || drift.points.length < 2) return "";
  const { path, points, of } = drift;
  const { xs, first, axis } = positions(drift, tick, label);
  const valuesOf = (role: Role): [string, (number | undefined)[]] => [
    role,
    points.map((point) => (typeof point[role] === "number" ? point[role] : undefined)),
  ];
  const shown = (value: Json | undefined): string => markupText(value === undefined ? "(absent)" : String(value));
  const rows = points.map(
    (point, i) =>
      `<tr data-x="${xs[i]?.toFixed(3)}"><td>${markupText(point.label)}</td><td>${point.tick}</td><td>${shown(point.expected)}</td><td>${shown(point.actual)}</td><td>${point.differing}</td></tr>`,
  );
  const start = Math.max(
    0,
    points.findIndex(({ differing }) => differing > 0),
  );
  const values = plot("values", [valuesOf("expected"), valuesOf("actual")], xs, first);
  const gaps = points.map(({ expected, actual }) =>
    typeof expected === "number" && typeof actual === "number" ? actual - expected : undefined,
  );
  const gap = values && plot("gap", [["differing", gaps]], xs, first);
  const leftOut = points.length < of ? ` ${points.length} of ${of} checkpoints are shown.` : "";
  return `<figure class="drift"><figcaption>${codeHtml(path)}${values ? ' <span class="key expected">expected</span> <span class="key actual">actual</span>' : " is no number, so it is not plotted."}
<span class="key first">first differs${tick === undefined ? "" : ` at tick ${tick}`}</span></figcaption>
${values}${gap && `<p class="quiet">Actual less expected.</p>${gap}`}<p class="quiet">Fields that differ, from ${markupText(points[0]?.label ?? "")} to ${markupText(points.at(-1)?.label ?? "")}.${leftOut}</p>
${plot("spread", [["differing", points.map(({ differing }) => differing)]], xs, first)}
<div class="axis quiet">${axis.map((mark) => `<span>${markupText(mark)}</span>`).join("")}</div>
<input type="range" class="scripted" min="0" max="100" step="any" value="${xs[start]}" aria-label="Checkpoint"><output class="scripted"></output>
<details><summary>The same as a table</summary><div class="scroll"><table><thead><tr><th>checkpoint</th><th>tick</th><th>expected</th><th>actual</th><th>fields that differ</th></tr></thead><tbody>${rows.join("\n")}</tbody></table></div></details></figure>`;
}
