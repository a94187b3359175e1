//! The lines that start with `:`.

pub const HELP: &str = "\
Enter definitions, statements or expressions. An unfinished entry goes on in the next line.

:type EXPRESSION   its type, or a function's signature, without running anything
:ast [CODE]        the syntax tree of some code, or of the latest entry
:ir [CODE]         the same as LLVM's IR, before it is optimised; CODE may be a function's name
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
    Ir,
    Asm,
}

impl Command {
    pub const ALL: [(&str, Self); 7] = [
        (":asm", Self::Show(Stage::Asm)),
        (":ast", Self::Show(Stage::Ast)),
        (":help", Self::Help),
        (":ir", Self::Show(Stage::Ir)),
        (":load", Self::Load),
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
