//! The C code that a command is given besides the source.

use std::fs::File;
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;

use super::inputs::unreadable;
use super::{Failure, Outcome};
use crate::jit::Libraries;
use crate::link::{self, FileKind};

#[derive(clap::Args)]
pub struct Linking {
    /// Link with a library
    #[arg(short = 'l', value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    libraries: Vec<String>,
    /// Look for libraries in a folder
    #[arg(short = 'L', value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

impl Linking {
    /// Divides a command's files into source and what is to be linked.
    pub fn inputs(&self, files: &[PathBuf]) -> Outcome<(Vec<PathBuf>, link::Inputs)> {
        let (sources, files): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| FileKind::of(file).is_none());
        for file in &files {
            File::open(file).map_err(|error| unreadable(file, &error))?;
        }
        Ok((sources, link::Inputs { files, libraries: self.libraries.clone(), folders: self.folders.clone() }))
    }
}

/// Loads the inputs into this process, which only shared libraries allow.
pub fn load(inputs: &link::Inputs) -> Outcome<Libraries> {
    let paths = inputs.to_load();
    if let Some(path) = paths.iter().find(|it| matches!(FileKind::of(it), Some(FileKind::Object | FileKind::Archive))) {
        let path = path.strip_prefix(".").unwrap_or(path).display();
        return Err(Failure::Usage(format!("`{path}` is not a shared library, so only `toyc build` can link it")));
    }
    Libraries::load(&paths).map_err(Failure::Failed)
}
