//! `flowline demo`: an example workspace that needs no network, Python or beadloom.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, bail};
use include_dir::{Dir, DirEntry, File, include_dir};

use super::report::Format;
use super::{Invocation, check, output};
use crate::load::{Disk, write_atomically};

static DEMO: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/server/demo");

/// The file that an editor is opened on.
const FIRST_FILE: &str = "shop/requirements/SR-0002.yml";

/// Attaches this very binary, so that no plugin needs to be installed.
const NEOVIM_SETUP: &str = "lua vim.diagnostic.config({ virtual_text = true }) \
    vim.lsp.config('flowline', { cmd = { vim.env.FLOWLINE_DEMO_SERVER, 'server' }, root_dir = vim.fn.getcwd() }) \
    vim.lsp.enable('flowline')";

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Where to unpack it; a new temporary folder by default
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Start an editor on it
    #[arg(long, value_enum, value_name = "EDITOR")]
    open: Option<Editor>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Editor {
    Nvim,
    Code,
}

pub(super) fn run(mut invocation: Invocation, arguments: &Arguments) -> Result<ExitCode> {
    let folder = Disk::identify(&match &arguments.folder {
        Some(folder) => invocation.folder.join(folder),
        None => tempfile::Builder::new()
            .prefix("flowline-demo-")
            .tempdir()
            .context("cannot make a temporary folder")?
            .keep(),
    });
    unpack(&folder)?;
    // The demo brings its own templates, whatever this machine is set to use.
    invocation.settings.templates = None;
    invocation.folder = folder.clone();
    check::run(
        invocation,
        &check::Arguments {
            paths: vec![folder.clone()],
            strict: false,
            base: "HEAD".to_owned(),
            format: Format::Text,
        },
    )?;
    output::print(&format!(
        "\nThese mistakes are planted. The demo is in {}; its README.md has a short tour.\n",
        folder.display()
    ))?;
    if let Some(editor) = arguments.open {
        open(editor, &folder)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn unpack(folder: &Path) -> Result<()> {
    let files = files_in(&DEMO);
    if let Some(taken) = files
        .iter()
        .map(|file| folder.join(file.path()))
        .find(|path| path.symlink_metadata().is_ok())
    {
        bail!("{} exists, and the demo never overwrites a file", taken.display());
    }
    files.iter().try_for_each(|file| {
        let path = folder.join(file.path());
        write_atomically(&path, &String::from_utf8_lossy(file.contents()))
            .with_context(|| format!("cannot write {}", path.display()))
    })
}

fn files_in(folder: &'static Dir<'_>) -> Vec<&'static File<'static>> {
    let expand = |entry: &'static DirEntry<'_>| match entry {
        DirEntry::Dir(below) => files_in(below),
        DirEntry::File(file) => vec![file],
    };
    folder.entries().iter().flat_map(expand).collect()
}

fn open(editor: Editor, folder: &Path) -> Result<()> {
    let (name, arguments) = match editor {
        Editor::Nvim => ("nvim", ["--cmd", NEOVIM_SETUP, FIRST_FILE]),
        Editor::Code => ("code", [".", "--goto", FIRST_FILE]),
    };
    if matches!(editor, Editor::Code) {
        output::remark(
            "VS Code needs the flowline extension; docs/editors.md says how to install it.",
        );
    }
    let mut command =
        Command::new(which::which(name).with_context(|| format!("`{name}` is not on the PATH"))?);
    command
        .args(arguments)
        .current_dir(folder)
        .env("FLOWLINE_DEMO_SERVER", std::env::current_exe()?);
    command
        .env_remove("FLOWLINE_TEMPLATES")
        .status()
        .with_context(|| format!("cannot start `{name}`"))?;
    Ok(())
}
