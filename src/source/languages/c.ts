import { CHANGES, type Language, mixedUp, type Tracing } from "../language.js";

const DECLARATOR = "(function_declarator declarator: (_) @defines)";

const outline = (declarators: string): string => `
(function_definition declarator: [${DECLARATOR} (pointer_declarator ${DECLARATOR}) (pointer_declarator (pointer_declarator ${DECLARATOR})) ${declarators}]) @function
[(compound_statement) (field_declaration_list) (labeled_statement) (preproc_if) (preproc_ifdef) (preproc_else) (preproc_elif)] @block
[(if_statement) (else_clause) (switch_statement) (case_statement) (while_statement)] @condition
[(for_statement) (while_statement) (do_statement)] @loop
[(return_statement) (break_statement) (continue_statement) (goto_statement)] @exit
(return_statement (_)) @yields
(identifier) @name
(field_identifier) @member
(call_expression function: [(identifier) @call (field_expression field: (_) @call)])
(string_literal) @string
[(preproc_include) @prose (preproc_ifdef name: (_) @prose) (preproc_if condition: (_) @prose)]
["#if" "#ifdef" "#ifndef" "#else" "#elif" "#endif"] @prose
[(assignment_expression left: (_) @target) (update_expression argument: (_) @target) (field_designator) @target
 (preproc_def name: (_) @target) (enumerator name: (_) @target)]
(call_expression function: (field_expression argument: (_) @target field: (_) @_verb) (#match? @_verb ${CHANGES}))
(init_declarator declarator: (_) @target @local)
(field_expression argument: (_) @holder)
(subscript_expression . (_) . (_) @index)
[(binary_expression) (unary_expression) (conditional_expression) (update_expression) (number_literal) "+=" "-=" "*=" "/="] @computes`;

const NAMED = "[(identifier) @parameter (pointer_declarator declarator: (identifier) @parameter)]";
const asStatement = (statement: string): string => `[(compound_statement ${statement}) (case_statement ${statement})]`;
/** The types of results that are shown. Others may not be copied. */
const SCALAR =
  /^((unsigned|signed|int|long|short|char|float|double|_?[bB]ool) ?)+$|^(std::)?(\w+_t|string)$|^[uisf]\d+$/;

const tracing = (sites: string): Tracing => ({
  programs: /\b(cmake|gcc|cc|clang)\b|\+\+/,
  sites: `
(function_definition body: (compound_statement) @frame)
(function_definition declarator: [(function_declarator parameters: (_ (parameter_declaration declarator: ${NAMED})))
                                  (_ (function_declarator parameters: (_ (parameter_declaration declarator: ${NAMED}))))])
(expression_statement (assignment_expression left: (_) @into) @assigned)
${asStatement("(expression_statement (update_expression argument: (_) @into) @assigned) @stored")}
${asStatement("(declaration declarator: (init_declarator declarator: (identifier) @into value: (_) @assigned)) @stored")}
(for_statement initializer: (declaration declarator: (init_declarator declarator: (identifier) @into)) body: (compound_statement) @round)
[(for_statement condition: (binary_expression) @test) (conditional_expression condition: (binary_expression) @test)]
(return_statement (expression) @result)
${asStatement("[(expression_statement) (declaration) (return_statement) (if_statement) (for_statement) (while_statement) (switch_statement)] @calling")}
((declaration (storage_class_specifier)) @untraced)
[(enum_specifier) (array_declarator) (bitfield_clause) (ERROR)] @untraced
(case_statement value: (_) @untraced)
${sites}`,
  plain: /^(?!.*(\+\+|--))\w+((\.|->)\w+|\[[\w.>+* -]+\])*$/,
  wrap(id, capture, detail = "") {
    if (capture === "test") return [`HARNESS_TEST(${id},`, ")"];
    if (capture === "result") return SCALAR.test(detail) ? [`HARNESS_RESULT(${id},${detail},`, ")"] : undefined;
    return capture === "assigned" ? [`HARNESS_VALUE(${id},`, ")"] : undefined;
  },
  see: (id, plain) => `HARNESS_SEE(${id},${plain});`,
  at: (id) => `harness_at(${id});`,
  frame: (id) => [`HARNESS_FRAME(${id})`, ""],
  noise: {
    clock: /\b(time|clock|clock_gettime|gettimeofday|SDL_GetTicks)\(|_clock::now\(/,
    random: /\brandom_device\b|\b(arc4random|getrandom)\(/,
    address: /%p|\bu?intptr_t\b/,
    environment: /\b(getenv|getpid|gethostname)\(/,
    file: /\b(fopen|fread|readdir)\(|\bifstream\b|\bdirectory_iterator\b/,
  },
});

const slips: Language["slips"] = {
  operations: [
    ["%", "((A % B + B) % B)"],
    ["/", "((A - (A % B + B) % B) / B)"],
    ["/", "((A + B / 2) / B)"],
    ["/", "((double)(A) / B)"],
  ],
  calls: [...mixedUp("floor", "trunc", "round", "rint", "ceil"), ...mixedUp("sort", "stable_sort")],
};

export const c: Language = {
  name: "C",
  files: /\.c$/,
  grammar: "c",
  outline: outline(""),
  slips,
  tracing: tracing(
    "[(if_statement condition: (_ (expression) @test)) (while_statement condition: (_ (expression) @test))]",
  ),
};

export const cpp: Language = {
  name: "C++",
  files: /\.(cc|cpp|cxx|h|hh|hpp|hxx|inl)$/,
  grammar: "cpp",
  outline: `${outline(`(reference_declarator ${DECLARATOR})`)}
(init_declarator declarator: (identifier) @defines value: (lambda_expression)) @function
(declaration_list) @block
(catch_clause) @condition
(for_range_loop declarator: (_) @target @local) @loop
(throw_statement) @exit
(call_expression function: [(qualified_identifier name: (identifier) @call) (template_function name: (_) @call)])
(raw_string_literal) @string
[(field_initializer (field_identifier) @target) (field_declaration declarator: (_) @target default_value: (_))]`,
  slips,
  tracing: tracing(`
(lambda_expression body: (_) @frame)
(function_definition declarator: (function_declarator parameters: (_ (parameter_declaration declarator: (reference_declarator (identifier) @parameter)))))
(for_range_loop declarator: [(identifier) @into (reference_declarator (identifier) @into)] body: (compound_statement) @round)
((call_expression function: (field_expression argument: (_) @into field: (_) @_verb)
                  arguments: (_ [(identifier) (binary_expression) (call_expression)] @assigned .))
 (#any-of? @_verb "push_back" "push"))
[(if_statement condition: (_ value: (expression) @test)) (while_statement condition: (_ value: (expression) @test))]
(if_statement "constexpr" condition: (_) @untraced)
((_ (type_qualifier) @_kind) @untraced (#match? @_kind "^const(expr|eval|init)"))
[(template_argument_list) (template_parameter_list) (static_assert_declaration) (decltype) (parameter_declaration (abstract_array_declarator))] @untraced`),
};
