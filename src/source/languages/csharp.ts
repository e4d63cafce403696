import { CHANGES, type Language } from "../language.js";

export const csharp: Language = {
  name: "C#",
  files: /\.cs$/,
  grammar: "c-sharp",
  outline: `
[(method_declaration name: (_) @defines) (constructor_declaration name: (_) @defines) (local_function_statement name: (_) @defines)
 (property_declaration name: (_) @defines value: (arrow_expression_clause))
 (property_declaration name: (_) @defines accessors: (_ (accessor_declaration body: (_))))] @function
[(block) (declaration_list) (switch_body) (labeled_statement)] @block
[(if_statement) "else" (switch_statement) (switch_section) (switch_expression_arm) (while_statement) (catch_clause)] @condition
[(for_statement) (foreach_statement) (while_statement) (do_statement)] @loop
[(return_statement) (break_statement) (continue_statement) (throw_statement) (yield_statement)] @exit
[(throw_statement) (throw_expression)] @throw
[(return_statement (_)) (yield_statement) (arrow_expression_clause)] @yields
(identifier) @name
(member_access_expression name: (_) @member)
[(invocation_expression function: [(identifier) @call (member_access_expression name: (identifier) @call)])
 (object_creation_expression type: (identifier) @call)]
[(string_literal) (verbatim_string_literal) (raw_string_literal)] @string
[(using_directive) (attribute_list)] @prose
[(assignment_expression left: (_) @target) (postfix_unary_expression (_) @target ["++" "--"])
 (prefix_unary_expression ["++" "--"] (_) @target) (variable_declarator name: (_) @target)]
(invocation_expression function: (member_access_expression expression: (_) @target name: (_) @_verb) (#match? @_verb ${CHANGES}))
[(local_declaration_statement (_ (variable_declarator name: (_) @local))) (foreach_statement left: (_) @target @local)]
(member_access_expression expression: (_) @holder)
(bracketed_argument_list) @index
[(binary_expression) (prefix_unary_expression) (postfix_unary_expression) (conditional_expression) (integer_literal)
 (real_literal) "+=" "-=" "*=" "/="] @computes`,
};
