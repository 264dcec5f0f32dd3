(name) @variable

((name) @constant.builtin
  (#any-of? @constant.builtin "true" "false" "none" "True" "False" "None"))

(attribute "." (name) @function.method.call)

["and" "or" "not" "in" "is"] @keyword.operator
["==" "!=" "<" "<=" ">" ">=" "+" "-"] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," "."] @punctuation.delimiter

(string) @string
(number) @number
(comment) @comment
