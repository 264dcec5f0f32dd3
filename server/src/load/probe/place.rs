//! Where a test's copy goes, and removing it with everything that was made for it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::error::ProbeError;
use crate::model::slashed;
use crate::probe::{Runner, java_package, java_types, slug, test_ending};

/// What decides where a test goes.
pub(super) struct Placement<'a> {
    pub(super) runner: Runner,
    /// The folder of the runner's build file.
    pub(super) root: &'a Path,
    /// `probe.dir`.
    pub(super) dir: Option<&'a Path>,
    /// A fresh private folder.
    pub(super) scratch: &'a Path,
    pub(super) bead: &'a str,
}

impl Placement<'_> {
    /// `own_name` is that of a `--test` file. `source` is empty before the test is written.
    pub(super) fn target(&self, own_name: Option<&Path>, source: &str) -> PathBuf {
        let slug = slug(self.bead);
        match self.runner {
            Runner::Pytest => self.dir.unwrap_or(self.scratch).join(format!("probe_{slug}.py")),
            Runner::Mvn => {
                let folder =
                    self.dir.map_or_else(|| self.root.join("src/test/java"), Path::to_owned);
                let package: PathBuf = java_package(source).into_iter().collect();
                let folder = if folder.ends_with(&package) { folder } else { folder.join(package) };
                own_name.map_or_else(
                    || folder.join(format!("Probe_{slug}_Test.java")),
                    |n| folder.join(n),
                )
            }
            Runner::Npm => {
                let neighbour = first_script_test(self.root);
                let name = neighbour.as_ref().and_then(|path| path.file_name()?.to_str());
                let ending = name.and_then(test_ending).unwrap_or(".test.js");
                let beside = neighbour.as_ref().and_then(|path| path.parent());
                self.dir.or(beside).unwrap_or(self.root).join(format!("probe_{slug}{ending}"))
            }
        }
    }
}

/// Jest and Vitest run only files that fit their patterns, so a probe imitates one that does.
fn first_script_test(root: &Path) -> Option<PathBuf> {
    let mut walk = ignore::WalkBuilder::new(root);
    walk.sort_by_file_name(Ord::cmp).filter_entry(|entry| entry.file_name() != "node_modules");
    let mut entries = walk.build().flatten().filter(|entry| entry.path().is_file());
    let found = entries.find(|entry| entry.file_name().to_str().and_then(test_ending).is_some());
    found.map(ignore::DirEntry::into_path)
}

pub(super) fn refuse_existing(target: &Path, root: &Path) -> Result<(), ProbeError> {
    if target.symlink_metadata().is_err() {
        return Ok(());
    }
    let shown = slashed(target, root);
    Err(ProbeError::Usage(format!(
        "{shown} exists and is never overwritten; move it, or run it with `--test`"
    )))
}

/// A copy of a test. Dropping it removes the file, its folders and its build products.
pub(super) struct TestCopy {
    path: Option<PathBuf>,
    /// The folders that were made for it, the outermost first.
    folders: Vec<PathBuf>,
    products: Option<MavenProducts>,
}

impl TestCopy {
    pub(super) fn write(
        target: &Path,
        source: &[u8],
        placement: &Placement,
    ) -> Result<Self, ProbeError> {
        refuse_existing(target, placement.root)?;
        let mut copy = Self { path: None, folders: Vec::new(), products: None };
        copy.create(target, source).map_err(|error| {
            ProbeError::Usage(format!("cannot write {}: {error}", slashed(target, placement.root)))
        })?;
        if placement.runner == Runner::Mvn {
            copy.products =
                Some(MavenProducts::of(target, &String::from_utf8_lossy(source), placement.root));
        }
        Ok(copy)
    }

    fn create(&mut self, target: &Path, source: &[u8]) -> io::Result<()> {
        for folder in missing_folders(target.parent().unwrap_or(target)) {
            fs::create_dir(&folder)?;
            self.folders.push(folder);
        }
        let mut file = fs::File::create_new(target)?;
        self.path = Some(target.to_owned());
        file.write_all(source)
    }

    pub(super) fn keep(mut self) {
        (self.path, self.products) = (None, None);
        self.folders.clear();
    }
}

impl Drop for TestCopy {
    fn drop(&mut self) {
        self.products.iter().for_each(MavenProducts::remove);
        if let Some(path) = &self.path {
            let _ = fs::remove_file(path);
        }
        remove_if_empty(&self.folders);
    }
}

/// The folders down to this one that do not exist yet, the outermost first.
fn missing_folders(folder: &Path) -> Vec<PathBuf> {
    let missing = folder.ancestors().take_while(|folder| !folder.exists());
    let mut folders: Vec<_> = missing.map(Path::to_owned).collect();
    folders.reverse();
    folders
}

fn remove_if_empty(folders: &[PathBuf]) {
    for folder in folders.iter().rev() {
        let _ = fs::remove_dir(folder);
    }
}

/// What Maven makes of a test. A class left behind would run with the project's own tests.
pub(super) struct MavenProducts {
    classes: PathBuf,
    reports: PathBuf,
    /// With its dot at the end, if there is one.
    package: String,
    types: Vec<String>,
    new_folders: Vec<PathBuf>,
}

impl MavenProducts {
    pub(super) fn of(test: &Path, source: &str, root: &Path) -> Self {
        let module =
            test.ancestors().find(|folder| folder.join("pom.xml").is_file()).unwrap_or(root);
        let package = java_package(source);
        let classes = module.join("target/test-classes").join(package.iter().collect::<PathBuf>());
        let reports = module.join("target/surefire-reports");
        let own = test.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Self {
            new_folders: [missing_folders(&classes), missing_folders(&reports)].concat(),
            classes,
            reports,
            package: package.iter().map(|part| format!("{part}.")).collect(),
            types: std::iter::once(own).chain(java_types(source).map(str::to_owned)).collect(),
        }
    }

    /// Surefire's XML report of the test's class.
    pub(super) fn xml(&self) -> PathBuf {
        self.reports.join(format!("TEST-{}{}.xml", self.package, self.types[0]))
    }

    fn remove(&self) {
        // After the type's name comes that of a nested class, or the file's ending.
        let is_of = |name: &str, endings: &[&str]| {
            let mut rests = self.types.iter().filter_map(|own| name.strip_prefix(own));
            rests.any(|rest| rest.starts_with('$') || endings.contains(&rest))
        };
        remove_files(&self.classes, |name| is_of(name, &[".class"]));
        remove_files(&self.reports, |name| {
            let name = name.strip_prefix("TEST-").unwrap_or(name).strip_prefix(&self.package);
            name.is_some_and(|name| is_of(name, &[".xml", ".txt", "-output.txt"]))
        });
        remove_if_empty(&self.new_folders);
    }
}

fn remove_files(folder: &Path, is_ours: impl Fn(&str) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(&is_ours) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
