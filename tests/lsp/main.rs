//! Drives the real `toyc lsp` over its standard input and output.

#[path = "../common/mod.rs"]
mod common;
mod completion;
mod diagnostics;
mod editor;
mod fixes;
mod grammars;
mod names;
mod neovim;
mod protocol;
mod rename;
mod structure;
mod typing;
mod values;
