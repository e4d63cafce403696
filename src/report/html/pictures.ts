import type { Picture, SavedFinding } from "../../model/finding.js";
import { markupText } from "../plain-text.js";
import { codeHtml, preHtml } from "./markup.js";

const isImage = ({ mediaType }: Picture): boolean => /^image\/[\w.+-]+$/.test(mediaType);

/** In an img element, an SVG from an engine can run no script and load nothing. */
function figure(picture: Picture | undefined, caption: string): string {
  if (!picture) return "";
  const { mediaType, data } = picture;
  const image = `<img loading="lazy" tabindex="0" alt="${markupText(`${caption} at this step`)}" src="data:${markupText(mediaType)};base64,${markupText(data)}">`;
  const other = mediaType.startsWith("text/plain")
    ? preHtml(markupText(Buffer.from(data, "base64").toString()))
    : codeHtml(mediaType);
  return `<figure>${isImage(picture) ? image : other}<figcaption class="quiet">${markupText(caption)}</figcaption></figure>`;
}

/** Both engines' screenshots at a step. `id` keeps this pair's switches apart from the others'. */
export function picturesHtml({ pictures, engine }: SavedFinding, against: string, id: string): string {
  if (!pictures) return "";
  const { expected, actual, tooLarge } = pictures;
  const modes = { side: "side by side", expected: against, actual: engine, overlay: "overlaid" };
  const switches = Object.entries(expected && actual && isImage(expected) && isImage(actual) ? modes : {}).map(
    ([mode, name], i) =>
      `<label><input type="radio" name="${id}" value="${mode}"${i === 0 ? " checked" : ""}> ${markupText(name)}</label>`,
  );
  const notice = tooLarge
    ? '<p class="quiet">A screenshot is over 1.5 MB, and too large to keep here. <code>harness show --screenshots DIR</code> writes it.</p>'
    : "";
  return `<div class="pictures">${switches.join(" ")}<div class="frames">${figure(expected, against)}${figure(actual, engine)}</div>${notice}</div>`;
}
