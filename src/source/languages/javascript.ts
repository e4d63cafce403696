import { CHANGES, FIELD_NAME, type Language, mixedUp, REORDERS, type Tracing } from "../language.js";

const FUNCTION = "[(arrow_function) (function_expression) (generator_function)]";

const outline = (field: string): string => `
[(function_declaration name: (_) @defines) (generator_function_declaration name: (_) @defines)
 (method_definition name: (_) @defines) (function_expression name: (_) @defines)
 (variable_declarator name: (identifier) @defines value: ${FUNCTION})
 (pair key: (property_identifier) @defines value: ${FUNCTION})
 (${field} (_) @defines value: ${FUNCTION})] @function
((assignment_expression left: [(identifier) @defines (member_expression property: (_) @defines)] right: ${FUNCTION}) @function
 (#not-eq? @defines "exports"))
[(statement_block) (class_body) (switch_body)] @block
[(if_statement) (else_clause) (switch_statement) (switch_case) (switch_default) (while_statement) (catch_clause)] @condition
[(for_statement) (for_in_statement) (while_statement) (do_statement)] @loop
[(return_statement) (break_statement) (continue_statement) (throw_statement) (yield_expression)] @exit
[(return_statement (_)) (yield_expression)] @yields
(arrow_function body: (expression) @yields)
[(identifier) (shorthand_property_identifier) (shorthand_property_identifier_pattern)] @name
[(property_identifier) (private_property_identifier) (shorthand_property_identifier_pattern)] @member
(subscript_expression index: (string (string_fragment) @member (#match? @member ${FIELD_NAME})))
(call_expression function: [(identifier) @call (member_expression property: (_) @call)])
(new_expression constructor: [(identifier) @call (member_expression property: (_) @call)])
[(string) (template_string) (regex)] @string
(import_statement) @prose
[(assignment_expression left: (_) @target) (augmented_assignment_expression left: (_) @target)
 (update_expression argument: (_) @target) (unary_expression operator: "delete" argument: (_) @target)
 (pair key: (_) @target) (shorthand_property_identifier) @target (${field} (property_identifier) @target)]
(call_expression function: (member_expression object: (_) @target property: (_) @_verb) (#match? @_verb ${CHANGES}))
[(variable_declarator name: (_) @target @local) (for_in_statement left: (_) @target @local)]
[(member_expression object: (_) @holder) (subscript_expression object: (_) @holder index: (string))]
(subscript_expression index: (_) @index (#not-match? @index "^[\\"']"))
[(binary_expression) (unary_expression) (ternary_expression) (update_expression) (augmented_assignment_expression) (number)] @computes`;

/** A wrapped function would lose its name, and Node and bundlers find imports and exports by their text. */
const KEPT_AS_WRITTEN = String.raw`"^(async\\b|function\\b|class\\b|require\\(|(\\([^()]*\\)|[\\w$]+)[^=;]{0,80}=>)"`;

