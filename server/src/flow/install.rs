//! Finds beadloom's template folder by looking at files. Python is never run.

use std::path::{Path, PathBuf};

use crate::model::{Environment, Files, Preferences, Settings};

/// Where the templates lie, below a folder on Python's import path.
const IN_PACKAGE: &str = "beadloom/onboarding/templates";
const MAX_SCRIPT_BYTES: u64 = 64 << 10;

const HOW_TO_SET: &str = "name beadloom's `onboarding/templates` folder with `--templates`, \
    FLOWLINE_TEMPLATES, the editor's setting, or `templates` in flowline.toml";

/// The resolved folder, or a message that says where it was looked for.
pub(super) fn find(
    files: &dyn Files,
    settings: &Settings,
    preferences: &Preferences,
    root: &Path,
) -> Result<PathBuf, String> {
    let search = Search { files, environment: &settings.environment };
    // A wrong setting is an error. Searching on would check against templates that nobody chose.
    if let Some(named) = settings.templates.as_ref().or(preferences.templates.as_ref()) {
        let named = &settings.environment.expand_home(named);
        return search.templates(named).ok_or_else(|| {
            format!(
                "there are no templates at {}, which has no `roles/core`; {HOW_TO_SET}",
                named.display()
            )
        });
    }
    let found = search.in_project(root).or_else(|| search.in_active_environment());
    found.or_else(|| search.on_path()).or_else(|| search.in_tool_homes()).ok_or_else(|| {
        format!(
            "beadloom's templates were not found in the project's virtual environment, the active \
             one, on PATH, or where pipx and uv keep tools; install beadloom, or {HOW_TO_SET}"
        )
    })
}

struct Search<'a> {
    files: &'a dyn Files,
    environment: &'a Environment,
}

impl Search<'_> {
    fn templates(&self, folder: &Path) -> Option<PathBuf> {
        self.files.is_folder(&folder.join("roles/core")).then(|| self.files.resolve(folder))
    }

    fn children(&self, folder: &Path) -> Vec<PathBuf> {
        // Many places are tried, and it is an error only if none has the templates.
        let entries = self.files.list(folder).into_iter().flat_map(|listing| listing.0);
        entries.map(|entry| folder.join(entry.name)).collect()
    }

    fn variable(&self, name: &str) -> Option<PathBuf> {
        self.environment.variable(name).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    /// beadloom's own repository, then a virtual environment of the project or of its workspace.
    fn in_project(&self, root: &Path) -> Option<PathBuf> {
        self.templates(&root.join("src").join(IN_PACKAGE))
            .or_else(|| [".venv", "venv"].iter().find_map(|name| self.in_prefix(&root.join(name))))
            .or_else(|| self.in_prefix(&self.files.find_above(root, ".venv")?.join(".venv")))
    }

    fn in_active_environment(&self) -> Option<PathBuf> {
        self.in_prefix(&self.variable("VIRTUAL_ENV")?)
    }

    fn on_path(&self) -> Option<PathBuf> {
        std::env::split_paths(self.environment.variable("PATH")?)
            .filter(|folder| folder.is_absolute())
            .map(|folder| folder.join(format!("beadloom{}", std::env::consts::EXE_SUFFIX)))
            .filter(|script| self.files.is_file(script))
            .find_map(|script| self.installed_with_script(&self.files.resolve(&script)))
    }

    fn installed_with_script(&self, script: &Path) -> Option<PathBuf> {
        let prefix_of = |program: &Path| Some(program.parent()?.parent()?.to_owned());
        let prefix = prefix_of(script)?;
        if script.parent()?.ends_with("shims") {
            let versions = self.children(&prefix.join("versions"));
            return versions.iter().rev().find_map(|version| self.in_prefix(version));
        }
        self.in_prefix(&prefix).or_else(|| {
            let text = self.files.read_up_to(script, MAX_SCRIPT_BYTES).ok()?;
            // Do not resolve the interpreter: it is a link that leads out of its environment.
            self.in_prefix(&prefix_of(interpreter(&text)?)?)
        })
    }

    /// Searches where uv, pipx and `pip --user` install. An editor started from a desktop often
    /// lacks these on its PATH.
    fn in_tool_homes(&self) -> Option<PathBuf> {
        let home = |folder: &str| Some(self.environment.home.as_ref()?.join(folder));
        let data = self.variable("XDG_DATA_HOME").or_else(|| home(".local/share"));
        let below = |base: Option<PathBuf>, folder: &str| Some(base?.join(folder));
        let homes = [
            self.variable("UV_TOOL_DIR"),
            below(self.variable("PIPX_HOME"), "venvs"),
            below(data.clone(), "uv/tools"),
            below(data, "pipx/venvs"),
            home(".local/pipx/venvs"),
            home("Library/Application Support/pipx/venvs"),
            home("pipx/venvs"),
            below(self.variable("APPDATA"), "uv/tools"),
            below(self.variable("APPDATA"), "uv/data/tools"),
            below(self.variable("LOCALAPPDATA"), "pipx/pipx/venvs"),
        ];
        let prefixes = homes.into_iter().flatten().map(|tools| tools.join("beadloom"));
        prefixes.chain(home(".local")).find_map(|prefix| self.in_prefix(&prefix))
    }

    /// Searches a Python installation or virtual environment.
    fn in_prefix(&self, prefix: &Path) -> Option<PathBuf> {
        let is_python = |folder: &PathBuf| {
            folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python"))
        };
        let pythons = self.children(&prefix.join("lib")).into_iter().filter(is_python);
        pythons
            .chain([prefix.join("Lib")])
            .flat_map(|python| ["site-packages", "dist-packages"].map(|name| python.join(name)))
            .find_map(|site| {
                self.templates(&site.join(IN_PACKAGE)).or_else(|| self.editable(&site))
            })
    }

    /// An editable install leaves a `.pth` file that names its source folder.
    fn editable(&self, site: &Path) -> Option<PathBuf> {
        let mut lists = self.children(site);
        lists.retain(|file| file.extension().is_some_and(|extension| extension == "pth"));
        lists.iter().filter_map(|list| self.files.read(list).ok()).find_map(|text| {
            let is_path = |line: &&str| !line.starts_with("import ") && !line.starts_with('#');
            let mut folders = text.lines().filter(is_path).map(|line| site.join(line.trim_end()));
            folders.find_map(|folder| self.templates(&folder.join(IN_PACKAGE)))
        })
    }
}

