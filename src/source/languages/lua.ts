import type { Language } from "../language.js";

const LAST_NAME =
  "[(identifier) @defines (dot_index_expression field: (_) @defines) (method_index_expression method: (_) @defines)]";

export const lua: Language = {
  name: "Lua",
  files: /\.lua$/,
  grammar: "lua",
  outline: `
[(function_declaration name: ${LAST_NAME})
 (assignment_statement (variable_list . ${LAST_NAME} .) (expression_list . (function_definition) .))
 (field name: (identifier) @defines value: (function_definition))] @function
(block) @block
[(if_statement) (elseif_statement) (else_statement) (while_statement)] @condition
[(for_statement) (while_statement) (repeat_statement)] @loop
[(return_statement) (break_statement) (goto_statement)] @exit
((function_call name: (identifier) @_name) @exit (#eq? @_name "error"))
(return_statement (_)) @yields
((identifier) @name (#not-eq? @name "self"))
[(dot_index_expression field: (_) @member) (field name: (identifier) @member)]
(function_call name: ${LAST_NAME.replaceAll("@defines", "@call")})
(string) @string
"end" @prose
[(variable_list) @target (field name: (_) @target) (for_numeric_clause name: (_) @target @local)]
[(variable_declaration (assignment_statement (variable_list) @local)) (for_generic_clause (variable_list) @local)]
(dot_index_expression table: (_) @holder)
(bracket_index_expression field: (_) @index)
[(binary_expression) (unary_expression) (number)] @computes`,
};