const tracing: Tracing = {
  programs: /\b(node|npm|npx|pnpm|yarn|tsx|tsc|esbuild)\b/,
  sites: `
([(function_declaration body: (_) @frame) (function_expression body: (_) @frame) (method_definition body: (_) @frame)
  (arrow_function body: (statement_block) @frame)] @_function
 (#not-match? @_function "^[\\\\w ]*(\\\\basync\\\\b|\\\\*)"))
[(formal_parameters (_) @parameter) (arrow_function parameter: (_) @parameter)]
((variable_declarator name: (_) @into value: (_) @assigned) (#not-match? @assigned ${KEPT_AS_WRITTEN}))
((assignment_expression left: (_) @into right: (_) @assigned)
 (#not-match? @assigned ${KEPT_AS_WRITTEN}) (#not-eq? @into "module.exports"))
[(augmented_assignment_expression left: (_) @into) (update_expression argument: (_) @into)] @assigned
((pair key: (property_identifier) @into value: [(call_expression) (binary_expression) (ternary_expression) (member_expression) (new_expression)] @assigned)
 (#not-match? @assigned ${KEPT_AS_WRITTEN}))
((call_expression function: (member_expression object: (_) @into property: (_) @_verb) arguments: (arguments (expression) @assigned .))
 (#match? @_verb ${CHANGES}))
((statement_block (expression_statement (call_expression function: (member_expression object: (identifier) @into property: (_) @_verb)) @assigned) @stored)
 (#match? @_verb ${REORDERS}))
[(for_in_statement left: (_) @into body: (statement_block) @round)
 (for_statement initializer: (_ . (variable_declarator name: (identifier) @into)) body: (statement_block) @round)]
(for_statement increment: (update_expression) @untraced body: (statement_block))
[(if_statement condition: (_ (expression) @test)) (while_statement condition: (_ (expression) @test))
 (ternary_expression condition: (_) @test)
 (for_statement condition: (binary_expression) @test)]
[(return_statement (expression) @result) (arrow_function body: (expression) @result)]
[(binary_expression [(member_expression) (subscript_expression)] @read) (arguments (member_expression) @read)
 (switch_statement value: (_ (expression) @read))]
[(statement_block (statement) @calling) (program (expression_statement) @calling) (switch_case body: (_) @calling)]
[(import_statement) (decorator)] @untraced`,
  plain: /^[\w$]+$/,
  wrap: (id, capture, text = "") => {
    // `x++` gives the value from before, and the one after is recorded.
    const step = capture === "assigned" && /^[\w$.#[\]]+(\+\+|--)$/.test(text) ? `,${text.at(-1)}1` : "";
    return capture === "calling" ? undefined : [`$harness.value(${id},(`, `)${step})`];
  },
  see: (id, plain) => `;$harness.value(${id},${plain});`,
  at: (id) => `$harness.at(${id});`,
  frame: (id) => [`const $harnessDepth=$harness.enter(${id});try{`, "}finally{$harness.leave($harnessDepth)}"],
  noise: {
    random: /\bMath\.random\b|\b(randomUUID|getRandomValues|randomBytes)\b|\bcrypto\.randomInt\b/,
    clock: /\b(Date|performance)\.now\b|\bnew Date\b(?!\([^)])|\bprocess\.(hrtime|uptime)\b/,
    environment: /\bprocess\.(env|pid)\b|\b(toLocale\w+|localeCompare|getTimezoneOffset)\(|\bIntl\./,
    file: /\b(readFile|readdir|exists|stat)Sync\(/,
  },
};

const choosing: Language["choosing"] = {
  between: (id, changed) => [`$same($mutant()===${id}?(${changed}):(`, "))"],
  finish(text, path) {
    const typed = /\.[cm]?tsx?$/.test(path) ? "<T,>(value: T): T" : "(value)";
    const chosen = /\.[cm]?tsx?$/.test(path) ? "(globalThis as any)" : "globalThis";
    return `${text}\nfunction $same${typed}{return value}\nfunction $mutant(){return ${chosen}.$harnessMutant??=Number(${chosen}.process.env.HARNESS_MUTANT??0)}\n`;
  },
};

const slips: Language["slips"] = {
  operations: [
    ["/", "Math.floor(A / B)"],
    ["/", "Math.trunc(A / B)"],
    ["%", "(((A % B) + B) % B)"],
    [">>", "A >>> B"],
    ["||", "A ?? B"],
    ["%=", "A = ((A % B) + B) % B"],
    ["/=", "A = Math.floor(A / B)"],
    ["in", "B.has(A)"],
    ["in", "B.includes(A)"],
    ...["==", "===", "!=", "!=="].map((sign): [string, string] => [
      sign,
      `JSON.stringify(A) ${sign} JSON.stringify(B)`,
    ]),
  ],
  calls: [
    ...mixedUp("floor", "trunc", "round", "ceil"),
    ...mixedUp("indexOf", "lastIndexOf"),
    ...mixedUp("find", "findLast"),
    ...mixedUp("replace", "replaceAll"),
    ...mixedUp("pop", "shift"),
    [/\.sort\(\)/, ".sort((a, b) => a - b)"],
    [/\.sort\(\(a, b\) => a - b\)/, ".sort()"],
    [/([\w$.]+)\.(sort|reverse)\(/, "[...$1].$2("],
    // What other languages do unasked: count from the end, fill a new array, give a loop the items, unpack, test for empty.
    [/(?<=[\w$\])])\[([^[\]]*-[^[\]]*)\](?! *([-+*/]?=[^=]|\+\+|--))/, ".at($1)"],
    [/\bArray\((?:[^()]|\([^()]*\))+\)(?!\.fill)/, "$&.fill(0)"],
    [/\.fill\((\[\]|(new )?Array\(.*\))\)(?=;|$)/, ".fill().map(() => $1)"],
    [/(?<=\bfor ?\((var |let |const )?\w+ )in\b/, "of"],
    [/\b(var|let|const) (\w+(, ?\w+)+) =/, "$1 [$2] ="],
    [/(?<![\w$[(,] ?)([\w$.[\]]+, ?[\w$.[\]]+) = ([^;]+,[^;]+);/, ";[$1] = [$2];"],
    [/(?<=[(!]|&& |\|\| )(?<!\w\()([A-Za-z_$][\w$.]*)(?=\) ?[{\w]| &&| \|\|)/, "$1.length"],
    [/\b(min|max)\(([\w$.]+)\)/, "$1(...$2)"],
    [/!([\w$.[\]]+) in ([\w$.]+)/, "!($1 in $2)"],
    [/\.split\((" "|' ')?\)/, ".split(/\\s+/).filter(Boolean)"],
    [/([\w$.]+) (<=?) ((?:[\w$.[\]]|\([^()]*\))+) (<=?) /, "$1 $2 $3 && $3 $4 "],
  ],
};

export const javascript: Language = {
  name: "JavaScript",
  files: /\.([cm]?js|jsx)$/,
  grammar: "javascript",
  outline: outline("field_definition"),
  tracing,
  choosing,
  slips,
};

export const typescript: Language = {
  name: "TypeScript",
  files: /\.[cm]?ts$/,
  grammar: "typescript",
  outline: `${outline("public_field_definition")}
[(type_alias_declaration) (interface_declaration) (ambient_declaration) (type_annotation)] @prose`,
  choosing,
  slips,
  tracing: { ...tracing, sites: `${tracing.sites}\n[(enum_declaration) (ambient_declaration)] @untraced` },
};

export const tsx: Language = { ...typescript, files: /\.tsx$/, grammar: "tsx" };
