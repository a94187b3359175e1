//! Showing the compiler's work to people: control-flow graphs, and a page with every stage.
//!
//! All that is on the page is a row, and a row may name the `Line` of source that it came from.
//! The page's script knows nothing else.

mod assembly;
mod code;
mod data;
mod dot;
mod drawing;
mod flow;
mod inlining;
mod lines;
mod marks;
mod page;
mod rows;
mod stages;

pub use dot::graphviz;
pub use page::page;
pub use stages::Stages;
