import { CHANGES, type Language, mixedUp } from "../language.js";

const TRACE = "global::HarnessTrace.Trace";
const asStatement = (statement: string): string => `[(block ${statement}) (switch_section ${statement})]`;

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
  slips: {
    operations: [
      ["%", "((A % B + B) % B)"],
      ["/", "((A - (A % B + B) % B) / B)"],
      ["/", "((A + B / 2) / B)"],
      ["/", "((double)(A) / B)"],
    ],
    calls: [
      [/\bMath\.Round\(((?:[^(),]|\([^()]*\))+)\)/, "Math.Floor($1 + 0.5)"],
      ...mixedUp("Floor", "Truncate", "Round", "Ceiling"),
      ...mixedUp("IndexOf", "LastIndexOf"),
      ...mixedUp("First", "Last"),
    ],
  },
  tracing: {
    programs: /\b(dotnet|msbuild)\b/i,
    sites: `
[(method_declaration body: (block) @frame) (constructor_declaration body: (block) @frame) (accessor_declaration body: (block) @frame)
 (local_function_statement body: (block) @frame) (operator_declaration body: (block) @frame) (lambda_expression body: (block) @frame)]
((parameter name: (_) @parameter) @_whole (#not-match? @_whole "^out |Span<|[*]| _$|^_$"))
((expression_statement (assignment_expression left: (_) @into) @assigned) (#not-match? @assigned "=>|^_ |^var |^[(]"))
(expression_statement [(postfix_unary_expression (_) @into ["++" "--"]) (prefix_unary_expression ["++" "--"] (_) @into)] @assigned)
(${asStatement('(local_declaration_statement (_ (variable_declarator name: (_) @into "=" . (_) @assigned))) @stored')}
 (#not-match? @stored "Span|stackalloc"))
((invocation_expression function: (member_access_expression expression: (_) @into name: (_) @_verb)
                        arguments: (_ . (argument [(identifier) (binary_expression) (invocation_expression)] @assigned) .))
 (#any-of? @_verb "Add" "Push" "Enqueue"))
[(foreach_statement left: (identifier) @into body: (block) @round)
 (for_statement initializer: (variable_declaration (variable_declarator name: (_) @into)) body: (block) @round)]
([(if_statement condition: (_) @test) (while_statement condition: (_) @test) (for_statement condition: (_) @test)
  (conditional_expression condition: (_) @test)] (#not-match? @test "^(true|false)$| is |[( ]out |[^=!<>]=[^=>]"))
([(return_statement (_) @result) (arrow_expression_clause (_) @result)] (#not-match? @result "^(throw|ref) "))
${asStatement("[(expression_statement) (local_declaration_statement) (return_statement) (if_statement) (for_statement) (foreach_statement) (while_statement) (switch_statement)] @calling")}
([(method_declaration) (local_function_statement) (lambda_expression)] @untraced (#match? @untraced "\\\\b(await|yield return) "))
((_ (modifier) @_kind) @untraced (#any-of? @_kind "const" "async"))
[(attribute_list) (enum_declaration) (ERROR)] @untraced`,
    // A member may be a property, whose getter is the game's code.
    plain: /^\w+$/,
    wrap(id, capture, detail = "") {
      const step = capture === "assigned" && /(\+\+|--)$/.test(detail);
      if (step) return [`${TRACE}.Stepped(${id},`, `,${detail.at(-1)}1)`];
      if (capture === "result")
        return /^(void|ref .*|)$|Span<|\*/.test(detail) ? undefined : [`${TRACE}.Value<${detail}>(${id},`, ")"];
      return capture === "assigned" || capture === "test" ? [`${TRACE}.Value(${id},`, ")"] : undefined;
    },
    see: (id, plain) => `${TRACE}.Value(${id},${plain});`,
    at: (id) => `${TRACE}.At(${id});`,
    frame: (id) => [`int harness${id}=${TRACE}.Enter(${id});try{`, `}finally{${TRACE}.Leave(harness${id});}`],
    noise: {
      clock: /\bDateTime(Offset)?\.(Utc)?Now\b|\bTickCount(64)?\b|\.Elapsed\w*|\bGetTimestamp\(/,
      random: /\bnew Random\(\)|\bRandom\.Shared\b|\bNewGuid\(/,
      "hash-order": /\.GetHashCode\(\)|\bHashCode\.Combine\(/,
      environment: /\bEnvironment\.(GetEnvironmentVariable|ProcessorCount|ProcessId|MachineName)\b/,
      file: /\b(File\.(Read|Open)|Directory\.(Get|Enumerate))\w*\(/,
    },
  },
};
