(function_declarator
  declarator: [(field_identifier) (qualified_identifier) (destructor_name) (operator_name)] @name) @definition.function
(class_specifier name: (_) @name body: (_)) @definition.class
(alias_declaration name: (_) @name) @definition.type
(namespace_definition name: (_) @name) @definition.module
(declaration_list (declaration declarator: (init_declarator declarator: (identifier) @name)) @definition.constant)

(call_expression function: (qualified_identifier
  name: [(identifier) @name (qualified_identifier name: (identifier) @name)])) @reference.call
(template_function name: (identifier) @name) @reference.call
(template_method name: (field_identifier) @name) @reference.call
