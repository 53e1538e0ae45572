(constructor_declaration name: (_) @name) @definition.method
(record_declaration name: (_) @name) @definition.class
(enum_declaration name: (_) @name) @definition.type
(annotation_type_declaration name: (_) @name) @definition.interface
(field_declaration declarator: (variable_declarator name: (_) @name)) @definition.field
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @definition.field))
((field_declaration (modifiers) @_modifiers declarator: (variable_declarator name: (_) @name)) @definition.constant
  (#match? @_modifiers "static final"))

(type_identifier) @name @reference.type
(method_reference (identifier) @name .) @reference.call
(annotation name: (identifier) @name) @reference.type
(marker_annotation name: (identifier) @name) @reference.type

(import_declaration (scoped_identifier) @import)
