import ts from "typescript";

const PYTHON = /"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|#.*/g;
const RUST = /r#".*?"#|"(?:\\.|[^"\\])*"|\/\/.*/g;

const fill = (text: string, filler: string): string => text.replace(/[^\n]/g, filler);

/** Only a parser can tell a regular expression from a division. */
function maskScript(file: string, source: string): string {
  const tree = ts.createSourceFile(file, source, ts.ScriptTarget.Latest, true);
  let code = "";
  function visit(node: ts.Node): void {
    if (ts.isJSDoc(node)) return;
    if (ts.isToken(node)) {
      const isText = ts.isStringLiteral(node) || ts.isRegularExpressionLiteral(node) || ts.isTemplateLiteralToken(node);
      code += fill(source.slice(code.length, node.getStart()), " ");
      code += isText ? fill(node.getText(), "_") : node.getText();
    } else node.getChildren().forEach(visit);
  }
  visit(tree);
  return code;
}

/** The source with `_` over its strings and spaces over its comments, so that no operator is looked for there. */
export function mask(file: string, source: string): string {
  const pattern = file.endsWith(".py") ? PYTHON : file.endsWith(".rs") ? RUST : undefined;
  if (!pattern) return maskScript(file, source);
  return source.replace(pattern, (text) => fill(text, /^[#/]/.test(text) ? " " : "_"));
}
