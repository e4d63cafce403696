import { createScanner } from "jsonc-parser";

/** The same text with spaces for its comments and trailing commas, so that every offset stays true. */
export function blankComments(text: string): string {
  const scanner = createScanner(text);
  const pieces: string[] = [];
  let previous = "";
  /** The index in `pieces` of a comma that follows a value, while nothing but space follows it. */
  let comma: number | undefined;
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    const isComment = /^\/[/*]/.test(token) && !scanner.getTokenError();
    pieces.push(isComment ? token.replace(/[^\r\n]/g, " ") : token);
    if (isComment || token.trim() === "") continue;
    if (comma !== undefined && (token === "]" || token === "}")) pieces[comma] = " ";
    comma = token === "," && !"[{,:".includes(previous) ? pieces.length - 1 : undefined;
    previous = token;
  }
  return pieces.join("");
}
