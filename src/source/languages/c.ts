import { CHANGES, type Language } from "../language.js";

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

export const c: Language = { name: "C", files: /\.c$/, grammar: "c", outline: outline("") };

export const cpp: Language = {
  name: "C++",
  files: /\.(cc|cpp|cxx|h|hh|hpp|hxx|inl)$/,
  grammar: "cpp",
  outline: `${outline(`(reference_declarator ${DECLARATOR})`)}
(init_declarator declarator: (identifier) @defines value: (lambda_expression)) @function
(declaration_list) @block
(catch_clause) @condition
(for_range_loop declarator: (_) @target @local) @loop
(throw_statement) @exit @throw
(call_expression function: [(qualified_identifier name: (identifier) @call) (template_function name: (_) @call)])
(raw_string_literal) @string
[(field_initializer (field_identifier) @target) (field_declaration declarator: (_) @target default_value: (_))]`,
};
