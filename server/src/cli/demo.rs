//! `flowline demo`: an example workspace that needs no network, Python or beadloom.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use super::invocation::Invocation;
use super::{check, output};
use crate::app;
use crate::load::Disk;

/// The file that an editor is opened on.
const FIRST_FILE: &str = "shop/requirements/SR-0002.yml";

/// Attaches the running binary, so that no plugin needs to be installed.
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
        None => new_temporary_folder()?,
    });
    app::demo::unpack(&folder)?;
    // The demo brings its own templates, whatever this machine is set to use.
    invocation.settings.templates = None;
    invocation.folder = folder.clone();
    check::run(invocation, &check::Arguments::of_path(folder.clone()))?;
    output::print(&format!(
        "\nThese mistakes are planted. The demo is in {}; its README.md has a short tour.\n",
        folder.display()
    ))?;
    if let Some(editor) = arguments.open {
        open(editor, &folder)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn new_temporary_folder() -> Result<PathBuf> {
    let folder = tempfile::Builder::new().prefix("flowline-demo-").tempdir();
    Ok(folder.context("cannot make a temporary folder")?.keep())
}

/// The editor takes over the terminal and has no time limit, so `load`'s runner does not suit it.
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
    let program = which::which(name).with_context(|| format!("`{name}` is not on the PATH"))?;
    Command::new(program)
        .args(arguments)
        .current_dir(folder)
        .env("FLOWLINE_DEMO_SERVER", std::env::current_exe()?)
        .env_remove("FLOWLINE_TEMPLATES")
        .status()
        .with_context(|| format!("cannot start `{name}`"))?;
    Ok(())
}
