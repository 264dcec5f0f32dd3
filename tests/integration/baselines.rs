//! What is read from git as the earlier state of a project.

use crate::support::{Sandbox, pages};

const TRANSITIONS: &str = "[transitions]\ndraft = ['suspect']\napproved = ['suspect']\n";

/// Sound projects, in each of which `SR-0001` is approved.
fn projects(folders: &[String]) -> Sandbox {
    let sandbox = Sandbox::new("");
    for folder in folders {
        let one = Sandbox::new("");
        pages::lay_out(&pages::folder().join("examples/requirements.md"), &one);
        one.append("throughline.toml", TRANSITIONS);
        one.replace("sr/SR-0001.yml", "draft", "approved");
        let files = ["int/.register.yml", "int/INT-0001.yml", "sr/.register.yml", "sr/SR-0001.yml"];
        for file in files.into_iter().chain(["throughline.toml"]) {
            sandbox.write(&format!("{folder}/{file}"), one.read(file));
        }
    }
    sandbox
}

/// Git is asked for a few projects by name, and for many all at once.
#[test]
fn each_project_of_a_repository_is_compared_with_its_own_past() {
    for count in [0, 40] {
        let alike = ["a", "a-b", "a.b", "a/b", "ab"].map(String::from).into_iter();
        let folders: Vec<_> = alike.chain((0..count).map(|number| format!("p{number}"))).collect();
        let sandbox = projects(&folders);
        sandbox.replace("a-b/sr/SR-0001.yml", "approved", "draft");
        sandbox.commit(".", "before");
        let moved_back = ["a/b", "ab"].map(|folder| {
            sandbox.replace(&format!("{folder}/sr/SR-0001.yml"), "approved", "draft");
            format!("{folder}/sr/SR-0001.yml:3 error bad-transition `draft`")
        });
        assert_eq!(sandbox.check(".", &[]), moved_back);
    }
}

#[test]
fn a_checkout_with_crlf_is_compared_with_the_lf_that_git_stores() {
    let sandbox = projects(&["app".to_owned()]);
    sandbox.commit(".", "before");
    sandbox.git(".", &["config", "core.autocrlf", "true"]);
    sandbox.remove("app");
    sandbox.git(".", &["checkout", "--quiet", "app"]);
    assert!(sandbox.read("app/sr/SR-0001.yml").contains("\r\n"));
    assert!(sandbox.check(".", &[]).is_empty());
    sandbox.replace("app/sr/SR-0001.yml", "approved", "draft");
    assert_eq!(sandbox.check(".", &[]), ["app/sr/SR-0001.yml:3 error bad-transition `draft`"]);
}

#[test]
fn committed_code_is_not_read_for_the_baseline() {
    let sandbox = projects(&["app".to_owned()]);
    sandbox.add("//- app/main.py\nstatus = 1\n//- app/old.yml\nstatus: draft\n");
    sandbox.commit(".", "before");
    for file in ["app/main.py", "app/old.yml"] {
        let id = sandbox.git(".", &["rev-parse", &format!("HEAD:{file}")]);
        sandbox.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    }
    let notes = sandbox.run(&["check", "--format", "json"]).json()["notes"].to_string();
    assert!(notes.contains("old.yml") && !notes.contains("main.py"), "{notes}");
}
