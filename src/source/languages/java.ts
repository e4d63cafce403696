import { CHANGES, type Language, mixedUp } from "../language.js";

const asStatement = (statement: string): string =>
  `[(block ${statement}) (constructor_body ${statement}) (switch_block_statement_group ${statement})]`;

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
  slips: {
    operations: [
      ["%", "Math.floorMod(A, B)"],
      ["/", "Math.floorDiv(A, B)"],
      ["/", "((A + B / 2) / B)"],
      ["/", "((double) (A) / B)"],
      ["==", "java.util.Objects.equals(A, B)"],
      [">>", "A >>> B"],
    ],
    calls: [...mixedUp("floor", "round", "rint", "ceil"), ...mixedUp("indexOf", "lastIndexOf")],
  },
  tracing: {
    programs: /\b(javac?|mvnw?|gradlew?)\b/,
    sites: `
[(method_declaration body: (_) @frame) (lambda_expression body: (block) @frame)]
((constructor_declaration body: (_) @frame) (#not-match? @frame "\\\\b(super|this) ?[(]"))
(formal_parameter name: (_) @parameter)
(expression_statement (assignment_expression left: (_) @into) @assigned)
${asStatement("(expression_statement (update_expression (_) @into) @assigned) @stored")}
${asStatement("(local_variable_declaration declarator: (_ name: (_) @into value: (_) @assigned)) @stored")}
((method_invocation object: (_) @into name: (_) @_verb arguments: (_ . [(identifier) (binary_expression) (method_invocation)] @assigned .))
 (#any-of? @_verb "add" "push" "addLast"))
[(enhanced_for_statement name: (_) @into body: (block) @round)
 (for_statement init: (local_variable_declaration declarator: (_ name: (_) @into value: (_))) body: (block) @round)]
([(if_statement condition: (_ (_) @test)) (while_statement condition: (_ (_) @test)) (for_statement condition: (_) @test)
  (ternary_expression condition: (_) @test)] (#not-match? @test "^(true|false)$|instanceof|[^=!<>]=[^=]"))
(return_statement (_) @result)
${asStatement("[(expression_statement) (local_variable_declaration) (return_statement) (if_statement) (for_statement) (enhanced_for_statement) (while_statement)] @calling")}
((method_invocation name: (_) @_name) @pinnable (#any-of? @_name "currentTimeMillis" "nanoTime"))
[(annotation) (switch_label)] @untraced`,
    plain: /^(?!.*(\+\+|--))\w+(\.\w+|\[[\w. +*-]+\])*$/,
    wrap(id, capture, detail) {
      if (capture === "test") return [`harnesstrace.Trace.test(${id},`, ")"];
      if (capture === "pinnable") return ["harnesstrace.Trace.pinned(", ")"];
      const cast = capture === "result" && /^[a-z]+$/.test(detail ?? "") ? `(${detail})` : "";
      const isWrapped = capture === "assigned" || (capture === "result" && detail);
      return isWrapped ? [`harnesstrace.Trace.value(${id},${cast}(`, "))"] : undefined;
    },
    see: (id, plain) => `harnesstrace.Trace.see(${id},${plain});`,
    at: (id) => `harnesstrace.Trace.at(${id});`,
    frame: (id) => [
      `final int harness${id}=harnesstrace.Trace.enter(${id});try{`,
      `}finally{harnesstrace.Trace.leave(harness${id});}`,
    ],
    noise: {
      clock: /\b(currentTimeMillis|nanoTime)\(|\.now\(\)|\bnew Date\(\)/,
      random: /\bMath\.random\(|\bnew Random\(\)|\b(ThreadLocalRandom|SecureRandom|randomUUID)\b/,
      address: /\bidentityHashCode\(/,
      environment: /\bSystem\.get(env|Property)\(|\bavailableProcessors\(/,
      file: /\bFiles\.(read|list|walk)\w*\(|\.listFiles\(/,
    },
  },
};
