//! What an editor asks about a program, answered by byte offset. It knows no protocol and no LLVM.
//!
//! A [`Workspace`] is the open buffers in front of the disk. A [`View`] is one of them checked with
//! all that it imports, and most questions are its methods. Code that is being typed is the normal
//! input, so there are two fallbacks: a name in text that did not parse is looked up by its
//! spelling (`names`), and the statement at the cursor can be finished in a copy (`repair`).

mod calls;
mod colors;
mod completion;
mod describe;
mod edits;
mod expectation;
mod folding;
mod glossary;
mod lexemes;
mod names;
mod outline;
mod problems;
mod references;
mod rename;
mod repair;
mod switches;
mod types;
mod view;
mod workspace;

use std::ops::Range;
use std::path::PathBuf;

pub use calls::HintKind;
pub use colors::{Color, Colored};
pub use completion::Completion;
pub use describe::Description;
pub use edits::{QuickFix, changed_lines};
pub use folding::FoldKind;
pub use outline::Symbol;
pub use problems::{Problem, Report};
pub use references::{Access, Mentions};
pub use view::View;
pub use workspace::Workspace;

/// Some bytes of a file, counted from after its byte-order mark if it has one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub path: PathBuf,
    pub range: Range<usize>,
}

/// What a word stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    Variable,
    Parameter,
    Constant,
    Field,
    Struct,
    Enum,
    Enumerator,
    /// A `typedef` of anything but a struct or an enum, or a type of C's such as `FILE`.
    Alias,
    TypeParameter,
    BuiltinType,
    Keyword,
    Snippet,
    File,
    Folder,
}
