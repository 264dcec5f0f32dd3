;;; Run by tests/editors/run, in the fixture's workspace.  -*- lexical-binding: t -*-

(require 'cl-lib)
(load (expand-file-name "editors/emacs/flowline.el" (getenv "CHECKOUT")) nil t)

;; These two modes are packages of their own, and only their names matter here.
(define-derived-mode yaml-mode text-mode "YAML")
(define-derived-mode markdown-mode text-mode "Markdown")
(add-to-list 'auto-mode-alist '("\\.yml\\'" . yaml-mode))
(add-to-list 'auto-mode-alist '("\\.md\\'" . markdown-mode))

(setq project-vc-extra-root-markers '("throughline.toml")
      eglot-sync-connect t
      eglot-connect-timeout 60
      eglot-confirm-server-edits nil
      create-lockfiles nil
      inhibit-message t)

(defconst workspace default-directory)

(defun eventually (what probe)
  "Poll until PROBE gives a value, and return it."
  (let ((deadline (+ (float-time) 30)) value)
    (while (not (setq value (funcall probe)))
      (when (> (float-time) deadline) (error "Timed out waiting for %s" what))
      (accept-process-output nil 0.05))
    value))

(defun expect (actual expected)
  (unless (equal actual expected) (error "Expected %S, got %S" expected actual)))

(defun expect-text (text part)
  (unless (string-search part text) (error "Expected %S in %S" part text)))

(defun visit (path at)
  "Open PATH under Eglot, with the cursor on the last letter of AT."
  (find-file (expand-file-name path workspace))
  (unless (eglot-current-server) (call-interactively #'eglot))
  (goto-char (point-min))
  (search-forward at)
  (backward-char))

(defun current-line-text ()
  (buffer-substring-no-properties (line-beginning-position) (line-end-position)))

(defun hover ()
  (let (shown)
    (eventually "a hover"
                (lambda ()
                  (eglot-hover-eldoc-function (lambda (text &rest _) (setq shown text)))
                  shown))))

(defun send-changes ()
  "Do what Eglot does when Emacs is idle, which it never is in a script."
  (eglot--signal-textDocument/didChange))

(defun marked (code)
  "Wait for a diagnostic, and give the text that it underlines."
  (send-changes)
  (flymake-start)
  (let ((found (eventually code
                           (lambda ()
                             (cl-find code (flymake-diagnostics)
                                      :key #'flymake-diagnostic-text :test #'string-search)))))
    (buffer-substring-no-properties (flymake-diagnostic-beg found) (flymake-diagnostic-end found))))

(defun take-action (title)
  (let* ((actions (eglot-code-actions (point) (point)))
         (action (cl-find title actions
                          :key (lambda (action) (plist-get action :title)) :test #'string-search)))
    (unless action (error "No action is titled %s: %S" title actions))
    (eglot-execute (eglot-current-server) action)))

(defun take-first-completion (start end table &optional predicate)
  "Do what a completion menu does when its first entry is chosen."
  (let* ((typed (buffer-substring start end))
         (first (car (completion-all-completions typed table predicate (length typed)))))
    (delete-region start end)
    (insert first)
    (funcall (plist-get completion-extra-properties :exit-function) first 'finished)))

(defmacro test (name &rest body)
  "Run one test, and then discard its buffers."
  (declare (indent 1))
  `(when (string-search (getenv "ONLY") ,name)
     (princ (condition-case failure
                (progn ,@body (format "ok %s\n" ,name))
              (error (format "FAILED %s\n%s\n" ,name (error-message-string failure)))))
     (dolist (buffer (seq-filter #'buffer-file-name (buffer-list)))
       (with-current-buffer buffer (set-buffer-modified-p nil))
       (kill-buffer buffer))))

(test "a mistake is marked as it is typed, and a fix mends it"
  (visit "requirements/SR-0001.yml" "target: car")
  (delete-char 1)
  (expect (marked "namespace-unresolved") "cae")
  (take-action "care")
  (expect (current-line-text) "- target: care:SR-0001"))

(test "a hover is plain text"
  (visit "requirements/SR-0001.yml" "target: INT-0001")
  (expect (car (split-string (hover) "\n")) "INT-0001 · Members borrow with confidence"))

(test "a jump lands in the url source"
  (visit "requirements/SR-0001.yml" "care:SR-0001")
  (let* ((found (eventually "a definition" (lambda () (xref-backend-definitions 'eglot nil))))
         (file (xref-location-group (xref-item-location (car found)))))
    (expect-text file "@v1/requirements/SR-0001.yml")))

(test "a completion finds an item by a word of its title"
  (visit "requirements/SR-0001.yml" "target: care")
  (delete-region (- (point) 3) (line-end-position))
  (insert "reminders")
  (let ((completion-in-region-function #'take-first-completion)) (completion-at-point))
  (expect (current-line-text) "- target: care:SR-0002"))

(test "a created item opens and is on the disk, though Eglot creates no files"
  (visit "requirements/SR-0001.yml" "uid")
  (take-action "Create `SR-0003`")
  (with-current-buffer (eventually "the new buffer" (lambda () (get-buffer "SR-0003.yml")))
    (expect (list (current-line-text) (buffer-modified-p)) '("uid: SR-0003" nil))
    (delete-file buffer-file-name)))

(test "a namespace is renamed in every file, and a UID is refused with a reason"
  (visit "requirements/SR-0001.yml" "target: care")
  (eglot-rename "duty")
  (expect (current-line-text) "- target: duty:SR-0001")
  (with-current-buffer "throughline.toml"
    (expect-text (buffer-string) "namespace = \"duty\""))
  (visit "requirements/SR-0001.yml" "uid: SR")
  (let ((refusal (condition-case failure (eglot-rename "SR-9") (error (format "%S" failure)))))
    (expect-text refusal "A UID is permanent")))

(test "hovering a duty marker shows the duty"
  (visit ".beadloom/flow/roles/dev.md" "carries=change")
  (expect-text (hover) "Owed by: dev, review"))

(test "in a wide project, references list every child, and a search finds words of the texts"
  (visit "../wide/intents/INT-0003.yml" "uid: INT")
  (expect (length (xref-backend-references 'eglot nil)) 312)
  (expect (length (xref-backend-apropos 'eglot "screen reader")) 28))

(princ "finished\n")
