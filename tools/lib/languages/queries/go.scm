; Go. It rejects an unused variable or import, so code is disabled where another language drops it.

(comment) @comment
(source_file (_) @header)

; Functions, and the zero values that their types show

(func_literal) @function
([(function_declaration name: (_) @_name) (method_declaration name: (_) @_name)] @function
  (#set! @function name "$_name"))

([(pointer_type) (slice_type) (map_type) (channel_type) (function_type) (interface_type)] @_type
  (#set! @_type null "nil"))
((type_identifier) @_type (#any-of? @_type "error" "any") (#set! @_type null "nil"))
((type_identifier) @_type
  (#match? @_type "^(u?int(8|16|32|64)?|uintptr|float(32|64)|byte|rune)$") (#set! @_type null "0"))
((type_identifier) @_type (#eq? @_type "bool") (#set! @_type null "false"))
((type_identifier) @text (#eq? @text "string") (#set! @text null "\"\""))

; Only a parameter may go unused, so only a parameter has a `null`.
((_ parameters: (parameter_list (parameter_declaration name: (_) @variable type: (_) @_type)) body: (_))
  (#set! @variable null "$_type.null"))
(short_var_declaration left: (expression_list (identifier) @variable))
(range_clause left: (expression_list (identifier) @variable))
(receive_statement left: (expression_list (identifier) @variable))
(type_switch_statement alias: (expression_list (identifier) @variable))
(var_spec name: (identifier) @variable)
(const_spec name: (identifier) @variable)
(field_declaration name: (_) @variable)

; A function's `null` is the zero of its first result, and its `exit` is a whole `return`.
((_ result: [(_) @_type (parameter_list (parameter_declaration type: (_) @_type))] body: (_))
  (#not-match? @_type "^\\(") (#set! @_type zero "$_type.null") (#set! @_type zero "*new($_type)"))
((_ result: (_) @_type body: (_)) @_function
  (#set! @_function null "$_type.zero") (#set! @_function exit "return $_type.zero")
  (#set! @_function single "$_type.zero"))
((_ result: (parameter_list . (parameter_declaration type: (_) @_type)) body: (_)) @_function
  (#set! @_function null "$_type.zero"))
((_ result: (parameter_list . (parameter_declaration name: (_))) body: (_)) @_function
  (#set! @_function exit "return"))
((_ result: (parameter_list
  . (parameter_declaration type: (_) @_one) . (parameter_declaration type: (_) @_two) .)
  body: (_)) @_function
  (#set! @_function exit "return $_one.zero, $_two.zero"))
([(function_declaration !result) (method_declaration !result) (func_literal !result)] @_function
  (#set! @_function exit "return"))

; Never mutated

[(import_declaration) (type_declaration) (struct_type) (array_type)] @ignore
(iota) @iota
((const_spec) @ignore (#holds? @ignore iota))
((call_expression function: (_) @_callee) @ignore @error
  (#match? @_callee "^(panic|x?errors\\.(New|Errorf|Wrapf?)|fmt\\.Errorf)$"))
((call_expression function: (_) @_callee) @ignore @logging
  (#match? @_callee "^(print(ln)?|fmt\\.Print\\w*|(\\w+\\.)?(?i:[skg]?log|logger|logging|logrus)\\.\\w+)$"))
((call_expression function: (_) @_callee arguments: (_ . (_) @_stream)) @ignore @logging
  (#match? @_callee "^fmt\\.Fprint") (#eq? @_stream "os.Stderr"))
((call_expression function: (_) @_callee) @fatal
  (#match? @_callee "^(panic|os\\.Exit|\\w+\\.(Fatal|Panic)\\w*)$"))
((if_statement
  condition: (_) @ignore
  consequence: (block (statement_list (expression_statement (_) @_call) @_only))
  !alternative)
  (#is? @_call logging) (#is-not? @_call fatal) (#is? @_only first) (#is? @_only last))

; Values

[(true) (false) (nil) (int_literal) (float_literal) (rune_literal)] @literal
[(interpreted_string_literal) (raw_string_literal)] @literal @text
((call_expression function: (_) @_callee) @text
  (#match? @_callee "^(string|fmt\\.Sprint\\w*|strconv\\.(Itoa|Quote|Format\\w+)|strings\\.(Join|Repeat|Replace\\w*|To\\w+|Trim\\w*)|(file)?path\\.(Join|Base|Dir|Ext))$|\\.(String|Error)$"))
([
  (parameter_declaration name: (_) @text type: (_) @_from)
  (field_declaration name: (_) @text type: (_) @_from)
  (var_spec name: (identifier) @text type: (_) @_from)
  (var_spec name: (identifier) @text value: (expression_list . (_) @_from .))
  (const_spec name: (identifier) @text value: (expression_list . (_) @_from .))
  (short_var_declaration left: (_ . (_) @text .) right: (_ . (_) @_from .))
  (selector_expression field: (_) @_from) @text
  (parenthesized_expression (_) @_from) @text
  (binary_expression left: (_) @_from operator: "+") @text
  (binary_expression operator: "+" right: (_) @_from) @text
] (#is? @_from text))
; Only a string can be sliced and then added.
(slice_expression) @text
((binary_expression left: (_) @text operator: "+") @_sum (#is? @_sum text))

; Two cases or keys may not be equal, a constant divisor may not be 0, and bounds must be in order.
(expression_case value: (expression_list [(int_literal) (true) (false)] @fixed))
(expression_case value: (expression_list (unary_expression (int_literal) @fixed)))
(keyed_element key: (literal_element [(int_literal) (true) (false)] @fixed))
(binary_expression operator: ["/" "%"] right: (int_literal) @fixed)
(assignment_statement operator: ["/=" "%="] right: (expression_list (int_literal) @fixed))
(slice_expression start: (int_literal) @fixed end: (int_literal) @fixed)
((call_expression function: (_) @_callee arguments: (_ (int_literal) . (int_literal) @fixed))
  (#eq? @_callee "make"))
; `go test` runs `go vet`, which checks a format against its arguments.
((call_expression function: (_) @_callee arguments: (_ (interpreted_string_literal) @fixed) @strict)
  (#match? @_callee "f$") (#match? @fixed "%"))

([(true) (false)] @swap_boolean (#is-not? @swap_boolean fixed) (#set! swap "true false"))
((int_literal) @swap_integer (#is-not? @swap_integer fixed) (#set! swap "0 1"))
([(interpreted_string_literal) (raw_string_literal)] @empty_string
  (#is-not? @empty_string fixed) (#not-eq? @empty_string "``") (#set! to "\"\""))

; Signs

(binary_expression operator: ["==" "!="] @negate_equality (#set! swap "== !=")) @equality
; `go vet` rejects `x == 1 && x == 2` and `x != 1 || x != 2`.
((binary_expression
  left: (binary_expression left: (_) @_one operator: ["==" "!="] @_sign)
  right: (binary_expression left: (_) @_two operator: ["==" "!="] @_same)) @alternatives
  (#eq? @_one @_two) (#eq? @_sign @_same))
((binary_expression operator: ["&&" "||"] @swap_logical) @_test
  (#is-not? @_test alternatives) (#set! swap "&& ||"))
(binary_expression operator: ["<" ">" "<=" ">="] @swap_comparison (#set! swap "< > <= >="))
; Adding 0 is subtracting it, and multiplying by 1 is dividing by it.
([
  (binary_expression left: (_) @_left operator: ["+" "-"] @swap_arithmetic right: (_) @_right)
  (assignment_statement
    left: (_ (_) @_left) operator: ["+=" "-="] @swap_arithmetic right: (_ (_) @_right))
] @_sum
  (#is-not? @_sum text) (#is-not? @_left text) (#is-not? @_right text) (#not-eq? @_right "0")
  (#set! swap "+ - += -="))
([
  (binary_expression operator: ["*" "/"] @swap_arithmetic right: (_) @_right)
  (assignment_statement operator: ["*=" "/="] @swap_arithmetic right: (_) @_right)
] (#not-any-of? @_right "0" "1") (#set! swap "* / *= /="))

; Conditions. Other operators already negate an equality and a literal.

((if_statement
  condition: (unary_expression operator: "!" operand: (_) @_operand) @flip_conditional @negation)
  (#set! to "$_operand"))
((if_statement condition: (_) @flip_conditional)
  (#is-not? @flip_conditional negation) (#is-not? @flip_conditional equality)
  (#is-not? @flip_conditional literal) (#set! to "!($it)"))

; Statements

(statement_list [(inc_statement) (dec_statement) (send_statement)] @action)
((statement_list (assignment_statement left: (_) @_target) @action) (#not-eq? @_target "_"))
((statement_list [
  (expression_statement (_) @_call)
  (defer_statement (_) @_call)
  (go_statement (_) @_call)
] @action) (#is-not? @_call ignore))
((statement_list (_) @remove_statement) (#is? @remove_statement action) (#set! to "if false { $it }"))
((_ body: (block (statement_list (_) @inject_early_return))) @_function
  (#is? @_function function) (#is? @inject_early_return action) (#is-not? @inject_early_return last)
  (#set! once) (#set! to "if true { $function.exit }; $it"))

((if_statement condition: (binary_expression left: (_) @_error operator: "!=" right: (nil))
    @remove_error_handler @handler)
  (#match? @_error "(^|\\.)err\\w*$|Err(or)?$") (#set! to "false && $it"))
[(return_statement) (break_statement) (continue_statement) (goto_statement)] @leaves
((expression_statement (_) @_call) @leaves (#is? @_call fatal))
((if_statement
  condition: (_) @remove_guard_clause
  consequence: (block (statement_list (_) @_end))
  !alternative)
  (#is? @_end leaves) (#is? @_end last) (#is-not? @remove_guard_clause handler)
  (#set! to "false && ($it)"))

; Results and arguments

((identifier) @error (#eq? @error "err"))
((composite_literal type: [(type_identifier) (qualified_type) (array_type)] body: (_) @_fields) @zeroed
  (#eq? @_fields "{}"))
((return_statement (expression_list (_) @null_return))
  (#is? @null_return literal) (#is? @null_return first)
  (#not-match? @null_return "^(nil|0|0\\.0|false|\"\"|``)$") (#set! to "$function.null"))
((return_statement "return" @null_return (expression_list (_) @_value @null_return))
  (#is? @_value first) (#is-not? @_value last) (#is-not? @_value literal) (#is-not? @_value error)
  (#is-not? @_value zeroed)
  (#set! to "_ = $_value; return $function.null"))
; One call may give several results, and then there is no `single`.
((return_statement "return" @null_return (expression_list (_) @_value @null_return))
  (#is? @_value first) (#is? @_value last) (#is-not? @_value literal) (#is-not? @_value error)
  (#is-not? @_value zeroed)
  (#set! to "_ = $_value; return $function.single"))

; Built-in functions and conversions need a typed argument.
((call_expression function: (identifier) @_callee arguments: (_) @strict)
  (#match? @_callee "^(append|cap|clear|close|copy|delete|len|make|max|min|string|byte|rune|u?int\\d*|float\\d+)$"))
((argument_list (identifier) @replace_arg_with_null) @_arguments
  (#is-not? @_arguments strict) (#set! to "$it.null"))
