; Every directive but `tl:item` takes a filter. A query cannot read the project's language, but only
; GQL speaks of `item`.
(directive
  (directive_name) @_name
  (argument) @injection.content
  (#not-eq? @_name "tl:item")
  (#not-match? @injection.content "<item\\_s*[.)]")
  (#set! injection.language "flowline_filter"))

(directive
  (directive_name) @_name
  (argument) @injection.content
  (#not-eq? @_name "tl:item")
  (#match? @injection.content "<item\\_s*[.)]")
  (#set! injection.language "flowline_gql"))
