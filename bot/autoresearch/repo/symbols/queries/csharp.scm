(namespace_declaration name: (_) @name) @definition.module
(file_scoped_namespace_declaration name: (_) @name) @definition.module
(struct_declaration name: (_) @name) @definition.class
(record_declaration name: (_) @name) @definition.class
(enum_declaration name: (_) @name) @definition.type
(delegate_declaration name: (_) @name) @definition.type
(constructor_declaration name: (_) @name) @definition.method
(local_function_statement name: (_) @name) @definition.function
(property_declaration name: (_) @name) @definition.field
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @definition.field
((field_declaration (modifier) @_modifier (variable_declaration (variable_declarator name: (_) @name))) @definition.constant
  (#eq? @_modifier "const"))

(invocation_expression function: (identifier) @name) @reference.call
(object_creation_expression type: (qualified_name name: (identifier) @name)) @reference.class
(generic_name (identifier) @name) @reference.type
(type_argument_list (identifier) @name @reference.type)
(parameter type: (identifier) @name) @reference.type
(property_declaration type: (identifier) @name) @reference.type
(method_declaration returns: (identifier) @name) @reference.type
(attribute name: (identifier) @name) @reference.type

(using_directive [(identifier) (qualified_name)] @import .)
