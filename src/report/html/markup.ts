// Small pieces of a page. Whatever takes `raw` escapes it; all else takes HTML.
import { markupText } from "../plain-text.js";

export const eachHtml = <T>(items: readonly T[], html: (item: T, index: number) => string): string =>
  items.map(html).join("\n");
export const codeHtml = (raw: string): string => `<code>${markupText(raw)}</code>`;
/** A sentence of ours, in which backticks mark a command. */
export const proseHtml = (raw: string): string => markupText(raw).replace(/`([^`]+)`/g, "<code>$1</code>");
export const statusHtml = (raw: string, word = raw.replace("-", " ")): string =>
  `<span class="${markupText(raw)}">${markupText(word)}</span>`;
/** A browser drops a line break that comes first in a `pre`. */
export const preHtml = (html: string): string => `<pre>\n${html}</pre>`;

export function listHtml(raw: readonly string[], most = 500): string {
  const more =
    raw.length > most ? `<li class="quiet">and ${raw.length - most} more, which a JSON report lists</li>` : "";
  return raw.length > 0
    ? `<ul>${eachHtml(raw.slice(0, most), (line) => `<li>${proseHtml(line)}</li>`)}${more}</ul>`
    : "";
}

export function tableHtml(rawHead: readonly string[], rows: readonly string[][]): string {
  const row = ([first, ...rest]: string[]): string =>
    `<tr><th scope="row">${first}</th>${rest.map((cell) => `<td>${cell}</td>`).join("")}</tr>`;
  const head = rawHead.map((name) => `<th>${markupText(name)}</th>`).join("");
  return rows.length > 0
    ? `<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${eachHtml(rows, row)}</tbody></table></div>`
    : "";
}