/// The Python that a launcher script runs. If that path has a space, the script starts with
/// `#!/bin/sh` and names Python on its second line.
fn interpreter(script: &str) -> Option<&Path> {
    let mut lines = script.lines();
    let named = match lines.next()?.strip_prefix("#!")?.split_whitespace().next()? {
        "/bin/sh" => {
            let command = lines.next()?.strip_prefix("'''exec' ")?;
            command.split(" \"$0\"").next()?.trim_end_matches(" -E").trim_matches(['"', '\''])
        }
        program => program,
    };
    Some(Path::new(named)).filter(|path| path.has_root())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Fixture, path};

    /// Expects the templates that are laid out below `site` to be found, given `files`.
    #[track_caller]
    fn check(site: &str, files: &str, variables: &[(&str, &str)]) {
        let fixture =
            Fixture::new(&format!("//- {site}/{IN_PACKAGE}/roles/core/a.md.txt\n{files}"));
        let mut settings = Settings::default();
        settings.environment.home = Some(path("home"));
        settings.environment.variables =
            variables.iter().map(|(name, to)| (name.into(), path(to).into())).collect();
        let found = find(&fixture.files, &settings, &Preferences::default(), &path("app"));
        assert_eq!(found, Ok(path(site).join(IN_PACKAGE)));
    }

    const SITE: &str = "env/lib/python3.12/site-packages";

    #[test]
    fn the_own_repository_and_then_the_project_venv_beat_the_active_one() {
        let active = format!("//- {SITE}/{IN_PACKAGE}/roles/core/a.md.txt\n");
        check("app/src", &active, &[("VIRTUAL_ENV", "env")]);
        check("app/.venv/lib/python3.11/site-packages", &active, &[("VIRTUAL_ENV", "env")]);
        check(".venv/Lib/site-packages", &active, &[("VIRTUAL_ENV", "env")]);
        check(SITE, "//- app/.venv/pyvenv.cfg\n", &[("VIRTUAL_ENV", "env")]);
    }

    #[cfg(windows)]
    #[test]
    fn a_program_on_path_leads_to_its_prefix() {
        check(
            "env/Lib/site-packages",
            "//- env/Scripts/beadloom.exe\n",
            &[("PATH", "env/Scripts")],
        );
    }

    #[cfg(unix)]
    #[test]
    fn a_script_on_path_leads_to_its_prefix_or_its_interpreter() {
        check(SITE, "//- env/bin/beadloom\n", &[("PATH", "env/bin")]);
        check(SITE, "//- bin/beadloom\n#!/ws/env/bin/python -E\n", &[("PATH", "bin")]);
        let spaced =
            "//- bin/beadloom\n#!/bin/sh\n'''exec' '/ws/my env/bin/python' \"$0\" \"$@\"\n";
        check("my env/lib/python3/dist-packages", spaced, &[("PATH", "bin")]);
    }

    #[cfg(unix)]
    #[test]
    fn a_pyenv_shim_leads_to_the_version_that_has_beadloom() {
        let site = "pyenv/versions/3.11/lib/python3.11/site-packages";
        check(site, "//- pyenv/shims/beadloom\n", &[("PATH", "pyenv/shims")]);
    }

    #[test]
    fn pipx_and_uv_tools_are_found_without_path() {
        check("home/.local/share/uv/tools/beadloom/lib/python3.13/site-packages", "", &[]);
        check("px/venvs/beadloom/lib/python3.13/site-packages", "", &[("PIPX_HOME", "px")]);
    }

    #[test]
    fn an_editable_install_leads_to_its_source() {
        let source = path("clone/src");
        let list = format!("import os\n{}\n", source.display());
        let files = format!("//- {SITE}/beadloom/x\n//- {SITE}/_b.pth\n{list}");
        check("clone/src", &files, &[("VIRTUAL_ENV", "env")]);
    }

    #[test]
    fn a_wrong_setting_is_not_passed_over() {
        let fixture = Fixture::new(&format!("//- src/{IN_PACKAGE}/roles/core/a.md.txt\n"));
        let settings = Settings { templates: Some(path("gone")), ..Settings::default() };
        let found = find(&fixture.files, &settings, &Preferences::default(), &path(""));
        assert!(found.unwrap_err().contains("gone"));
    }
}
