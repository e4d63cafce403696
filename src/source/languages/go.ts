import { CHANGES, FIELD_NAME, type Language, mixedUp } from "../language.js";

export const go: Language = {
  name: "Go",
  files: /(?<!_test)\.go$/,
  grammar: "go",
  outline: `
[(function_declaration name: (_) @defines) (method_declaration name: (_) @defines)
 (short_var_declaration left: (_ . (identifier) @defines .) right: (_ . (func_literal) .))
 (assignment_statement left: (_ . (identifier) @defines .) right: (_ . (func_literal) .))
 (var_spec name: (_) @defines value: (_ . (func_literal) .))] @function
[(block) (statement_list) (labeled_statement)] @block
[(if_statement) "else" (expression_switch_statement) (type_switch_statement) (expression_case) (type_case) (default_case)] @condition
(for_statement) @loop
[(return_statement) (break_statement) (continue_statement) (goto_statement)] @exit
((call_expression function: (identifier) @_name) @exit (#eq? @_name "panic"))
(return_statement (_)) @yields
(identifier) @name
[(field_identifier) @member (keyed_element . (literal_element (identifier) @member))]
([(index_expression index: (_ (interpreted_string_literal_content) @member))
  (keyed_element . (literal_element (_ (interpreted_string_literal_content) @member)))] (#match? @member ${FIELD_NAME}))
(call_expression function: [(identifier) @call (selector_expression field: (_) @call)])
(composite_literal type: (type_identifier) @call)
[(interpreted_string_literal) (raw_string_literal)] @string
[(import_declaration) (package_clause) (type_declaration)] @prose
[(assignment_statement left: (_) @target) (inc_statement (_) @target) (dec_statement (_) @target) (keyed_element . (_) @target)]
(call_expression function: (selector_expression operand: (_) @target field: (_) @_verb) (#match? @_verb ${CHANGES}))
[(short_var_declaration left: (_) @target @local) (range_clause left: (_) @target @local)
 (var_spec name: (_) @target @local) (const_spec name: (_) @target @local)]
[(selector_expression operand: (_) @holder) (index_expression operand: (_) @holder index: (interpreted_string_literal))]
(index_expression index: (_) @index (#not-match? @index "^\\""))
[(binary_expression) (inc_statement) (dec_statement) (int_literal) (float_literal) "+=" "-=" "*=" "/=" "!"] @computes`,
  slips: {
    operations: [
      ["%", "((A%B + B) % B)"],
      ["/", "((A - (A%B+B)%B) / B)"],
      ["/", "((A + B/2) / B)"],
    ],
    calls: [
      [/\bmath\.Round\(((?:[^()]|\([^()]*\))+)\)/, "math.Floor($1 + 0.5)"],
      ...mixedUp("Floor", "Trunc", "Round", "RoundToEven", "Ceil"),
      ...mixedUp("Slice", "SliceStable"),
      ...mixedUp("SortFunc", "SortStableFunc"),
      ...mixedUp("Index", "LastIndex"),
      [/\b(float\d\d)\(([\w.]+) ?\/ ?([\w.]+)\)/, "$1($2) / $1($3)"],
      [/,omitempty/, ""],
    ],
  },
  tracing: {
    programs: /\bgo (build|run|install)\b/,
    sites: `
[(function_declaration body: (_) @frame) (method_declaration body: (_) @frame) (func_literal body: (_) @frame)]
(_ parameters: (_ [(parameter_declaration name: (_) @parameter) (variadic_parameter_declaration name: (_) @parameter)]))
(statement_list [(assignment_statement left: (_ (_) @into) right: (_) @assigned)
                 (short_var_declaration left: (_ (_) @into) right: (_) @assigned)
                 (var_declaration (var_spec name: (_) @into value: (_) @assigned))
                 (inc_statement (_) @into @assigned) (dec_statement (_) @into @assigned)] @stored)
((statement_list (expression_statement (call_expression function: (_) @_verb arguments: (_ . (_) @into)) @assigned) @stored)
 (#match? @_verb "^(sort[.]|slices[.](Sort|Reverse))"))
(for_statement [(range_clause left: (_ (identifier) @into))
                (for_clause initializer: (short_var_declaration left: (_ (identifier) @into)))] body: (_) @round)
[(if_statement condition: (_) @test) (for_clause condition: (_) @test) (for_statement . (binary_expression) @test)]
(return_statement (expression_list (_) @result))
[(binary_expression (selector_expression) @read) (argument_list (selector_expression) @read)
 (range_clause right: [(selector_expression) (identifier)] @read)]
(statement_list (_) @calling)
((call_expression function: (selector_expression) @_name) @pinnable (#any-of? @_name "time.Now" "time.Since"))
[(const_declaration) (type_declaration) (array_type)] @untraced`,
    plain: /^\*?\w+(\.\w+|\[[\w. +*"-]+\])*$/,
    wrap(id, capture, type) {
      if (capture === "test") return [`harnesstrace.Test(${id},`, ")"];
      if (capture === "pinnable")
        return ["harnesstrace.Pinned(", `).(time.${type === "time.Now" ? "Time" : "Duration"})`];
      // With the declared type, `nil` and untyped constants stay what they were.
      const typed = `func(v ${type}) ${type}{harnesstrace.See(${id},v);return v}(`;
      return capture === "result" && type ? [typed, ")"] : undefined;
    },
    see: (id, plain) => `;harnesstrace.Read(${id},func() interface{}{return ${plain}});`,
    at: (id) => `harnesstrace.At(${id});`,
    frame: (id) => [`defer harnesstrace.Leave(harnesstrace.Enter(${id}));`, ""],
    noise: {
      clock: /\btime\.(Now|Since|Until)\(/,
      random: /\brand\.(?!New)[A-Z]\w*\(/,
      address: /%p|\bunsafe\.Pointer\(|\.Pointer\(\)/,
      environment: /\bos\.(Getenv|LookupEnv|Environ|Getpid|Hostname)\(|\bruntime\.NumCPU\(/,
      file: /\b(os|ioutil)\.(ReadFile|ReadDir|Open|Stat)\(/,
      thread: /<-/,
    },
  },
};
