//! A world over a fixture, for the tests of editor features.

use std::sync::Arc;

use crate::model::{Location, Settings};
use crate::testing::{Fixture, ROOT};
use crate::world::World;

/// A settled world whose one folder holds the fixture's files.
pub(crate) fn world(fixture: &Fixture) -> World {
    let settings = Settings { cache: crate::testing::path(".cache"), ..Settings::default() };
    let mut world = World::new(Arc::new(fixture.files.clone()), settings);
    world.set_folders(vec![ROOT.into()]);
    world.settle();
    world
}

/// Requires the definitions of the name at `$0` to be the spans marked with carets.
pub(crate) fn check_definition(text: &str) {
    let fixture = Fixture::new(text);
    let (path, offset) = fixture.cursor();
    let found = super::definition(&world(&fixture), path, offset).map(|(_, targets)| targets);
    let marked: Vec<_> =
        fixture.marks.iter().map(|(path, span)| Location::new(path, *span)).collect();
    assert_eq!(found.unwrap_or_default(), marked);
}

/// The hover at `$0`, or an empty string.
pub(crate) fn hover(text: &str) -> String {
    let fixture = Fixture::new(text);
    let (path, offset) = fixture.cursor();
    super::hover(&world(&fixture), path, offset).map(|hover| hover.markdown).unwrap_or_default()
}
