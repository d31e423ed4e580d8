; JavaScript, and all that TypeScript shares with it.

(comment) @comment
(hash_bang_line) @header
(program (expression_statement (string)) @header)

; Functions

[
  (arrow_function)
  (function_declaration)
  (function_expression)
  (generator_function)
  (generator_function_declaration)
  (method_definition)
] @function
([
  (function_declaration name: (_) @_name)
  (function_expression name: (_) @_name)
  (generator_function name: (_) @_name)
  (generator_function_declaration name: (_) @_name)
  (method_definition name: (_) @_name)
] @_function (#set! @_function name "$_name"))
([
  (variable_declarator name: (identifier) @_name value: (_) @_value)
  (pair key: (property_identifier) @_name value: (_) @_value)
  (assignment_expression left: (identifier) @_name right: (_) @_value)
  (assignment_expression left: (member_expression property: (_) @_name) right: (_) @_value)
  (class_body (_ [(property_identifier) (private_property_identifier)] @_name value: (_) @_value))
] (#is? @_value function) (#set! @_value name "$_name"))

; Never mutated

[(import_statement) (export_clause) (namespace_export) (decorator)] @ignore
(export_statement source: (_)) @ignore
(expression_statement (string)) @ignore
(pair key: [(string) (number)] @ignore)
(pair_pattern key: [(string) (number)] @ignore)
(method_definition name: [(string) (number)] @ignore)
(throw_statement (_) @ignore)
((new_expression constructor: (_) @_class) @ignore (#match? @_class "^[\\w.]*(Error|Exception)$"))
((call_expression function: (_) @_callee) @ignore
  (#match? @_callee "^(require|require\\.resolve|import|\\w*Error)$"))
((call_expression function: (_) @_callee) @ignore @logging
  (#match? @_callee "^(\\w+\\.)?[_#]?(console|log|logger|logging|LOG|LOGGER)\\??\\.\\w+$"))
((if_statement condition: (_) @_test) @ignore (#match? @_test "^\\(require\\.main ===? module\\)$"))
((expression_statement (_) @_call) @logging (#is? @_call logging))
((statement_block (_) @_only) @logging (#is? @_only logging) (#is? @_only first) (#is? @_only last))
((if_statement condition: (_) @ignore consequence: (_) @_body !alternative) (#is? @_body logging))

; Values

[(null) (undefined)] @empty
((unary_expression operator: "void") @empty)
[(true) (false) (number) (string) (template_string) (regex)] @literal
[(string) (template_string)] @text
((binary_expression operator: "+" right: (_) @_part) @text (#is? @_part text))
((binary_expression left: (_) @_part operator: "+") @text (#is? @_part text))

([(true) (false)] @swap_boolean (#set! swap "true false"))
((number) @swap_integer (#set! swap "0 1 0n 1n"))
((string "\"") @empty_string (#set! to "\"\""))
((string "'") @empty_string (#set! to "''"))
((template_string) @empty_string (#set! to "``"))

; Signs

(binary_expression operator: ["==" "!=" "===" "!=="] @negate_equality
  (#set! swap "== != === !==")) @equality
(binary_expression operator: ["&&" "||"] @swap_logical (#set! swap "&& ||"))
(binary_expression operator: ["<" ">" "<=" ">="] @swap_comparison (#set! swap "< > <= >="))
; Adding 0 is subtracting it, and multiplying by 1 is dividing by it.
([
  (binary_expression operator: ["+" "-"] @swap_arithmetic right: (_) @_right)
  (augmented_assignment_expression operator: ["+=" "-="] @swap_arithmetic right: (_) @_right)
] @_sum
  (#is-not? @_sum text) (#is-not? @_right text) (#not-eq? @_right "0") (#set! swap "+ - += -="))
([
  (binary_expression operator: ["*" "/"] @swap_arithmetic right: (_) @_right)
  (augmented_assignment_expression operator: ["*=" "/="] @swap_arithmetic right: (_) @_right)
] (#not-eq? @_right "1") (#set! swap "* / *= /="))

; Conditions. Other operators already negate an equality and a literal.

(if_statement condition: (parenthesized_expression (_) @condition (#is? @condition first)))
(ternary_expression condition: (_) @condition)
((unary_expression operator: "!" argument: (_) @_operand) @flip_conditional @negation
  (#is? @flip_conditional condition) (#set! to "$_operand"))
([
  (if_statement condition: (parenthesized_expression (_) @flip_conditional))
  (ternary_expression condition: (_) @flip_conditional)
]
  (#is? @flip_conditional condition) (#is-not? @flip_conditional negation)
  (#is-not? @flip_conditional equality) (#is-not? @flip_conditional literal) (#set! to "!($it)"))

; Statements. A removed one leaves its semicolon, lest its neighbours join.

[(assignment_expression) (augmented_assignment_expression) (update_expression)] @effect
(unary_expression operator: "delete") @effect
((call_expression function: (_) @_callee) @effect
  (#not-eq? @_callee "super") (#is-not? @effect ignore))
((assignment_expression left: (_) @_target) @export (#match? @_target "^(module\\.)?exports\\b"))
((await_expression (_) @_awaited) @effect (#is-not? @_awaited ignore))
((expression_statement (_) @_effect) @action @remove_statement
  (#is? @_effect effect) (#is-not? @_effect export) (#set! to ";"))
((_ body: (statement_block (expression_statement) @inject_early_return)) @_function
  (#is? @_function function) (#is? @inject_early_return action) (#is-not? @inject_early_return last)
  (#set! once) (#set! to "return; $it"))

[(return_statement) (throw_statement) (break_statement) (continue_statement)] @exit
((statement_block (_) @_end) @exit (#is? @_end exit) (#is? @_end last))
((if_statement consequence: (_) @_body !alternative) @remove_guard_clause
  (#is? @_body exit) (#set! to ";"))

; Without its handler the error goes on up, as it does from a handler that only throws it again.
[(if_statement) (switch_statement)] @branch
((catch_clause
  parameter: (_) @_caught
  body: (statement_block (throw_statement (identifier) @_thrown) @_end) @_body) @rethrows
  (#eq? @_caught @_thrown) (#is? @_end last)
  (#not-holds? @_body action) (#not-holds? @_body branch))
((catch_clause) @remove_error_handler
  (#is-not? @remove_error_handler rethrows) (#set! to "catch (error) { throw error; }"))
((call_expression
  function: (member_expression "." @remove_error_handler property: (_) @_method)
  arguments: (_) @remove_error_handler)
  (#eq? @_method "catch"))

; Results and arguments. Other operators change literals.

([
  (return_statement (_) @null_return)
  (arrow_function body: (expression) @null_return)
]
  (#is-not? @null_return empty) (#is-not? @null_return comment)
  (#not-any-of? @null_return "true" "false") (#set! to "null"))
(spread_element) @spread
((arguments (_) @replace_arg_with_null)
  (#is-not? @replace_arg_with_null empty) (#is-not? @replace_arg_with_null literal)
  (#is-not? @replace_arg_with_null function) (#is-not? @replace_arg_with_null spread)
  (#is-not? @replace_arg_with_null comment) (#set! to "null"))

; Tests

(template_substitution) @substitution
((call_expression function: (_) @_callee arguments: (arguments (_) @_title)) @_suite
  (#match? @_callee "^(describe|context|suite|test\\.describe)(\\.(only|concurrent|serial))?$")
  (#is? @_title first) (#set! @_suite title "$_title"))
((call_expression
  function: (_) @_callee
  arguments: (arguments [(string) (template_string)] @_title)) @test_call
  (#match? @_callee "^(it|test|specify)(\\.(only|concurrent|serial))?$")
  (#is? @_title first) (#not-holds? @_title substitution) (#set! @test_call title "$_title"))
((call_expression arguments: (arguments (_ body: (statement_block) @test))) @_call
  (#is? @_call test_call))
((call_expression function: (_) @_callee) @leave
  (#match? @_callee "^(x(describe|context|it|test)|(describe|context|suite|it|test)(\\.\\w+)?\\.(skip|todo|skipIf))\\b"))
((call_expression arguments: (arguments (object (pair key: (_) @_key value: [(true) (string)])))) @leave
  (#any-of? @_key "skip" "todo") (#holds? @leave test_call))

((member_expression property: (_) @_word) @assertion (#eq? @_word "should"))
((call_expression function: (_) @_callee) @assertion @leave
  (#match? @_callee "^(\\w+\\.)?(assert\\w*|expect\\w*|should\\w*|fail)\\b|\\.should\\b"))
(throw_statement) @assertion @leave
((call_expression) @leave (#is? @leave logging))
((call_expression function: [(identifier) @_name (member_expression property: (_) @_name)]) @leave
  (#match? @_name "^(sleep|delay|setTimeout|confirmTransaction|wait\\w*|done|\\w*[aA]irdrop\\w*|mintTo\\w*)$"))
((new_expression constructor: (_) @_class) @leave
  (#eq? @_class "Promise") (#match? @leave "\\bsetTimeout\\b"))
((await_expression (_) @_awaited) @leave (#is? @_awaited leave))
((call_expression function: (member_expression property: (_) @_method)) @conversion
  (#match? @_method "^(to(String|Number|Buffer|Base58|Base64|Bytes|Array|ArrayLike|BigInt|Hex|JSON|Fixed)|valueOf|copy|clone|encode|decode)$"))
((await_expression (_) @_awaited) @conversion (#is? @_awaited conversion))
; Nothing after the last statement could notice that it is gone.
((statement_block [(expression_statement) (return_statement) (lexical_declaration)] @leave) @_body
  (#is? @_body test) (#is? @leave last))

((expression_statement (_) @_step) @remove_test_statement
  (#inside? @_step test) (#not-inside? @_step leave) (#not-holds? @_step assertion)
  (#not-holds? @_step test_call) (#is-not? @_step conversion) (#is-not? @_step literal)
  (#set! to ";"))

; A chain's last call is left if it ends a statement, since removing the statement asks the same.
(expression_statement [(call_expression) @whole (await_expression (call_expression) @whole)])
(call_expression function: (member_expression object: (call_expression) @link))
((call_expression function: (member_expression object: (call_expression))) @link
  (#is-not? @link whole))
((call_expression
  function: (member_expression ["." (optional_chain)] @remove_test_call)
  arguments: (_) @remove_test_call @_arguments) @_call
  (#is? @_call link) (#inside? @_call test) (#not-inside? @_call leave)
  (#not-holds? @_arguments assertion) (#is-not? @_call conversion))
