(name) @variable

((name) @variable.builtin
  (#eq? @variable.builtin "item"))

(member) @variable.member
(link_type) @type

(call . (name) @function.builtin)

["AND" "OR" "NOT" "IN" "IS" "CONTAINS" "STARTS" "ENDS" "WITH"] @keyword.operator
["EXISTS" "WHERE"] @keyword
["TRUE" "FALSE" "NULL"] @constant.builtin
["=" "<>" "<" "<=" ">" ">=" "-"] @operator
["(" ")" "[" "]" "{" "}"] @punctuation.bracket
["," "." ":"] @punctuation.delimiter

(string) @string
(number) @number
