//! What a workspace or a fetched source holds is data: never an option, a way out, or markup.
//! Its credentials stay where they are.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::fetching::{CONFIG, ITEM, NONE, cached, pinned};
use crate::support::{Editor, Run, Sandbox};

fn codes(sandbox: &Sandbox) -> Vec<String> {
    let findings = sandbox.check("app", &[]);
    findings.iter().map(|finding| finding.split(' ').nth(2).unwrap().to_owned()).collect()
}

#[test]
fn a_url_or_ref_is_never_an_option_and_a_subdir_never_leads_out() {
    for (old, new) in [
        ("url = \"", "url = \"--upload-pack="),
        ("\"v1\"", "\"--orphan\""),
        ("\"v1\"", "\"v1\"\nsubdir = \"a/../..\""),
        ("\"v1\"", "\"v1\"\nsubdir = \"/\""),
    ] {
        let sandbox = pinned();
        sandbox.replace(CONFIG, old, new);
        assert_eq!(codes(&sandbox), ["invalid-source"], "{new}");
        assert_eq!(cached(&sandbox), NONE);
    }
}

#[cfg(unix)]
#[test]
fn a_link_in_a_fetched_edition_may_not_lead_out_of_it() {
    let cases = [
        ("cl/CL-0002.yml", "../../../app/sr/SR-0001.yml", "", &["invalid-source"][..]),
        ("more/.register.yml", "../../../app/sr/.register.yml", "", &["invalid-source"]),
        ("out", "../../app", "\nsubdir = \"out\"", &["invalid-source"]),
        ("cl/CL-0002.yml", "../kept.txt", "", &[]),
    ];
    for (link, target, subdir, expected) in cases {
        let sandbox = pinned();
        sandbox.write("origin/kept.txt", "uid: CL-0002\ntype: clause\ntext: Inside.\n");
        sandbox.write("origin/more/.keep", "");
        std::os::unix::fs::symlink(target, sandbox.path("origin").join(link)).unwrap();
        sandbox.commit("origin", "v1");
        sandbox.replace(CONFIG, "\"v1\"", &format!("\"v1\"{subdir}"));
        assert_eq!(codes(&sandbox), expected, "{link}");
    }
}

/// `is_reachable` has git take the url for that of the origin.
fn with_credentials(is_reachable: bool) -> Sandbox {
    const URL: &str = "https://me:secret@example.invalid/std?token=secret";
    let mut sandbox = pinned();
    sandbox.replace(CONFIG, &sandbox.url("origin"), URL);
    if is_reachable {
        let rewrite = format!("[url \"{}\"]\ninsteadOf = {URL}\n", sandbox.url("origin"));
        sandbox.append(".home/gitconfig", &rewrite);
    }
    sandbox.variables.push(("FLOWLINE_LOG", "trace".to_owned()));
    sandbox
}

#[test]
fn no_command_shows_credentials() {
    for sandbox in [false, true].map(with_credentials) {
        for command in [
            "check",
            "check --format json",
            "check --format sarif",
            "source list",
            "source list --format json",
            "source update std --ref v9",
        ] {
            let run = sandbox
                .run(&["-C", "app"].into_iter().chain(command.split(' ')).collect::<Vec<_>>());
            assert!(!format!("{run:?}").contains("secret"), "{command}: {run:?}");
        }
    }
    let shown = with_credentials(false).run(&["check", "app"]).stdout;
    assert!(
        shown.contains("url = \"https://*********@example.invalid/std?************\""),
        "{shown}"
    );
}

#[test]
fn the_server_shows_no_credentials() {
    let mut sandbox = with_credentials(true);
    sandbox.variables.clear();
    let mut editor = Editor::start(&sandbox, "app");
    editor.expect_progress("Fetching");
    editor.definition(ITEM, "std:CL");
    assert!(editor.hover(CONFIG, "\"st").contains("https://example.invalid/std at v1"));
    editor.execute("flowline.overview", json!([]));
    assert!(!json!(editor.received).to_string().contains("secret"));
}

#[test]
fn the_log_holds_no_text_of_an_open_file() {
    let sandbox = with_credentials(false);
    let document = json!({"uri": sandbox.url(CONFIG), "languageId": "toml", "version": 0, "text": sandbox.read(CONFIG)});
    let pipes = || Stdio::piped();
    let mut server = sandbox
        .flowline()
        .arg("server")
        .stdin(pipes())
        .stdout(pipes())
        .stderr(pipes())
        .spawn()
        .unwrap();
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}),
        json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}}),
    ] {
        let body = message.to_string();
        write!(server.stdin.as_mut().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len())
            .unwrap();
    }
    let run = Run::from(server.wait_with_output().unwrap());
    assert!(run.stdout.contains("capabilities") && !run.stderr.contains("secret"), "{run:?}");
}

#[test]
fn an_items_text_stays_text() {
    let mut sandbox = Sandbox::example("requirements");
    sandbox.variables.push(("CLICOLOR_FORCE", "1".to_owned()));
    let hostile = r#""\e[2J<img src=x> [a](command:b) \"]""#;
    sandbox.append("int/INT-0001.yml", &format!("title: {hostile}\n"));
    sandbox.replace("int/INT-0001.yml", "approved", hostile);
    for command in [&["check"][..], &["query"], &["trace", "SR-0001"]] {
        let shown = sandbox.run(command).stdout;
        assert!(shown.contains("<img") && !shown.contains("\x1b[2J"), "{shown}");
    }
    let chart = sandbox.run(&["trace", "SR-0001", "--format", "mermaid"]).stdout;
    assert!(chart.contains("#60;img") && !chart.contains(['<', '\x1b']), "{chart}");
    let hover = Editor::start(&sandbox, ".").at("hover", "sr/SR-0001.yml", "INT-0");
    let hover = hover["contents"]["value"].as_str().unwrap();
    assert!(hover.contains(r"\<img src=x> \[a\](command:b)"), "{hover}");
}
