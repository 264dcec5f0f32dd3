//! An artifact shown layer by layer.

use std::path::PathBuf;

use serde::Serialize;

use crate::flow::{Artifact, CONFIG_FILE, FALLBACK_NOTICE_NOTE, Project};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub(crate) struct Composition {
    root: PathBuf,
    /// beadloom's version, if the templates are inside its package.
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
#[cfg_attr(test, derive(ts_rs::TS))]
struct Layer {
    label: String,
    /// What beadloom's reports call the file.
    source: String,
    path: PathBuf,
    /// Where it starts in the composed text, counted from one.
    line: usize,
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
        if project.has_fallback_notice() && artifact.is_inspected() {
            notes.push(FALLBACK_NOTICE_NOTE.to_owned());
        }
        notes.extend(project.obstacles([artifact]));
        let (mut layers, mut line) = (Vec::new(), 1);
        for layer in &artifact.layers {
            let text = layer.text();
            let line_breaks = text.matches('\n').count();
            let (source, path) = (layer.fragment.label.clone(), layer.fragment.path.clone());
            layers.push(Layer { label: layer.label.clone(), source, path, line, text });
            line += line_breaks;
        }
        Self {
            root: project.root.to_path_buf(),
            version: project.package.version.clone(),
            label: artifact.label.clone(),
            layers,
            notice: artifact.notice.to_string(),
            notes,
            text: artifact.text(),
        }
    }

    /// The text with a divider line before each layer that names it.
    pub(crate) fn labelled(&self) -> String {
        let layers = self.layers.iter().map(|layer| (&*layer.label, &*layer.source, &layer.text));
        let notice = ("suppressions", CONFIG_FILE, &self.notice);
        let mut labelled =
            format!("{}, as composed now. To change it, edit its layers.\n", self.label);
        labelled.extend(self.notes.iter().map(|note| format!("Note: {note}.\n")));
        for (label, source, text) in layers.chain((!self.notice.is_empty()).then_some(notice)) {
            let gap = if labelled.ends_with('\n') { "\n" } else { "\n\n" };
            labelled += &format!("{gap}━━━━ {label} ━━━━ {source}\n\n{text}");
        }
        labelled
    }
}
