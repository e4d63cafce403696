import { CHANGES, FIELD_NAME, type Language, mixedUp, REORDERS } from "../language.js";

export const python: Language = {
  name: "Python",
  files: /\.pyw?$/,
  grammar: "python",
  outline: `
[(function_definition name: (_) @defines) (decorated_definition (function_definition name: (_) @defines))] @function
(block) @block
[(if_statement) (elif_clause) (else_clause) (match_statement) (case_clause) (while_statement) (except_clause)] @condition
[(for_statement) (while_statement)] @loop
[(return_statement) (break_statement) (continue_statement) (raise_statement) (yield)] @exit
[(return_statement (_)) (yield)] @yields
((identifier) @name (#not-any-of? @name "self" "cls"))
[(attribute attribute: (_) @member) (keyword_argument name: (_) @member)]
([(subscript subscript: (string (string_content) @member)) (pair key: (string (string_content) @member))]
 (#match? @member ${FIELD_NAME}))
(call function: [(identifier) @call (attribute attribute: (_) @call)])
(string) @string
[(expression_statement . (string) .) (import_statement) (import_from_statement) (type)] @prose
[(assignment left: (_) @target) (augmented_assignment left: (_) @target) (named_expression name: (_) @target)
 (delete_statement (_) @target) (pair key: (string) @target) (keyword_argument name: (_) @target)]
(call function: (attribute object: (_) @target attribute: (_) @_verb) (#match? @_verb ${CHANGES}))
[(for_statement left: (_) @target @local) (for_in_clause left: (_) @target @local)]
[(attribute object: (_) @holder) (subscript value: (_) @holder subscript: (string))]
(subscript subscript: (_) @index (#not-match? @index "^[\\"']"))
[(binary_operator) (comparison_operator) (boolean_operator) (not_operator) (unary_operator) (conditional_expression)
 (augmented_assignment) (integer) (float)] @computes`,
  slips: {
    operations: [
      ["//", "int(A / B)"],
      ["/", "A // B"],
      ["%", "(A - B * int(A / B))"],
    ],
    calls: [
      [/\bround\(((?:[^(),]|\([^()]*\))+)\)/, "int(($1 + 0.5) // 1)"],
      [/\bint\(((?:[^(),]|\([^()]*\))+)\)/, "int(($1) // 1)"],
      [/\bsorted\(((?:[^(),]|\([^()]*\))+)\)/, "sorted($1, key=str)"],
      ...mixedUp("int", "round"),
      ...mixedUp("floor", "trunc", "ceil"),
      ...mixedUp("find", "rfind"),
      ...mixedUp("bisect_left", "bisect_right"),
    ],
  },
  tracing: {
    programs: /\b(python[\d.]*|pypy\d*|py|uv|poetry)\b/,
    sites: `
(function_definition body: (_) @frame)
(parameters (_) @parameter)
(assignment left: (_) @into right: [(expression) (expression_list)] @assigned)
(expression_statement (augmented_assignment left: (_) @into right: (_) @assigned)) @stored
((expression_statement (call function: (attribute object: (_) @into attribute: (_) @_verb) arguments: (argument_list . (keyword_argument)? .)) @assigned) @stored
 (#match? @_verb ${REORDERS}))
(named_expression name: (_) @into value: (_) @assigned)
(pair key: (string) @into value: [(call) (binary_operator) (conditional_expression) (attribute)] @assigned)
((call function: (attribute object: (_) @into attribute: (_) @_verb) arguments: (argument_list (expression) @assigned .))
 (#match? @_verb ${CHANGES}) (#not-match? @assigned "^[*]"))
[(for_statement left: (_) @into right: (_) @iterated) (for_in_clause left: (_) @into right: (_) @iterated)]
[(if_statement condition: (_) @test) (elif_clause condition: (_) @test) (while_statement condition: (_) @test)
 (conditional_expression . (_) . (_) @test) (if_clause (_) @test)]
[(return_statement (_) @result) (lambda body: (_) @result)]
[(binary_operator [(attribute) (subscript)] @read) (comparison_operator [(attribute) (subscript)] @read)
 (argument_list (attribute) @read)]
(call function: (_) @calling)
[(string) (type) (decorator) (for_statement "async") (for_in_clause "async")] @untraced`,
    plain: /^\w+(\.\w+|\[(-?\w+( ?[-+] ?\d+)?|"\w*"|'\w*')\])*$/,
    wrap: (id, capture) => [`_harness_${{ iterated: "each", calling: "at" }[capture] ?? "value"}(${id},(`, "))"],
    // Attributes and items are looked up by the runtime, which runs no code of the game for them.
    see: (id, plain) => `;_harness_field(${id},${plain.replace(/\.(\w+)/g, ',"$1"').replaceAll("[", ",[")})`,
    noise: {
      random: /\brandom\.\w+\(|\b(Random|default_rng)\(\)|\b(uuid[14]|urandom)\(|\bsecrets\./,
      clock: /\b(time|monotonic|perf_counter|process_time)(_ns)?\(\)|\.(now|utcnow|today)\(/,
      address: /(?<![\w.])id\(|\bkey=id\b/,
      "hash-order": /(?<![\w.])(hash|set|frozenset)\(|\{[^{}:]*\bfor\b/,
      environment: /\b(environ|getenv|getpid)\b|\blocale\./,
      file: /(?<![\w.])open\(|\b(listdir|scandir|glob|iterdir|read_text|read_bytes|exists|isfile)\(/,
    },
  },
};
