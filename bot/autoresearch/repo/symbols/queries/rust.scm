; The wheel calls a function in a module a method.
(function_item name: (_) @name) @definition.function
(function_signature_item name: (_) @name) @definition.function
(type_item name: (_) @name) @definition.type
(impl_item type: (_) @name) @definition.scope
(source_file [(const_item name: (_) @name) (static_item name: (_) @name)] @definition.constant)
(declaration_list [(const_item name: (_) @name) (static_item name: (_) @name)] @definition.constant)
(field_declaration name: (_) @name) @definition.field

(type_identifier) @name @reference.type
(call_expression function: (scoped_identifier name: (_) @name)) @reference.call
(call_expression function: (scoped_identifier path: (identifier) @name)) @reference.type
(generic_function
  function: [(identifier) @name (scoped_identifier name: (_) @name) (field_expression field: (_) @name)]) @reference.call
(attribute . (identifier) @name) @reference.call
; A macro's arguments are bare tokens, in which a call is a name before a parenthesis.
(token_tree (identifier) @name @reference.call . (token_tree . "("))

(use_declaration argument: [
  (identifier) @import
  (scoped_identifier path: (_) @import name: (_) @imported)
  (use_as_clause path: (_) @import)
  (use_wildcard (_) @import)
  (scoped_use_list path: (_) @import list: (use_list (_) @imported))])
