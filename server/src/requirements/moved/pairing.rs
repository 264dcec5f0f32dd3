//! Tells which earlier source each present one continues. A source is known by where it is, since
//! its namespace may have been renamed.

use crate::requirements::config::{Origin, SourceEntry};
use crate::text::credentials;

/// A source's name in the project, and its declaration.
pub(super) type Named<'a> = (&'a str, &'a SourceEntry);

/// For each of the `new` sources, the position of the `old` one that it continues.
pub(super) fn predecessors(old: &[Named<'_>], new: &[Named<'_>]) -> Vec<Option<usize>> {
    // The surest sign comes first. One repository may be bound in several editions.
    let signs: [fn(Named<'_>, Named<'_>) -> bool; 5] = [
        |old, new| old.0 == new.0 && place(old.1) == place(new.1),
        |old, new| is_same_edition(old.1, new.1),
        |old, new| place(old.1) == place(new.1),
        |old, new| old.0 == new.0,
        |old, new| repository_name(old.1).is_some_and(|name| repository_name(new.1) == Some(name)),
    ];
    let mut found = vec![None; new.len()];
    let mut free: Vec<usize> = (0..old.len()).collect();
    for continues in signs {
        for (predecessor, &source) in found.iter_mut().zip(new).filter(|(one, _)| one.is_none()) {
            let position = free.iter().position(|&index| continues(old[index], source));
            *predecessor = position.map(|position| free.remove(position));
        }
    }
    found
}

/// Whether a source was pinned, and is now another edition.
pub(super) fn has_moved(old: &SourceEntry, new: &SourceEntry) -> bool {
    old.pin().is_some() && new.origin.is_some() && !is_same_edition(old, new)
}

fn is_same_edition(old: &SourceEntry, new: &SourceEntry) -> bool {
    let [then, now] = [old, new].map(|source| source.pin().map(|pin| &pin.revision));
    then == now && place(old) == place(new)
}

/// A fork or a mirror keeps the last part of the url.
fn repository_name(source: &SourceEntry) -> Option<(String, Option<&str>)> {
    let (url, subdir) = place(source).filter(|_| source.pin().is_some())?;
    Some((url.rsplit(['/', ':']).next()?.to_owned(), subdir))
}

/// The repository or folder, however its name is spelt, and the folder within it.
fn place(source: &SourceEntry) -> Option<(String, Option<&str>)> {
    let name = match source.origin.as_ref()? {
        Origin::Path(path) => path.as_str().into(),
        Origin::Git(pin) => credentials::removed(&pin.url),
    };
    let name = name.trim_end_matches('/').trim_end_matches(".git");
    Some((name.to_owned(), source.subdir.as_deref()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Behaviour;
    use crate::requirements::config::{Config, ConfigFile};
    use crate::testing::path;
    use crate::text::Text;

    /// Reads sources that are written as `NAME=URL@REF`.
    fn config(sources: &str) -> Config {
        let table = |source: &str| {
            let source = source.replace('=', "'\nurl = '").replace('@', "'\nref = '");
            format!("[[sources]]\nnamespace = '{source}'\n")
        };
        let text = Text::new(&sources.split(' ').map(table).collect::<String>());
        Config::unformed(ConfigFile::parse(&path("throughline.toml"), &Ok(text)), Behaviour::V4)
    }

    #[test]
    fn a_source_is_followed_through_renames_and_second_editions() {
        for (old, new, expected) in [
            ("a=x@1", "b=x.git@2", &[Some(0)][..]),
            ("a=x@1", "a=fork@1", &[Some(0)]),
            ("a=x@1", "b=mirror/x@2", &[Some(0)]),
            ("a=x@1", "b=y@1", &[None]),
            ("a=x@1", "next=x@2 a=x@1", &[None, Some(0)]),
            ("a=x@1", "two=x@2 one=x@1", &[None, Some(0)]),
            ("a=x@1", "a=y@1 b=x@2", &[None, Some(0)]),
            ("a=x@1 next=x@2", "a=x@2", &[Some(0)]),
            ("a=x@1 b=y@1", "a=y@1 b=x@1", &[Some(1), Some(0)]),
        ] {
            let (before, after) = (config(old), config(new));
            let [before, after] = [&before, &after].map(|config| {
                config.sources.iter().map(|one| (&*one.namespace, one)).collect::<Vec<_>>()
            });
            assert_eq!(predecessors(&before, &after), expected, "{old} to {new}");
        }
    }
}
