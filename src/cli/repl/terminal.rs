//! Entries that a person types, with line editing, history and completion.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::PathBuf;

use rustyline::completion::{Completer, FilenameCompleter};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Context, Editor};

use super::{EntryReader, Failure, Outcome, looks_like_command};
use crate::jit::streams;
use crate::repl::{Command, Repl};
use crate::source::Syntax;
use crate::syntax::unfinished::{Draft, Progress};

const HISTORY_LENGTH: usize = 1000;

pub struct Terminal<'a> {
    repl: &'a RefCell<Repl>,
    editor: Editor<Names<'a>, FileHistory>,
    history: Option<PathBuf>,
    prompt: &'static str,
}

impl<'a> Terminal<'a> {
    pub fn new(repl: &'a RefCell<Repl>) -> Outcome<Self> {
        let (prompt, history) = match repl.borrow().syntax {
            Syntax::Toy => ("toy> ", ".toyc_history"),
            Syntax::Kaleidoscope => (" ks> ", ".toyc_ks_history"),
        };
        // Asking where the cursor is keeps the prompt from wiping output that has no final newline.
        let config = Config::builder().completion_type(CompletionType::List).check_cursor_position(true);
        let mut editor = Editor::with_config(config.max_history_size(HISTORY_LENGTH)?.build())?;
        editor.set_helper(Some(Names(repl)));
        let history = std::env::home_dir().map(|home| home.join(history));
        // The first session has no history, and one that cannot be saved is no reason to stop.
        if let Some(path) = &history {
            _ = editor.load_history(path);
        }
        writeln!(io::stdout(), "toyc {}. `:help` lists the commands, and Ctrl-D leaves.", env!("CARGO_PKG_VERSION"))?;
        Ok(Self { repl, editor, history, prompt })
    }

    fn remember(&mut self, entry: &str) {
        _ = self.editor.add_history_entry(entry);
        if let Some(path) = &self.history {
            _ = self.editor.append_history(path);
        }
    }
}

impl EntryReader for Terminal<'_> {
    fn next(&mut self) -> Outcome<Option<String>> {
        // What was typed for the last entry to read is not meant for the next.
        streams::discard_input();
        let repl = self.repl.borrow();
        let mut draft = Draft::new(repl.syntax);
        loop {
            match self.editor.readline(if draft.text.is_empty() { self.prompt } else { "...> " }) {
                Ok(line) => draft.push(&line),
                Err(ReadlineError::Interrupted) => draft = Draft::new(repl.syntax),
                Err(ReadlineError::Eof) if draft.text.is_empty() => return Ok(None),
                Err(ReadlineError::Eof) => break,
                Err(error) => return Err(error.into()),
            }
            if looks_like_command(&draft.text) {
                break;
            }
            if draft.progress(repl.operators()) != Progress::Unfinished {
                if !draft.is_blank() {
                    break;
                }
                draft = Draft::new(repl.syntax);
            }
        }
        self.remember(&draft.text);
        Ok(Some(draft.text))
    }
}

impl From<ReadlineError> for Failure {
    fn from(error: ReadlineError) -> Self {
        Self::Failed(format!("cannot read the terminal: {error}"))
    }
}

/// Completes commands, the file after `:load`, and names.
struct Names<'a>(&'a RefCell<Repl>);

impl Completer for Names<'_> {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> rustyline::Result<(usize, Vec<String>)> {
        let before = &line[..cursor];
        if before.starts_with(':') && !before.contains(' ') {
            let names = Command::ALL.iter().map(|(name, _)| name.to_string());
            return Ok((0, names.filter(|name| name.starts_with(before)).collect()));
        }
        if matches!(Command::parse(line), Some((Command::Load, _))) {
            let (start, files) = FilenameCompleter::new().complete_path(line, cursor)?;
            return Ok((start, files.into_iter().map(|file| file.replacement).collect()));
        }
        let start = before.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_').len();
        // With no name begun, Tab indents.
        Ok((start, if start == cursor { vec!["    ".into()] } else { self.0.borrow().completions(&before[start..]) }))
    }
}

impl rustyline::hint::Hinter for Names<'_> {
    type Hint = String;
}

impl rustyline::highlight::Highlighter for Names<'_> {}
impl rustyline::validate::Validator for Names<'_> {}
impl rustyline::Helper for Names<'_> {}
