//! The values of Python's number and string literals.

use std::str::Chars;

use crate::syntax::Value;

pub(super) fn number(written: &str) -> Option<Value> {
    let digits = written.replace('_', "").to_lowercase();
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x', ..] => (&digits[2..], 16),
        [b'0', b'o', ..] => (&digits[2..], 8),
        [b'0', b'b', ..] => (&digits[2..], 2),
        _ if digits.contains(['.', 'e']) => return digits.parse().ok().map(Value::Float),
        [b'0', ..] if digits.contains(|digit| digit != '0') => return None,
        _ => (digits.as_str(), 10),
    };
    integer(digits, radix)
}

/// Digits past Python's own limit are dropped, since converting them takes quadratic time.
pub(super) fn integer(digits: &str, radix: u32) -> Option<Value> {
    if let Ok(number) = i64::from_str_radix(digits, radix) {
        return Some(Value::Int(number));
    }
    let kept = digits.get(..4300).unwrap_or(digits);
    Some(Value::BigInt(num_bigint::BigInt::parse_bytes(kept.as_bytes(), radix)?.to_string().into()))
}

pub(super) fn is_plain_number(written: &str) -> bool {
    written.chars().all(|c| c.is_ascii_digit() || c == '.')
}

/// Whether a string has neither a prefix nor triple quotes.
pub(super) fn is_plain_string(written: &str) -> bool {
    written.starts_with(['\'', '"'])
        && !written.starts_with("'''")
        && !written.starts_with("\"\"\"")
}

/// Adjacent literals make one string. Bytes and text do not mix.
pub(super) fn strings<'a>(literals: impl Iterator<Item = &'a str>) -> Option<Value> {
    let (mut joined, mut is_bytes) = (String::new(), None);
    for literal in literals {
        let (prefix, quoted) = literal.split_at(literal.find(['\'', '"'])?);
        if *is_bytes.get_or_insert(prefix.contains(['b', 'B'])) != prefix.contains(['b', 'B']) {
            return None;
        }
        let quotes = if quoted.starts_with("'''") || quoted.starts_with("\"\"\"") { 3 } else { 1 };
        let inside = quoted.get(quotes..quoted.len() - quotes)?;
        if prefix.contains(['r', 'R']) {
            joined.push_str(inside);
        } else {
            unescape(inside.chars(), &mut joined)?;
        }
    }
    Some(match is_bytes {
        Some(true) => Value::Bytes(joined.chars().map(|c| c as u8).collect()),
        _ => Value::string(&joined),
    })
}

fn unescape(mut chars: Chars<'_>, out: &mut String) -> Option<()> {
    let code = |chars: &mut Chars<'_>, len: usize, radix| {
        let (digits, rest) = chars.as_str().split_at_checked(len)?;
        *chars = rest.chars();
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)
    };
    while let Some(c) = chars.next() {
        if c != '\\' {
            out.push(c);
            continue;
        }
        let octal = chars.clone().take(3).take_while(|c| c.is_digit(8)).count();
        if octal > 0 {
            out.push(code(&mut chars, octal, 8)?);
            continue;
        }
        match chars.next()? {
            '\n' => {}
            'x' => out.push(code(&mut chars, 2, 16)?),
            'u' => out.push(code(&mut chars, 4, 16)?),
            'U' => out.push(code(&mut chars, 8, 16)?),
            letter => match "abfnrtv\\'\"".find(letter) {
                Some(index) => out.push(b"\x07\x08\x0c\n\r\t\x0b\\'\""[index].into()),
                None => out.extend(['\\', letter]),
            },
        }
    }
    Some(())
}
