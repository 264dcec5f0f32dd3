//! Which projects are in view, as folders and files come and go.

use super::{Client, check, item, project, source};
use crate::testing::{Fixture, path};

const DANGLING: &str = "app/sr/SR-1.yml error dangling-link `SR-9`";

fn faulty(folder: &str) -> String {
    project(folder, "", &["SR-9"])
}

fn opening(folders: &[&str], projects: &[&str]) -> Client {
    let fixture: String = projects.iter().map(|folder| faulty(folder)).collect();
    Client::over(Fixture::new(&fixture).files, folders)
}

#[test]
fn projects_are_found_below_the_root_side_by_side_nested_and_in_dot_folders() {
    let mut client = opening(&[""], &["a/idd", "b", "b/inner", ".hidden/c"]);
    assert_eq!(client.roots(), [".hidden/c", "a/idd", "b", "b/inner"]);
    assert_eq!(client.held.values().flatten().count(), 4, "{:#?}", client.held);
}

#[test]
fn a_project_that_appears_later_is_checked_until_it_goes() {
    let mut client = opening(&[""], &[]);
    client.add_folder("app", &faulty("app"));
    client.expect(&[DANGLING]);
    client.remove("app/throughline.toml");
    client.expect(&[]);
    assert!(client.roots().is_empty());
}

#[test]
fn workspace_folders_come_and_go() {
    let mut client = opening(&["other"], &["app", "other"]);
    client.world.set_folders(vec![path("app")]);
    client.expect(&[DANGLING]);
}

#[test]
fn closing_an_outer_folder_keeps_an_inner_one() {
    let mut client = opening(&["", "app"], &["app", "other"]);
    client.world.set_folders(vec![path("app")]);
    client.expect(&[DANGLING]);
}

#[test]
fn a_lone_file_brings_in_the_project_above_it_while_it_is_open() {
    let mut client = opening(&[], &["app", "other"]);
    client.open("app/int/INT-1.yml");
    client.expect(&[DANGLING]);
    client.close("app/int/INT-1.yml");
    client.expect(&[]);
}

#[test]
fn a_buffer_beats_the_disk_until_it_is_closed() {
    let mut client = opening(&["app"], &["app"]);
    client.edit("app/sr/SR-1.yml", "SR-9", "INT-1");
    client.write("app/sr/SR-1.yml", item("SR-1", "INT-1") + "- target: SR-8\n");
    client.expect(&[]);
    client.close("app/sr/SR-1.yml");
    client.expect(&["app/sr/SR-1.yml error dangling-link `SR-8`"]);
}

#[test]
fn an_item_that_was_never_saved_counts() {
    let mut client = opening(&["app"], &["app"]);
    client.edit("app/sr/SR-9.yml", "", &item("SR-9", "INT-1"));
    client.expect(&[]);
    client.close("app/sr/SR-9.yml");
    client.expect(&[DANGLING]);
}

#[test]
fn a_path_source_is_bound_once_it_appears() {
    let app = project("app", &source("std", "std"), &["std:SR-9"]);
    let mut client = check(&[app], &["app/throughline.toml error source-unavailable `../std`"]);
    client.add_folder("std", &project("std", "", &[]));
    client.expect(&["app/sr/SR-1.yml error dangling-link `std:SR-9`"]);
}

#[test]
fn preferences_exclude_folders_and_adjust_advice_as_they_are_edited() {
    let mut client = opening(&[""], &["app", "fixtures/broken"]);
    client.write("app/sr/SR-2.yaml", item("SR-2", "INT-1"));
    client
        .write("flowline.toml", "exclude = [\"fixtures\"]\n[severity]\nunloaded-item = \"error\"");
    client.expect(&[DANGLING, "app/sr/SR-2.yaml error unloaded-item `SR-2`"]);
    client.edit("flowline.toml", "\"error\"", "\"off\"\ndangling-link = \"off\"");
    client.expect(&[DANGLING, "flowline.toml error invalid-config `dangling-link`"]);
}

#[test]
fn a_workspace_is_searched_again_when_a_folder_above_it_is_made_again() {
    let mut client = opening(&["repo/specs"], &["repo/specs/old"]);
    client.remove("repo");
    client.expect(&[]);
    client.add_folder("repo", &faulty("repo/specs/new"));
    client.expect(&["repo/specs/new/sr/SR-1.yml error dangling-link `SR-9`"]);
}
