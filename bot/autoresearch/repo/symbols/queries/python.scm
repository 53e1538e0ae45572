(decorator [(identifier) @name (attribute attribute: (identifier) @name)]) @reference.call
(class_definition
  superclasses: (argument_list [(identifier) @name (attribute attribute: (identifier) @name)] @reference.class))
(type [(identifier) @name (attribute attribute: (identifier) @name)]) @reference.type
(type (binary_operator (identifier) @name)) @reference.type
(generic_type (identifier) @name) @reference.type
(type_alias_statement . (type [(identifier) @name (generic_type (identifier) @name)])) @definition.type

(class_definition body: (block (expression_statement (assignment left: (identifier) @name) @definition.field)))
((assignment left: (attribute object: (identifier) @_self attribute: (identifier) @name)) @definition.field
  (#eq? @_self "self"))

(import_statement name: [(dotted_name) @import (aliased_import name: (_) @import)])
(import_from_statement
  module_name: (_) @import
  [name: (dotted_name) @imported (aliased_import name: (_) @imported) (wildcard_import) @imported])
