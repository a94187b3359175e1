//! The lines that start with `:`.

use crate::compile::Listing;

pub const HELP: &str = "\
Enter definitions, statements or expressions. An unfinished entry goes on in the next line.

:type EXPRESSION   its type, or a function's signature, without running anything
:ast [CODE]        the syntax tree of some code, or of the latest entry
:mir [CODE]        the same as toyc's MIR, with every check; CODE may be a function's name
:ir [CODE]         the same as LLVM's IR, before it is optimised
:ir -O2 [CODE]     the IR once it is optimised; `:mir` and `:asm` take a level too
:asm [CODE]        the same as optimised assembly
:load FILE         run a file's top-level code, and keep its definitions
:help              this text
:quit              leave, as Ctrl-D does

Tab completes a name, Up recalls an entry, and Ctrl-C stops the one that is being typed or run.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Command {
    Show(Stage),
    Load,
    Help,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Type,
    Ast,
    Code(Listing),
}

impl Command {
    pub const ALL: [(&str, Self); 8] = [
        (":asm", Self::Show(Stage::Code(Listing::Assembly))),
        (":ast", Self::Show(Stage::Ast)),
        (":help", Self::Help),
        (":ir", Self::Show(Stage::Code(Listing::Ir))),
        (":load", Self::Load),
        (":mir", Self::Show(Stage::Code(Listing::Mir))),
        (":quit", Self::Quit),
        (":type", Self::Show(Stage::Type)),
    ];

    /// The command that a line starts with, and the rest of the line. A name can be cut short while it stays clear.
    pub fn parse(line: &str) -> Option<(Self, &str)> {
        let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let mut matches = Self::ALL.into_iter().filter(|(name, _)| name.starts_with(word));
        matches.next().filter(|_| matches.next().is_none()).map(|(_, command)| (command, rest.trim()))
    }
}
