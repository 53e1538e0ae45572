; A tag in lower case is HTML, not a component.
((jsx_opening_element name: [(identifier) @name (member_expression property: (_) @name)]) @reference.call
  (#match? @name "^[A-Z]"))
((jsx_self_closing_element name: [(identifier) @name (member_expression property: (_) @name)]) @reference.call
  (#match? @name "^[A-Z]"))
