; What JavaScript and TypeScript share.
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @definition.method
(program [
  (lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant)
  (variable_declaration (variable_declarator name: (identifier) @name) @definition.constant)])
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name) @definition.constant))
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)]) @definition.function

(new_expression constructor: (member_expression property: (_) @name)) @reference.class
(call_expression function: (member_expression property: (private_property_identifier) @name)) @reference.call
(decorator (identifier) @name) @reference.call
((assignment_expression left: (member_expression object: (this) property: (_) @name)
  right: (_) @_value) @definition.field
  (#not-match? @_value "^(async|function)\\b|^[^=]{0,200}=>"))

(import_statement source: (string) @import)
; One pattern for both the names and the module after them would be quadratic in the names.
(import_clause (identifier) @imported)
(import_specifier name: (_) @imported)
(export_statement source: (string) @import)
(call_expression function: (import) arguments: (arguments . (string) @import))
((call_expression function: (identifier) @_require arguments: (arguments . (string) @import))
  (#eq? @_require "require"))
