(enum_declaration name: (_) @name) @definition.type
(const_declaration (const_element . (name) @name)) @definition.constant
(property_promotion_parameter name: (variable_name (name) @name)) @definition.field

(function_call_expression function: (name) @name) @reference.call
(nullsafe_member_call_expression name: (name) @name) @reference.call
(object_creation_expression (name) @name) @reference.class
(scoped_call_expression scope: (name) @name) @reference.class
(base_clause [(name) @name (qualified_name (name) @name)] @reference.class)
(named_type [(name) @name (qualified_name (name) @name)]) @reference.type
(attribute (name) @name) @reference.type

(namespace_use_declaration (namespace_use_clause . [(name) (qualified_name)] @import))
(namespace_use_declaration (namespace_name) @import (namespace_use_group (namespace_use_clause . (_) @imported)))
(require_expression (_ . (string_content) @import .))
(require_once_expression (_ . (string_content) @import .))
