; What TypeScript adds to javascript.scm, which runs after it.

[
  (ambient_declaration)
  (abstract_method_signature)
  (function_signature)
  (index_signature)
  (interface_declaration)
  (literal_type)
  (method_signature)
  (template_literal_type)
  (type_alias_declaration)
  (type_annotation)
  (type_arguments)
  (type_parameters)
  (type_query)
] @ignore
(module name: (_) @ignore)
(enum_body name: (_) @ignore)
(enum_assignment name: (_) @ignore)
(public_field_definition name: (_) @ignore)

(as_expression . [(null) (undefined)]) @empty
(non_null_expression [(null) (undefined)]) @empty
