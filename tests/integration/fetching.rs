//! Sources by url, fetched with real git from repositories in the sandbox.

use serde_json::json;

use crate::support::{Editor, Sandbox};

pub const CONFIG: &str = "app/throughline.toml";
pub const ITEM: &str = "app/sr/SR-0001.yml";

/// `app` borrows `std` from the repository `origin`, at the tag `v1`.
pub fn pinned() -> Sandbox {
    let sandbox = Sandbox::example("borrowing");
    std::fs::create_dir(sandbox.path("app")).unwrap();
    for (from, to) in
        [("int", "app/int"), ("sr", "app/sr"), ("throughline.toml", CONFIG), ("standard", "origin")]
    {
        std::fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    }
    sandbox.commit("origin", "v1");
    let pin = format!("url = \"{}\"\nref = \"v1\"", sandbox.url("origin"));
    sandbox.replace(CONFIG, "path = \"standard\"", &pin);
    sandbox
}

/// The refs of the editions in the cache.
pub fn cached(sandbox: &Sandbox) -> Vec<String> {
    let entries = std::fs::read_dir(sandbox.path(".cache")).into_iter().flatten();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut refs: Vec<_> =
        names.filter_map(|name| Some(name.split_once('@')?.1.to_owned())).collect();
    refs.sort();
    refs
}

pub fn unavailable(sandbox: &Sandbox) -> [String; 1] {
    [format!("throughline.toml:17 error source-unavailable `{}`", sandbox.url("origin"))]
}

fn drop_clause_and_move_tag(sandbox: &Sandbox) {
    sandbox.remove("origin/cl/CL-0001.yml");
    sandbox.commit("origin", "v1");
}

pub const NONE: [&str; 0] = [];

#[test]
fn the_server_fetches_with_progress_and_jumps_into_the_cache() {
    let sandbox = pinned();
    let mut editor = Editor::start(&sandbox, "app");
    editor.expect_progress("Fetching");
    let (target, text) = editor.definition(ITEM, "std:CL");
    assert!(
        target.starts_with(".cache/origin-") && target.ends_with("@v1/cl/CL-0001.yml"),
        "{target}"
    );
    assert_eq!(text, "CL-0001");
    assert!(editor.hover(ITEM, "std:CL").contains("origin at v1"));
    assert!(editor.hover(&target, "uid: CL").contains("Passwords are long."));
    editor.expect(&[]);
}

#[test]
fn a_moved_tag_is_fetched_again_unless_offline() {
    let sandbox = pinned();
    assert_eq!(sandbox.check("app", &[]), NONE);
    drop_clause_and_move_tag(&sandbox);
    assert_eq!(sandbox.check("app", &["--offline"]), NONE);
    assert_eq!(sandbox.check("app", &[]), ["sr/SR-0001.yml:7 error dangling-link `std:CL-0001`"]);
}

#[test]
fn the_server_replaces_a_cached_edition_whose_tag_has_moved() {
    let sandbox = pinned();
    assert_eq!(sandbox.check("app", &[]), NONE);
    drop_clause_and_move_tag(&sandbox);
    Editor::start(&sandbox, "app").expect(&["app/sr/SR-0001.yml dangling-link `std:CL-0001`"]);
}

#[test]
fn an_unreachable_origin_fails_a_check_and_only_warns_in_an_editor() {
    let sandbox = pinned();
    assert_eq!(sandbox.check("app", &[]), NONE);
    sandbox.remove("origin");
    assert_eq!(sandbox.check("app", &[]), unavailable(&sandbox));
    let mut editor = Editor::start(&sandbox, "app");
    assert_eq!(editor.diagnostic(CONFIG, "source-unavailable")["severity"], 2);
    assert!(editor.hover(ITEM, "std:CL").contains("Passwords are long."));
}

#[test]
fn a_cached_commit_needs_no_origin() {
    let sandbox = pinned();
    let commit = sandbox.git("origin", &["rev-parse", "HEAD"]);
    sandbox.replace(CONFIG, "\"v1\"", &format!("\"{commit}\""));
    assert_eq!(sandbox.check("app", &[]), NONE);
    sandbox.remove("origin");
    assert_eq!(sandbox.check("app", &[]), NONE);
}

#[test]
fn a_ref_that_does_not_exist_is_one_error_and_leaves_no_entry() {
    let sandbox = pinned();
    sandbox.replace(CONFIG, "\"v1\"", "\"v9\"");
    assert_eq!(sandbox.check("app", &[]), unavailable(&sandbox));
    assert!(!sandbox.path(".cache").exists());
}

#[test]
fn nothing_is_fetched_offline() {
    for variable in ["TL_OFFLINE", "TL_COMPOSE_OFFLINE"] {
        let mut sandbox = pinned();
        sandbox.variables.push((variable, "Yes".to_owned()));
        assert_eq!(sandbox.check("app", &[]), unavailable(&sandbox));
        assert_eq!(cached(&sandbox), NONE);
    }
}

#[test]
fn an_editor_that_is_offline_or_untrusted_fetches_nothing() {
    for (options, reason) in
        [(json!({"offline": true}), "offline"), (json!({"trusted": false}), "trusted")]
    {
        let sandbox = pinned();
        let params = json!({"rootUri": sandbox.url("app"), "initializationOptions": options});
        Editor::start_with(&sandbox, params).wait(reason, |editor| {
            editor.diagnostics.get(CONFIG)?.first()?["message"].as_str()?.find(reason)
        });
        assert_eq!(cached(&sandbox), NONE);
    }
}

#[test]
fn a_ref_that_is_being_typed_is_fetched_only_once_it_is_saved() {
    let sandbox = pinned();
    sandbox.commit("origin", "v2");
    sandbox.remove("origin/cl/CL-0001.yml");
    sandbox.commit("origin", "v3");
    let mut editor = Editor::start(&sandbox, "app");
    editor.definition(ITEM, "std:CL");
    for (old, new) in [("\"v1\"", "\"v2\""), ("\"v2\"", "\"v3\"")] {
        editor.replace(CONFIG, old, new);
        let notice = format!("at {} is fetched once the file is saved", new.trim_matches('"'));
        editor.wait(&notice, |editor| {
            editor.diagnostics.get(CONFIG)?.first()?["message"].as_str()?.find(&notice)
        });
    }
    sandbox.write(CONFIG, editor.text(CONFIG));
    editor.expect(&["app/sr/SR-0001.yml dangling-link `std:CL-0001`"]);
    assert_eq!(cached(&sandbox), ["v1", "v3"]);
}

#[test]
fn the_sources_of_a_fetched_subdir_are_fetched_too() {
    let sandbox = pinned();
    sandbox.write("house/idd/throughline.toml", sandbox.read(CONFIG));
    sandbox.commit("house", "h1");
    sandbox.replace(CONFIG, "\"std\"", "\"house\"");
    sandbox.replace(CONFIG, "origin\"\nref = \"v1\"", "house\"\nref = \"h1\"\nsubdir = \"idd\"");
    assert_eq!(sandbox.check("app", &[]), NONE);
    assert_eq!(cached(&sandbox), ["h1", "v1"]);
}
