//! Cuts a tool's result to a size that clients take, and says what was left out.

use serde_json::{Map, Value};

/// In bytes of JSON. With the text beside it, that stays well under the 25,000 tokens allowed.
const ROOM: usize = 32_000;

/// Shortens the longest parts until the object fits, and gives a sentence for each list that was cut.
///
/// The object gains `total`, with the full length of each part that was cut.
pub(super) fn to_size(result: &mut Value) -> String {
    let Value::Object(fields) = result else { return String::new() };
    let before: Vec<_> = fields.values().map(|value| (length(value), size(value))).collect();
    while let excess @ 1.. = fields.values().map(size).sum::<usize>().saturating_sub(ROOM)
        && fields
            .values_mut()
            .max_by_key(|value| size(value))
            .is_some_and(|longest| shorten(longest, excess))
    {}
    let (mut totals, mut said) = (Map::new(), String::new());
    for ((name, value), (total, bytes)) in fields.iter().zip(before) {
        if length(value) < total {
            totals.insert(name.clone(), total.into());
            said += &format!(
                "\n`{name}` in the structured result is cut to {} of {total}.",
                length(value)
            );
        } else if size(value) < bytes {
            said += &format!("\nSome text within `{name}` in the structured result is cut.");
        }
    }
    if !totals.is_empty() {
        fields.insert("total".to_owned(), totals.into());
    }
    said
}

fn size(value: &Value) -> usize {
    value.to_string().len()
}

/// The members of a list, or the characters of a text.
fn length(value: &Value) -> usize {
    match value {
        Value::Array(members) => members.len(),
        Value::String(text) => text.chars().count(),
        _ => 0,
    }
}

/// Takes away up to half of a value, to save `excess` bytes. Says whether it could take any.
fn shorten(value: &mut Value, excess: usize) -> bool {
    let whole = size(value);
    let kept = |length: usize| length * whole.saturating_sub(excess).max(whole / 2) / whole;
    match value {
        Value::String(text) if !text.is_empty() => {
            text.truncate(text.floor_char_boundary(kept(text.len())))
        }
        Value::Array(members) if members.len() > 1 => members.truncate(kept(members.len()).max(1)),
        Value::Array(members) => return members.iter_mut().any(|only| shorten(only, excess)),
        Value::Object(fields) => {
            let longest = fields.values_mut().max_by_key(|value| size(value));
            return longest.is_some_and(|longest| shorten(longest, excess))
                || fields
                    .keys()
                    .next_back()
                    .cloned()
                    .is_some_and(|last| fields.remove(&last).is_some());
        }
        _ => return false,
    }
    true
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_long_result_is_cut_with_its_total_and_a_short_one_is_left() {
        let mut long =
            json!({"items": vec![json!({"text": "é".repeat(40)}); 5000], "notes": ["kept"]});
        assert!(to_size(&mut long).ends_with("of 5000."));
        assert!((ROOM / 2..ROOM + 100).contains(&size(&long)));
        assert_eq!((&long["total"], &long["notes"]), (&json!({"items": 5000}), &json!(["kept"])));

        let mut deep = json!({"items": [{"uid": "SR-1", "text": "é".repeat(100_000)}]});
        assert!(to_size(&mut deep).contains("Some text") && size(&deep) < ROOM + 100);
        assert_eq!(deep["items"][0]["uid"], "SR-1");
        assert_eq!(to_size(&mut json!({"items": [1]})), "");
    }
}
