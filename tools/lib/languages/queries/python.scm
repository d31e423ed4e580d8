; Python.

(comment) @comment
(future_import_statement) @header
(module (expression_statement [(string) (concatenated_string)]) @header (#is? @header first))

; Functions and their variables

((function_definition name: (_) @_name) @function (#set! @function name "$_name"))
(lambda) @function
(parameters [
  (identifier) @variable
  (typed_parameter . (identifier) @variable)
  (default_parameter name: (identifier) @variable)
  (typed_default_parameter name: (identifier) @variable)
])
(assignment left: (identifier) @variable right: (_))
(global_statement (identifier) @variable)
(nonlocal_statement (identifier) @variable)

; Never mutated

[(decorator) (type) (type_alias_statement) (print_statement)] @ignore
(expression_statement [(string) (concatenated_string)]) @ignore
(raise_statement (_) @ignore)
(assert_statement (_) @ignore (#is-not? @ignore first))
(class_definition superclasses: (_) @ignore)
((assignment left: (identifier) @_name) @ignore (#match? @_name "^__\\w+__$"))
((assignment type: (_) @_type) @ignore (#match? @_type "^(\\w+\\.)?TypeAlias$"))
((subscript value: (_) @_type) @ignore
  (#match? @_type "^(\\w+\\.)?(Literal|Annotated|Optional|Union|Callable|List|Dict|Tuple|Set|Type)$"))
((call function: (_) @_callee) @ignore
  (#match? @_callee "^(\\w+\\.)?(TypeVar|NewType|ParamSpec|__import__|import_module|getLogger|\\w*(Error|Exception))$"))
((call function: (_) @_callee arguments: (argument_list (_) @ignore))
  (#match? @_callee "^(typing\\.|t\\.)?cast$") (#is? @ignore first))
((if_statement condition: (_) @_test) @ignore
  (#match? @_test "^(__name__ *== *.__main__.|.__main__. *== *__name__)$"))
((if_statement condition: (_) @ignore @_test consequence: (_) @ignore)
  (#match? @_test "^(\\w+\\.)?TYPE_CHECKING$"))
((call function: (_) @_callee) @ignore @logging
  (#match? @_callee "^(p?print|warnings\\.warn|(\\w+\\.)?_*(?i:log|logger|logging)\\.\\w+)$"))
((block (expression_statement (call) @_call) @_only) @logging
  (#is? @_call logging) (#is? @_only first) (#is? @_only last))
((if_statement condition: (_) @ignore consequence: (_) @_body !alternative) (#is? @_body logging))

; Values. Lists and tuples count as text, since they cannot be subtracted or divided either.

[(true) (false) (none) (integer) (float) (string) (concatenated_string)] @literal
[(string) (concatenated_string) (list) (list_comprehension) (tuple)] @text
((binary_operator (_) @_part) @text (#is? @_part text))

([(true) (false)] @swap_boolean (#set! swap "True False"))
((integer) @swap_integer (#set! swap "0 1"))
(concatenated_string (string) @piece)
; The same quotes are needed inside an f-string, and the same prefix for bytes.
((string (string_start) @_start (string_end) @_end) @empty_string
  (#is-not? @empty_string piece) (#set! to "$_start$_end"))
((concatenated_string . (string (string_start) @_start (string_end) @_end)) @empty_string
  (#set! to "$_start$_end"))

; Signs

(comparison_operator operators: ["==" "!="] @negate_equality (#set! swap "== !=")) @equality
(comparison_operator operators: "is" @negate_equality (#set! to "is not")) @equality
(comparison_operator operators: "is not" @negate_equality (#set! to "is")) @equality
(boolean_operator operator: _ @swap_logical (#set! swap "and or"))
(comparison_operator operators: ["<" ">" "<=" ">="] @swap_comparison (#set! swap "< > <= >="))
; Adding 0 is subtracting it, and multiplying by 1 is dividing by it.
([
  (binary_operator operator: ["+" "-"] @swap_arithmetic right: (_) @_right)
  (augmented_assignment operator: ["+=" "-="] @swap_arithmetic right: (_) @_right)
] @_sum
  (#is-not? @_sum text) (#is-not? @_right text) (#not-eq? @_right "0") (#set! swap "+ - += -="))
([
  (binary_operator operator: ["*" "/" "//"] @swap_arithmetic right: (_) @_right)
  (augmented_assignment operator: ["*=" "/=" "//="] @swap_arithmetic right: (_) @_right)
] @_product
  (#is-not? @_product text) (#not-eq? @_right "1") (#set! swap "* / *= /= // * //= *="))

; Conditions. Other operators already negate an equality and a literal.

([
  (if_statement condition: (not_operator argument: (_) @_operand) @flip_conditional @negation)
  (elif_clause condition: (not_operator argument: (_) @_operand) @flip_conditional @negation)
  (conditional_expression "if" . (not_operator argument: (_) @_operand) @flip_conditional @negation)
] (#set! to "$_operand"))
([
  (if_statement condition: (_) @flip_conditional)
  (elif_clause condition: (_) @flip_conditional)
  (conditional_expression "if" . (expression) @flip_conditional)
]
  (#is-not? @flip_conditional negation) (#is-not? @flip_conditional equality)
  (#is-not? @flip_conditional literal) (#set! to "not ($it)"))

; Statements. The first assignment to a name declares it.

(delete_statement) @action
(expression_statement (augmented_assignment)) @action
(expression_statement (assignment left: [(attribute) (subscript)] right: (_))) @action
((expression_statement (assignment left: (identifier) @_name right: (_))) @action (#rebinds? @_name))
((expression_statement [(call) (await)] @_call) @action (#is-not? @_call ignore))
([(expression_statement) (delete_statement)] @remove_statement
  (#is? @remove_statement action) (#set! to "pass"))
((function_definition body: (block (_) @inject_early_return))
  (#is? @inject_early_return action) (#is-not? @inject_early_return last)
  (#set! once) (#set! to "return; $it"))

((if_statement
  consequence: (block [(return_statement) (raise_statement) (break_statement) (continue_statement)] @_end)
  !alternative) @remove_guard_clause
  (#is? @_end last) (#set! to "pass"))

; Without its handler the error goes on up, as it does from a handler that only raises it again.
(if_statement) @branch
((except_clause (block (raise_statement) @_end) @rethrows)
  (#match? @_end "^raise( [a-z_]+)?$") (#is? @_end last)
  (#not-holds? @rethrows action) (#not-holds? @rethrows branch))
((except_clause (block) @remove_error_handler)
  (#is-not? @remove_error_handler rethrows) (#set! to "raise"))

; Results and arguments. Other operators change literals.

([(return_statement (_) @null_return) (lambda body: (_) @null_return)]
  (#not-any-of? @null_return "None" "True" "False") (#is-not? @null_return comment)
  (#set! to "None"))
; These reject `None` whatever the test checks.
((call function: (identifier) @_callee arguments: (_) @strict)
  (#match? @_callee "^(abs|all|any|enumerate|float|getattr|hasattr|int|isinstance|issubclass|iter|len|list|max|min|next|range|reversed|set|setattr|sorted|sum|super|tuple|zip)$"))
[(list_splat) (dictionary_splat) (keyword_argument) (comment) (line_continuation) (lambda)] @no_value
((argument_list [
  (_) @replace_arg_with_null
  (keyword_argument value: (_) @replace_arg_with_null)
]) @_arguments
  (#is-not? @_arguments strict) (#is-not? @replace_arg_with_null literal)
  (#is-not? @replace_arg_with_null no_value) (#set! to "None"))

; Tests

((function_definition name: (_) @_name body: (_) @test) @_function
  (#match? @_name "^test") (#not-inside? @_function test) (#set! @_function title "$_name"))
((class_definition name: (_) @_name) @_class
  (#not-inside? @_class test) (#set! @_class title "$_name"))
((decorated_definition (decorator) @_decorator) @leave
  (#match? @_decorator "^@(\\w+\\.)*(skip\\w*|xfail|expectedFailure|fixture)\\b"))

[(assert_statement) (raise_statement)] @assertion @leave
((call function: [(identifier) @_name (attribute attribute: (_) @_name)]) @assertion @leave
  (#match? @_name "^_?(assert\\w*|expect\\w*|should\\w*|raises|warns|fail|skip|skipTest|xfail)$"))
((call function: (attribute object: (_) @_subject)) @assertion @leave (#is? @_subject assertion))
((call) @leave (#is? @leave logging))
((call function: [(identifier) @_name (attribute attribute: (_) @_name)]) @leave
  (#match? @_name "^(sleep|confirm_transaction|wait\\w*|\\w*airdrop\\w*|mint_to\\w*)$"))
((await (_) @_awaited) @leave (#is? @_awaited leave))
((call function: (attribute attribute: (_) @_method)) @conversion
  (#match? @_method "^(copy|encode|decode|hex|tolist|to_(bytes|string|dict|list|json))$"))
; Nothing after the last statement could notice that it is gone.
((block [(expression_statement) (return_statement)] @leave) @_body
  (#is? @_body test) (#is? @leave last))
; This is the statement that is expected to raise.
((with_statement (with_clause) @_context body: (block (expression_statement) @leave))
  (#holds? @_context assertion) (#is? @leave last))

(assignment left: [(identifier) (pattern_list) (tuple_pattern)] @_name (#not-rebinds? @_name)) @declaration
((expression_statement [(call) (await) (assignment) (augmented_assignment)] @_step) @remove_test_statement
  (#inside? @_step test) (#not-inside? @_step leave) (#not-holds? @_step assertion)
  (#is-not? @_step declaration) (#is-not? @_step conversion) (#set! to "pass"))
((delete_statement) @remove_test_statement
  (#inside? @remove_test_statement test) (#not-inside? @remove_test_statement leave)
  (#set! to "pass"))

; A chain's last call is left if it ends a statement, since removing the statement asks the same.
(expression_statement [(call) @whole (await (call) @whole)])
(call function: (attribute object: (call) @link))
((call function: (attribute object: (call))) @link (#is-not? @link whole))
((call
  function: (attribute "." @remove_test_call)
  arguments: (_) @remove_test_call @_arguments) @_call
  (#is? @_call link) (#inside? @_call test) (#not-inside? @_call leave)
  (#not-holds? @_arguments assertion) (#is-not? @_call conversion))
