//! Making what a test found into what it expects.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::corpus::CorpusFile;
use crate::diagnostic::fixes::edited;
use crate::load::encode_like;

pub enum Blessing {
    /// New contents for a program's `.out` file.
    Output(PathBuf, Vec<u8>),
    /// New text for one expectation in a corpus.
    Expectation(Arc<CorpusFile>, Range<usize>, String),
}

/// The new contents of each file that the blessings change.
pub fn blessed_files(blessings: Vec<Blessing>) -> BTreeMap<PathBuf, Vec<u8>> {
    let (mut files, mut corpora) = (BTreeMap::new(), BTreeMap::new());
    for blessing in blessings {
        match blessing {
            Blessing::Output(path, bytes) => {
                files.insert(path, bytes);
            }
            Blessing::Expectation(file, range, text) => {
                let (_, edits) = corpora.entry(file.path.clone()).or_insert((file, BTreeMap::new()));
                edits.insert(range.start, (range, text));
            }
        }
    }
    for (path, (file, edits)) in corpora {
        files.insert(path, encode_like(&file.bytes, &edited(&file.text, edits.into_values())));
    }
    files
}
