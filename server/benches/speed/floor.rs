//! The least that any checker must do: read, parse and hash every item, on every core.

use std::path::Path;

use rayon::prelude::*;
use sha2::{Digest, Sha256};

#[expect(dead_code, reason = "the events are only counted")]
#[path = "../../src/syntax/yaml/events.rs"]
mod events;

pub fn run(root: &Path) {
    let files: Vec<_> = ignore::WalkBuilder::new(root)
        .standard_filters(false)
        .hidden(true)
        .build()
        .flatten()
        .collect();
    files
        .par_iter()
        .filter(|file| file.path().extension().is_some_and(|kind| kind == "yml"))
        .for_each(|file| {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let mut parser = events::Parser::new(&text);
            while parser.next().is_ok_and(|event| !matches!(event.kind, events::Kind::StreamEnd)) {}
            std::hint::black_box(Sha256::digest(&text));
        });
}
