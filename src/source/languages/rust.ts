import { CHANGES, type Language, mixedUp, REORDERS } from "../language.js";

export const rust: Language = {
  name: "Rust",
  files: /\.rs$/,
  grammar: "rust",
  outline: `
[(function_item name: (_) @defines) (let_declaration pattern: (identifier) @defines value: (closure_expression))] @function
[(block) (declaration_list) (match_block)] @block
[(if_expression) (else_clause) (match_expression) (match_arm) (while_expression) (let_declaration alternative: (_))] @condition
[(for_expression) (while_expression) (loop_expression)] @loop
[(return_expression) (break_expression) (continue_expression) (try_expression)] @exit
((identifier) @exit (#any-of? @exit "panic" "Err" "unreachable"))
[(return_expression (_)) @yields (block (_expression) @yields .) (match_arm value: (_) @yields)]
[(identifier) (shorthand_field_identifier)] @name
[(field_identifier) @member (token_tree "." . (identifier) @member)]
(call_expression function: [(identifier) @call (field_expression field: (_) @call) (scoped_identifier name: (_) @call)])
[(struct_expression name: (type_identifier) @call) (token_tree (identifier) @call . (token_tree "("))]
[(string_literal) (raw_string_literal)] @string
[(use_declaration) (attribute_item) (inner_attribute_item) (struct_item) (type_item) (where_clause)] @prose
[(assignment_expression left: (_) @target) (compound_assignment_expr left: (_) @target)
 (field_initializer field: (_) @target) (shorthand_field_initializer (_) @target)
 (const_item name: (_) @target) (static_item name: (_) @target)]
(token_tree (string_literal (string_content) @member @target) . ":")
(call_expression function: (field_expression value: (_) @target field: (_) @_verb) (#match? @_verb ${CHANGES}))
[(let_declaration pattern: (_) @target @local) (let_condition pattern: (_) @target @local) (for_expression pattern: (_) @target @local)]
[(field_expression value: (_) @holder) (tuple_struct_pattern type: (_) @holder)]
(index_expression . (_) . (_) @index)
[(binary_expression) (compound_assignment_expr) (range_expression) (integer_literal) (float_literal) (unary_expression "!")] @computes`,
  choosing: {
    between: (id, changed) => [`std::convert::identity(if harness_mutant() == ${id} { ${changed} } else { `, " })"],
    finish: (text) => `${text}
#[allow(dead_code)]
fn harness_mutant() -> u32 {
    static CHOSEN: std::sync::OnceLock<u32> = std::sync::OnceLock::new();
    *CHOSEN.get_or_init(|| std::env::var("HARNESS_MUTANT").map_or(0, |id| id.parse().unwrap_or(0)))
}
`,
  },
  slips: {
    operations: [
      ["%", "(A).rem_euclid(B)"],
      ["/", "(A).div_euclid(B)"],
      ["/", "((A + B / 2) / B)"],
      ["..", "A..=B"],
      ["..=", "A..B"],
    ],
    calls: [
      ...mixedUp("floor", "trunc", "round", "round_ties_even", "ceil"),
      ...mixedUp("find", "rfind"),
      ...mixedUp("position", "rposition"),
      ...mixedUp("remove", "swap_remove"),
      [/\bsort_unstable/, "sort"],
      [/\.(max|min)_by/, ".rev().$1_by"],
    ],
  },
  tracing: {
    programs: /\bcargo\b/,
    sites: `
(function_item body: (_) @frame)
(function_item parameters: (_ (parameter pattern: (_) @parameter)))
(let_declaration pattern: (_) @into value: (_) @assigned) @stored
(expression_statement [(assignment_expression left: (_) @into right: (_) @assigned)
                       (compound_assignment_expr left: (_) @into right: (_) @assigned)]) @stored
(field_initializer field: (_) @into value: [(call_expression) (binary_expression) (if_expression) (type_cast_expression)] @assigned)
((call_expression function: (field_expression value: (_) @into field: (_) @_verb) arguments: (_ (_expression) @assigned .))
 (#any-of? @_verb "push" "push_back" "insert"))
((expression_statement (call_expression function: (field_expression value: (_) @into field: (_) @_verb)) @assigned) @stored
 (#match? @_verb ${REORDERS}))
(for_expression pattern: (_) @into body: (_) @round)
[(if_expression condition: (_expression) @test) (while_expression condition: (_expression) @test)]
(return_expression (_) @result)
((function_item return_type: (_) body: (block [(_expression) (expression_statement)] @result .)) (#not-match? @result ";$|^loop|^return"))
[(binary_expression (field_expression) @read) (arguments (field_expression) @read)
 (for_expression value: [(field_expression) @read (identifier) @read (reference_expression value: (_) @read)])]
((field_expression value: (_) @read field: (_) @_verb) (#match? @_verb "^(into_)?(iter|keys|values|drain)"))
(block [(expression_statement) (let_declaration) (_expression)] @calling)
((call_expression function: (_) @_name) @pinnable (#match? @_name "(SystemTime|Instant)::now$|\\\\.elapsed$"))
[(const_item) (static_item) (enum_item) (array_type) (array_expression length: (_)) (type_arguments)
 (function_item (function_modifiers ["const" "async"])) (async_block) (const_block)] @untraced`,
    plain: /^\*?\w+(\.\w+)*$/,
    wrap(id, capture) {
      if (capture === "pinnable") return ["harness_trace::pinned(", ")"];
      return capture === "calling" || capture === "read" ? undefined : [`harness_trace::value(${id},`, ")"];
    },
    see: (id, plain) => `harness_trace::see(${id},&${plain});`,
    at: (id) => `harness_trace::at(${id});`,
    frame: (id) => [`let _harness_call=harness_trace::enter(${id});`, ""],
    noise: {
      clock: /\b(SystemTime|Instant)::now\b|\.elapsed\(\)/,
      random: /\b(thread_rng|from_entropy|from_os_rng|OsRng)\b|\brand::(random|rng)\b/,
      "hash-order": /\bRandomState\b/,
      address: /\bas \*(const|mut)\b|\bas_ptr\(|\{:p\}/,
      environment: /\benv::vars?(_os)?\(|\bprocess::id\(/,
      file: /\bfs::(read|metadata)\w*\(|\bFile::open\(/,
      thread: /\.(try_)?recv\(\)/,
    },
  },
};
