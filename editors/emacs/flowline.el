;;; flowline.el --- Run flowline under Eglot  -*- lexical-binding: t -*-

;;; Commentary:

;; Load this from your init file, with `flowline' on the PATH, and run `M-x eglot' in a file of a
;; project.  Eglot runs one server for a buffer, so this takes the place of any other for these modes.

;;; Code:

(require 'eglot)

(add-to-list 'eglot-server-programs
             '((yaml-mode yaml-ts-mode conf-toml-mode toml-ts-mode markdown-mode
                js-json-mode json-ts-mode)
               "flowline" "server"))

(provide 'flowline)
;;; flowline.el ends here
