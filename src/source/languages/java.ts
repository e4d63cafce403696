import { CHANGES, type Language } from "../language.js";

export const java: Language = {
  name: "Java",
  files: /\.java$/,
  grammar: "java",
  outline: `
[(method_declaration name: (_) @defines body: (_)) (constructor_declaration name: (_) @defines)] @function
[(block) (class_body) (constructor_body) (switch_block) (labeled_statement)] @block
[(if_statement) "else" (switch_expression) (switch_label) (while_statement) (catch_clause)] @condition
[(for_statement) (enhanced_for_statement) (while_statement) (do_statement)] @loop
[(return_statement) (break_statement) (continue_statement) (throw_statement)] @exit
(throw_statement) @throw
[(return_statement (_)) (yield_statement)] @yields
(identifier) @name
(field_access field: (_) @member)
[(method_invocation name: (_) @call) (object_creation_expression type: (type_identifier) @call)]
(string_literal) @string
[(import_declaration) (package_declaration) (annotation) (marker_annotation)] @prose
[(assignment_expression left: (_) @target) (update_expression (_) @target) (variable_declarator name: (_) @target)]
(method_invocation object: (_) @target name: (_) @_verb (#match? @_verb ${CHANGES}))
[(local_variable_declaration (variable_declarator name: (_) @local)) (enhanced_for_statement name: (_) @target @local)]
(field_access object: (_) @holder)
(array_access index: (_) @index)
[(binary_expression) (unary_expression) (ternary_expression) (update_expression) (decimal_integer_literal)
 (decimal_floating_point_literal) "+=" "-=" "*=" "/="] @computes`,
};
