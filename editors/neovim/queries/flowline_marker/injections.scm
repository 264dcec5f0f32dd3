; Every directive but `tl:item` takes a filter.
(directive
  (directive_name) @_name
  (argument) @injection.content
  (#not-eq? @_name "tl:item")
  (#set! injection.language "flowline_filter"))
