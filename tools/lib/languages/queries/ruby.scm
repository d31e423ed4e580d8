; Ruby.

(comment) @comment
; A heredoc's body lies outside the expression that it belongs to, so the two cannot be cut apart.
[(heredoc_beginning) (heredoc_body)] @heredoc

; Functions and their variables

([(method name: (_) @_name) (singleton_method name: (_) @_name)] @function
  (#set! @function name "$_name"))
(method_parameters [(identifier) @variable (_ name: (identifier) @variable)])
(assignment left: (identifier) @variable)
(body_statement (_) @last . [(rescue) (ensure)])

; Never mutated

((call !receiver method: (_) @_name) @ignore
  (#match? @_name "^(require|require_relative|load|autoload|include|extend|prepend|using|attr_\\w+|private\\w*|protected|public|module_function|alias_method|sig)$")
  (#not-match? @ignore "^\\w+ def "))
((call !receiver method: (_) @_name) @ignore @exit (#any-of? @_name "raise" "fail" "abort"))
((identifier) @exit (#eq? @exit "raise"))
((call receiver: (_) @_class) @ignore (#match? @_class "^[A-Z][\\w:]*(Error|Exception)$"))
((call !receiver method: (_) @_name) @ignore @logging
  (#any-of? @_name "puts" "print" "printf" "p" "pp" "warn"))
((call receiver: (_) @_log) @ignore @logging
  (#match? @_log "^((\\w+\\.)?@{0,2}(?i:log|logger|logging)|\\$std(out|err)|STD(OUT|ERR))$"))
([(if condition: (_) @_test) (if_modifier condition: (_) @_test)] @ignore
  (#match? @_test "^(__FILE__ == \\$(0|PROGRAM_NAME)|\\$(0|PROGRAM_NAME) == __FILE__)$"))
([
  (if_modifier body: (_) @_only condition: (_) @ignore)
  (unless_modifier body: (_) @_only condition: (_) @ignore)
] (#is? @_only logging))
([
  (if condition: (_) @ignore consequence: (then (_) @_only) !alternative)
  (unless condition: (_) @ignore consequence: (then (_) @_only) !alternative)
] (#is? @_only logging) (#is? @_only first) (#is? @_only last))

; Values. Arrays count as text, since they cannot be divided either.

[(true) (false) (nil) (integer) (float) (string) (chained_string) (simple_symbol) (regex)] @literal
[(string) (chained_string) (array)] @text
((binary left: (_) @_part operator: ["+" "*"]) @text (#is? @_part text))

([(true) (false)] @swap_boolean (#set! swap "true false"))
((integer) @swap_integer (#set! swap "0 1"))
(chained_string (string) @piece)
; Blank lines may not come before a leading dot.
((call receiver: (string) @piece) (#match? @piece "\n"))
([(string . (_)) (chained_string)] @empty_string
  (#is-not? @empty_string piece) (#not-holds? @empty_string heredoc) (#set! to "\"\""))

; Signs

(binary operator: ["==" "!="] @negate_equality (#set! swap "== !=")) @equality
(binary operator: ["&&" "||" "and" "or"] @swap_logical (#set! swap "&& || and or"))
(binary operator: ["<" ">" "<=" ">="] @swap_comparison (#set! swap "< > <= >="))
; Adding 0 is subtracting it, and multiplying by 1 is dividing by it.
([
  (binary operator: ["+" "-"] @swap_arithmetic right: (_) @_right)
  (operator_assignment operator: ["+=" "-="] @swap_arithmetic right: (_) @_right)
] @_sum
  (#is-not? @_sum text) (#is-not? @_right text) (#not-eq? @_right "0") (#set! swap "+ - += -="))
([
  (binary operator: ["*" "/"] @swap_arithmetic right: (_) @_right)
  (operator_assignment operator: ["*=" "/="] @swap_arithmetic right: (_) @_right)
] @_product
  (#is-not? @_product text) (#not-eq? @_right "1") (#set! swap "* / *= /="))

; Conditions. Other operators already negate an equality and a literal.

[(while condition: (_) @loop) (until condition: (_) @loop)]
[(while_modifier condition: (_) @loop) (until_modifier condition: (_) @loop)]
((_ condition: (unary operator: ["!" "not"] operand: (_) @_operand) @flip_conditional @negation)
  (#is-not? @flip_conditional loop) (#set! to "$_operand"))
((_ condition: (_) @flip_conditional)
  (#is-not? @flip_conditional loop) (#is-not? @flip_conditional negation)
  (#is-not? @flip_conditional equality) (#is-not? @flip_conditional literal) (#set! to "!($it)"))

; Results. A method's last expression is one, unless it is there for its effect.

[(operator_assignment) (yield) (super)] @effect
(binary operator: "<<") @effect
(assignment left: [(instance_variable) (class_variable) (global_variable) (call) (element_reference)]) @effect
((assignment left: (identifier) @_name) @effect (#rebinds? @_name))
[(return) (break) (next)] @exit
[(if) (unless) (if_modifier) (unless_modifier) (case) (case_match)] @branch
[(while) (until) (for) (begin) (rescue) (else) (ensure) (assignment)] @no_value

((return (argument_list) @null_return)
  (#not-any-of? @null_return "nil" "true" "false") (#not-holds? @null_return heredoc)
  (#match? @null_return "^[^(]") (#set! to "nil"))
([
  (method name: (_) @_name body: (body_statement (_) @null_return))
  (singleton_method name: (_) @_name body: (body_statement (_) @null_return))
]
  (#is? @null_return last) (#not-eq? @_name "initialize")
  (#not-any-of? @null_return "nil" "true" "false") (#not-holds? @null_return heredoc)
  (#is-not? @null_return effect) (#is-not? @null_return exit) (#is-not? @null_return branch)
  (#is-not? @null_return no_value) (#set! to "nil"))

; Statements. Those outside a method mostly declare things, as does a name's first assignment.

((call) @effect (#is-not? @effect ignore))
((body_statement (identifier) @effect) (#is-not? @effect last) (#is-not? @effect exit))
([
  (body_statement (_) @action)
  (block_body (_) @action)
  (then (_) @action)
  (else (_) @action)
  (begin (_) @action)
  (ensure (_) @action)
  (do (_) @action)
  (if_modifier body: (_) @action)
  (unless_modifier body: (_) @action)
] @_parent (#is? @action effect) (#inside? @_parent function))
([(call) (identifier) (assignment) (operator_assignment) (binary) (yield) (super)] @remove_statement
  (#is? @remove_statement action) (#not-holds? @remove_statement heredoc) (#set! to "nil"))
([
  (method body: (body_statement (_) @inject_early_return))
  (singleton_method body: (body_statement (_) @inject_early_return))
]
  (#is? @inject_early_return action) (#is-not? @inject_early_return last)
  (#set! once) (#set! to "return; $it"))

((then (_) @_end) @exit (#is? @_end exit) (#is? @_end last))
([
  (if_modifier body: (_) @_body)
  (unless_modifier body: (_) @_body)
  (if consequence: (_) @_body !alternative)
  (unless consequence: (_) @_body !alternative)
] @remove_guard_clause
  (#is? @_body exit) (#not-holds? @remove_guard_clause heredoc) (#set! to "nil"))

; Without its handler the error goes on up, as it does from a handler that only raises it again.
((rescue body: (then (_) @_end) @rethrows)
  (#match? @_end "^raise( [a-z_]+)?$") (#is? @_end last)
  (#not-holds? @rethrows action) (#not-holds? @rethrows branch))
((rescue body: (then (_) @remove_error_handler) @_body)
  (#is? @remove_error_handler first) (#is-not? @_body rethrows) (#set! to "raise; $it"))
((rescue_modifier body: (_) @_body) @remove_error_handler
  (#not-holds? @remove_error_handler heredoc) (#set! to "$_body"))

; Arguments. Other operators change literals.

[(pair) (splat_argument) (hash_splat_argument) (block_argument) (forward_argument)] @no_value
[(comment) (lambda) (method) (singleton_method)] @no_value
((call arguments: (argument_list [
  (_) @replace_arg_with_null
  (pair value: (_) @replace_arg_with_null)
]))
  (#is-not? @replace_arg_with_null literal) (#is-not? @replace_arg_with_null no_value)
  (#not-holds? @replace_arg_with_null heredoc) (#set! to "nil"))
