//! Help while writing. Every test runs in both position encodings, over lines with wide characters.

mod completion;
mod edits;
mod navigation;

use serde_json::{Value, json};

use crate::support::{Editor, Sandbox};

const ITEM: &str = "sr/SR-0001.yml";

fn project() -> Sandbox {
    let sandbox = Sandbox::example("borrowing");
    sandbox.append(
        "throughline.toml",
        "[link_rules]\nsatisfies = { to = [\"clause\"] }\n[types.requirement]\n\
         attrs.level = { type = \"enum\", values = [\"1\", \"high\"] }\n",
    );
    sandbox.add(
        "
//- sr/SR-0001.yml
uid: SR-0001 # 😀
type: requirement
status: draft
title: Long passwords
links:
- {é: 😀, target: INT-0001, type: implements}
- target: 'std:CL-0001' # 😀
  type: satisfies
//- standard/cl/CL-0012.yml
uid: CL-0012
type: clause
title: Leaked passwords are refused
text: A list of breached secrets is consulted.
attrs: {source_ref: V2.1.7}
//- notes.md
😀 See std:CL-0001 and INT-0001, but not UTF-8.
",
    );
    sandbox
}

fn in_both_encodings(test: impl Fn(&Sandbox, &mut Editor<'_>)) {
    for encoding in ["utf-8", "utf-16"] {
        let sandbox = project();
        let capabilities =
            json!({"general": {"positionEncodings": [encoding]}, "window": {"showMessage": {}}});
        test(
            &sandbox,
            &mut Editor::start_with(
                &sandbox,
                json!({"rootUri": sandbox.url(""), "capabilities": capabilities}),
            ),
        );
    }
}

fn texts(list: &Value, pointer: &str) -> Vec<String> {
    let entries = list.as_array().map_or(&[][..], Vec::as_slice).iter();
    entries.map(|entry| entry.pointer(pointer).unwrap().as_str().unwrap().to_owned()).collect()
}
