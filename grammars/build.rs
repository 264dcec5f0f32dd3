//! Compiles the generated parser of each grammar in this folder.

use std::path::Path;

fn main() -> std::io::Result<()> {
    for grammar in std::fs::read_dir("grammars")? {
        let grammar = grammar?;
        let source = Path::new("grammars").join(grammar.file_name()).join("src");
        if source.is_dir() {
            let name = grammar.file_name().to_string_lossy().into_owned();
            let parser = source.join("parser.c");
            cc::Build::new()
                .std("c11")
                .warnings(false)
                .include(&source)
                .file(parser)
                .compile(&name);
        }
    }
    println!("cargo::rerun-if-changed=grammars");
    Ok(())
}
