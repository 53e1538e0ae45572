(class_heritage [(identifier) @name (member_expression property: (_) @name)]) @reference.class
(field_definition property: (_) @name) @definition.field
(field_definition property: (_) @name value: [(arrow_function) (function_expression)]) @definition.function
