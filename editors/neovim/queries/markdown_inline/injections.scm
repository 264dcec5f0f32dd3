;; extends

((html_tag) @injection.content
  (#match? @injection.content "\\c^\\s*[<]!--\\_s*(tl|beadloom):")
  (#set! injection.language "flowline_marker")
  (#set! injection.include-children))
