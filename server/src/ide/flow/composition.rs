//! An artifact shown layer by layer.

use std::path::PathBuf;

use serde::Serialize;

use crate::flow::{Artifact, Project};

#[derive(Debug, Serialize)]
pub(crate) struct Composition {
    root: PathBuf,
    /// That of beadloom, if its templates lie in its package.
    version: Option<String>,
    label: String,
    layers: Vec<Layer>,
    /// The suppression notice, which follows the layers.
    notice: String,
    pub(crate) notes: Vec<String>,
    /// Exactly what beadloom composes.
    pub(crate) text: String,
}

#[derive(Debug, Serialize)]
struct Layer {
    label: String,
    /// What beadloom's reports call the file.
    source: String,
    path: PathBuf,
    text: String,
}

impl Composition {
    pub(crate) fn new(project: &Project, artifact: &Artifact) -> Self {
        let language = &project.config.language;
        let english = artifact.layers.iter().filter(|layer| layer.fell_back);
        let mut notes: Vec<_> = english
            .map(|layer| {
                format!("{} has no `{language}` template, so it is in English", layer.label)
            })
            .collect();
        if project.has_stand_in_notice() && artifact.is_inspected() {
            notes.push(crate::flow::STAND_IN_NOTE.to_owned());
        }
        let layers = artifact.layers.iter().map(|layer| Layer {
            label: layer.label.clone(),
            source: layer.fragment.label.clone(),
            path: layer.fragment.path.clone(),
            text: layer.text(),
        });
        Self {
            root: project.root.to_path_buf(),
            version: project.package.version.clone(),
            label: artifact.label.clone(),
            layers: layers.collect(),
            notice: artifact.notice.to_string(),
            notes,
            text: artifact.text(),
        }
    }
}
