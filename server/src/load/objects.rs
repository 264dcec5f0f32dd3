//! Reads many of a repository's objects with one git process.

use super::git::{Git, GitError};

/// The size of each object, in order; nothing for one that is missing.
pub(super) fn sizes<'a>(
    git: Git<'_>,
    names: impl Iterator<Item = &'a str>,
) -> Result<Vec<Option<u64>>, GitError> {
    let output = git.bytes(["cat-file", "--batch-check=%(objectsize)"], Some(request(names)))?;
    Ok(String::from_utf8_lossy(&output).lines().map(|size| size.parse().ok()).collect())
}

fn request<'a>(names: impl Iterator<Item = &'a str>) -> Vec<u8> {
    names.flat_map(|name| [name, "\n"]).collect::<String>().into_bytes()
}

/// The bytes of each object, in order; none for one that is missing.
pub(super) fn contents<'a>(
    git: Git<'_>,
    names: impl Iterator<Item = &'a str>,
) -> Result<Vec<Vec<u8>>, GitError> {
    let output = git.bytes(["cat-file", "--batch=%(objectsize)"], Some(request(names)))?;
    let mut rest = &output[..];
    let mut contents = Vec::new();
    while let Some(end) = memchr::memchr(b'\n', rest) {
        let size: Option<usize> =
            str::from_utf8(&rest[..end]).ok().and_then(|size| size.parse().ok());
        rest = &rest[end + 1..];
        contents.push(size.and_then(|size| rest.get(..size)).unwrap_or_default().to_vec());
        rest = rest.get(size.map_or(0, |size| size + 1)..).unwrap_or_default();
    }
    Ok(contents)
}
