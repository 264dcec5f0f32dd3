//! Generates `editors/vscode/src/protocol.ts`, and tests that the committed file is current.

use std::collections::BTreeMap;
use std::path::Path;

use ts_rs::{Config, TS, TypeVisitor};

use super::{
    ChangeRow, Item, Outline, OutlineRequest, Overview, Place, SearchResult, Status, Trace,
};
use crate::app::flow::{Composition, DutyReport};

const HEADER: &str = "// Generated from the server's result types. Do not edit.\n\
                      // To refresh it: INSTA_UPDATE=always cargo test --lib protocol\n";

/// The declaration of each type that was visited and of all that it uses, by name.
#[derive(Default)]
struct Declarations(BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only derived types have a path. Strings, lists and the like need no declaration.
        if T::output_path().is_none() {
            return;
        }
        let config = Config::new();
        let text = format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&config));
        let name = T::ident(&config);
        T::visit_generics(self);
        match self.0.insert(name.clone(), text.clone()) {
            Some(earlier) => assert_eq!(earlier, text, "two types are named `{name}`"),
            None => T::visit_dependencies(self),
        }
    }
}

fn generate() -> String {
    let mut declarations = Declarations::default();
    declarations.visit::<Status>();
    declarations.visit::<Place>();
    declarations.visit::<ChangeRow>();
    declarations.visit::<Overview>();
    declarations.visit::<Item>();
    declarations.visit::<Trace>();
    declarations.visit::<OutlineRequest>();
    declarations.visit::<Outline>();
    declarations.visit::<SearchResult>();
    declarations.visit::<Composition>();
    declarations.visit::<DutyReport>();
    let mut out = HEADER.to_owned();
    for declaration in declarations.0.values() {
        out.push('\n');
        out.extend(declaration.lines().flat_map(|line| [line.trim_end(), "\n"]));
    }
    out
}

#[test]
fn the_extension_has_the_current_types() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("editors/vscode/src/protocol.ts");
    let generated = generate();
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&path, &generated).unwrap();
    }
    let committed = std::fs::read_to_string(&path).unwrap();
    assert!(crate::text::with_lf(&committed) == generated, "protocol.ts is out of date:\n{HEADER}");
}
