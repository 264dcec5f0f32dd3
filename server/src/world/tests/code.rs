//! Citations in code, as an editor meets them.

use super::{Client, item, project};
use crate::ide;
use crate::model::{Action, Change};
use crate::testing::{Fixture, path};
use crate::text::{Span, TextEdit};

const CODE: &str = "src/a.py";

/// A graph in `app`, with these lines of code beside it.
fn beside(code: &str) -> Client {
    let graph =
        project("app", "", &[]).replace("type: req\n", "type: requirement\nstatus: approved\n");
    let child = item("SR-2", "INT-1") + "- {target: SR-1, type: refines}\n";
    let fixture = format!("{graph}//- app/sr/SR-2.yml\n{child}//- {CODE}\n{code}");
    Client::over(Fixture::new(&fixture).files, &[""])
}

/// What the first completion at the end of the first line makes of the file.
fn completed(client: &Client) -> String {
    let text = client.world.text(&path(CODE));
    let offered = ide::complete(&client.world, &path(CODE), text.find('\n').unwrap()).unwrap();
    TextEdit::apply(&[TextEdit::replace(offered.span, offered.items[0].text())], &text)
}

#[test]
fn rewording_an_item_marks_its_stamped_citation_in_a_closed_file() {
    assert_eq!(completed(&beside("# tl: impl\n")), "# tl: implements\n");
    let code = completed(&beside("# tl: implements SR-1, aim of\n"));
    let stamp = code.strip_prefix("# tl: implements SR-1, INT-1@").unwrap().trim_end();
    let mut client = beside(&code);
    client.expect(&[]);
    client.edit("app/int/INT-1.yml", "aim", "goal");
    client.expect(&[&format!("{CODE} warning code-stale `{stamp}`")]);

    let actions = ide::actions(&client.world, &path(CODE), Span::empty(code.len() - 2));
    let [(Action::Fix(fix), _)] = &actions[..] else { panic!("{actions:?}") };
    let [Change::Edit { edit, .. }] = &fix.changes[..] else { panic!("{fix:?}") };
    client.write(CODE, TextEdit::apply(std::slice::from_ref(edit), &code));
    client.expect(&[]);
}

#[test]
fn a_requirement_is_served_by_code_that_builds_an_item_below_it() {
    let uncited = "app/sr/SR-1.yml information code-uncited `SR-1`";
    let mut client = beside("# tl: implements SR-2\n");
    client.expect(&[]);
    client.edit("app/sr/SR-2.yml", "refines", "relates");
    client.expect(&[uncited]);
    client.write(".reconcileignore", "src/\n");
    client.expect(&[]);
}

#[test]
fn text_that_is_no_citation_raises_nothing() {
    for code in [
        "tl:\n  name: Tagalog\n",
        "tl: error: no item SR-9\n",
        "<!-- tl:item SR-9 -->\n",
        "# SR-9, UTF-8\n",
        "# tl: see SR-1\n",
        "\0\n# tl: implements SR-9\n",
    ] {
        beside(code).expect(&[]);
    }
}

#[test]
fn an_item_counts_its_code_and_a_hint_follows_the_stamp() {
    let code = "# tl: implements SR-1\n# tl: implements INT-1@0123456789ab\n";
    let client = beside(code);
    for (file, expected) in
        [("app/sr/SR-1.yml", "implements in code"), ("app/int/INT-1.yml", "stale in code")]
    {
        let (_, counts) = ide::incoming_counts(&client.world, &path(file)).unwrap();
        assert_eq!(counts[expected].len(), 1);
    }
    let hints = ide::inlay_hints(&client.world, &path(CODE), Span::new(0, code.len()));
    assert_eq!(hints, [(code.len() - 1, "The aim of app.".to_owned())]);
}
