(program (method name: (_) @name) @definition.function)
(assignment left: (constant) @name) @definition.constant
(assignment left: (instance_variable) @name) @definition.field
((call method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)) @definition.field
  (#match? @_macro "^(attr_(reader|writer|accessor)|has_many|has_one|belongs_to)$"))

(assignment left: (identifier) @local)
(operator_assignment left: (identifier) @local)
(left_assignment_list (identifier) @local)
(exception_variable (identifier) @local)
(method_parameters [(identifier) @local (_ name: (identifier) @local)])
(block_parameters [(identifier) @local (_ name: (identifier) @local)])

((call method: (identifier) @_require arguments: (argument_list . (string) @import))
  (#match? @_require "^require(_relative)?$"))
