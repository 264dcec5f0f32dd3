//! Tells whether a line of shell runs `tl ratify`. This is a guard rail, not security.

use std::path::Path;

/// The names that throughline's command has gone by.
const PROGRAMS: [&str; 3] = ["tl", "tl-compose", "throughline"];

/// These run the command that follows among their arguments.
const WRAPPERS: [&str; 24] = [
    "!", "{", "command", "do", "elif", "else", "env", "exec", "if", "nice", "nohup", "pdm", "pipx",
    "poetry", "python", "python3", "sudo", "then", "time", "timeout", "uv", "uvx", "while",
    "xargs",
];

const SHELLS: [&str; 5] = ["sh", "bash", "zsh", "dash", "eval"];

/// A shell may be told to run a shell, but nobody nests them deeper than this.
const MOST_NESTING: usize = 4;

pub(super) fn ratifies(line: &str) -> bool {
    line.contains("ratify") && runs_ratify(line, 0)
}

fn runs_ratify(line: &str, nesting: usize) -> bool {
    // Within quotes, the spaces that this adds stay inside their word.
    let spaced = line.replace("\\\n", " ").replace([';', '&', '|', '(', ')', '`', '\n'], " ; ");
    let unquoted = || spaced.split_whitespace().map(str::to_owned).collect();
    let words = shlex::split(&spaced.replace('#', "_")).unwrap_or_else(unquoted);
    words.split(|word| word == ";").any(|command| {
        let mut words = command.iter().map(String::as_str).skip_while(|word| word.contains('='));
        let mut name = words.next().map(program);
        if name.is_some_and(|name| WRAPPERS.contains(&name)) {
            name = words
                .by_ref()
                .map(program)
                .find(|name| PROGRAMS.contains(name) || SHELLS.contains(name));
        }
        match name {
            Some(name) if PROGRAMS.contains(&name) => is_ratify(&words.collect::<Vec<_>>()),
            Some(name) if SHELLS.contains(&name) && nesting < MOST_NESTING => {
                words.any(|script| runs_ratify(script, nesting + 1))
            }
            _ => false,
        }
    })
}

fn program(word: &str) -> &str {
    let name = Path::new(word).file_name().and_then(|name| name.to_str()).unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name)
}

fn is_ratify(arguments: &[&str]) -> bool {
    match arguments {
        ["-C" | "--path", _, rest @ ..] => is_ratify(rest),
        [option, rest @ ..] if option.starts_with('-') || PROGRAMS.contains(option) => {
            is_ratify(rest)
        }
        ["ratify", rest @ ..] => !rest.iter().any(|word| matches!(*word, "-h" | "--help")),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::ratifies;

    #[test]
    fn only_a_command_that_signs_counts() {
        for line in [
            "tl ratify SR-1",
            "cd idd&&.venv/bin/tl -C 'a b' ratify SR-1 --by \"Ada (PM)\"",
            "# sign\nfor u in A B; do TL_OFFLINE=1 tl \\\n ratify $u; done",
            "uvx --from throughline tl ratify SR-1",
            "python -m throughline ratify SR-1",
            "yes | xargs -n1 tl ratify",
            "bash -lc 'cd x; tl ratify SR-1'",
        ] {
            assert!(ratifies(line), "{line}");
        }
        for line in [
            "grep -r 'tl ratify' docs",
            "echo tl ratify SR-1",
            "git commit -m 'Explain; tl ratify comes later'",
            "tl ratify --help",
            "tl -C ratify check",
            "tl new SR --title ratify",
        ] {
            assert!(!ratifies(line), "{line}");
        }
    }
}
