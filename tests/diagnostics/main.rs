//! What toyc says about programs that are wrong.

mod advice;
mod command;
#[path = "../common/mod.rs"]
mod common;
mod explanations;
mod generics;
mod mutation;
mod snapshots;

use std::path::{Path, PathBuf};

use toyc::analysis::Analysis;
use toyc::check::{Options, Purpose};
use toyc::load::{Disk, Input};
use toyc::source::Syntax;

fn analyze(path: &Path, text: &str) -> Analysis {
    let input = Input { path: path.into(), syntax: Syntax::of_path(path).unwrap_or_default(), bytes: text.into() };
    Analysis::of(vec![input], &Disk, Options { purpose: Purpose::Diagnose, ..Options::default() })
}

/// The programs directly in a folder of the repository, in order.
fn programs_in(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).read_dir().unwrap();
    let mut paths: Vec<_> =
        entries.map(|entry| entry.unwrap().path()).filter(|path| Syntax::of_path(path).is_some()).collect();
    paths.sort();
    assert!(!paths.is_empty(), "no programs in {folder}");
    paths
}

#[test]
fn good_programs_get_no_warnings() {
    for path in ["tests/cases/programs", "benches/programs", "examples"].into_iter().flat_map(programs_in) {
        let analysis = analyze(&path, &std::fs::read_to_string(&path).unwrap());
        assert_eq!(analysis.diagnostics, [], "{}", path.display());
    }
}
