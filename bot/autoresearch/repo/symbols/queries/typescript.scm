(type_alias_declaration name: (_) @name) @definition.type
(enum_declaration name: (_) @name) @definition.type
(internal_module name: (_) @name) @definition.module

(public_field_definition name: (_) @name) @definition.field
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)]) @definition.function
(interface_body (property_signature name: (_) @name) @definition.field)
(type_alias_declaration value: (object_type (property_signature name: (_) @name) @definition.field))

(type_identifier) @name @reference.type
(extends_clause value: [(identifier) @name (member_expression property: (_) @name)]) @reference.class

; The grammar takes `await a.b<T>()` for a call of `await a.b`, and `!a.b<T>()` likewise.
(call_expression function: [
  (await_expression [(identifier) @name (member_expression property: (_) @name)])
  (unary_expression argument: (await_expression [(identifier) @name (member_expression property: (_) @name)]))
  (unary_expression argument: [(identifier) @name (member_expression property: (_) @name)])]) @reference.call
