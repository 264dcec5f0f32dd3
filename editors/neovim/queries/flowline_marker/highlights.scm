[(open) (close)] @comment

[(duty_keyword) (carries_keyword) (directive_name)] @keyword

(id) @constant

(roles_key) @property

(role) @type

(argument) @string

(duty (operator) @operator)

(carries (operator) @operator)

(roles (separator) @punctuation.delimiter)
