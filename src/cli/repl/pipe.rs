//! Entries from a pipe or a file, where line breaks mean what they do in a program.

use std::cell::RefCell;
use std::time::Duration;

use super::{EntryReader, Outcome, looks_like_command};
use crate::cli::inputs::unreadable;
use crate::jit::streams::SharedInput;
use crate::repl::{Command, Repl};
use crate::source::Syntax;
use crate::syntax::unfinished::{Draft, Progress};

/// How long a complete entry waits for a line that might continue it. The writer may be waiting for its answer.
const CONTINUATION_TIMEOUT: Duration = Duration::from_millis(20);

pub struct Pipe<'a> {
    repl: &'a RefCell<Repl>,
    input: SharedInput,
}

impl<'a> Pipe<'a> {
    pub fn new(repl: &'a RefCell<Repl>) -> Self {
        Self { repl, input: SharedInput::new() }
    }

    /// Adds the lines that continue a complete entry, and tells whether it is then ready to run.
    fn finish(&self, draft: &mut Draft, repl: &Repl) -> Outcome<bool> {
        while !draft.needs_more(repl.operators()) {
            if draft.is_blank() {
                *draft = Draft::new(repl.syntax);
                break;
            }
            if !self.extend(draft, repl)? {
                return Ok(draft.progress(repl.operators()) != Progress::Unfinished);
            }
        }
        Ok(false)
    }

    /// Adds the next line of code, if that continues the entry. Otherwise the line is left to be read again.
    fn extend(&self, draft: &mut Draft, repl: &Repl) -> Outcome<bool> {
        let (mut next, mut read) = (Draft::new(repl.syntax), Vec::new());
        while next.is_blank() && self.input.is_ready(CONTINUATION_TIMEOUT) {
            let Some(line) = self.line()? else { break };
            next.push(&decode(&line));
            read.extend(line);
        }
        let line = next.text.lines().last().unwrap_or_default();
        let is_code = !is_command(line) && (repl.syntax == Syntax::Kaleidoscope || !looks_like_command(line));
        let continues = is_code && draft.continue_with(&next, repl.operators());
        if !continues {
            self.input.unread(&read);
        }
        Ok(continues)
    }

    fn line(&self) -> Outcome<Option<Vec<u8>>> {
        self.input.read_line().map_err(|error| unreadable("<stdin>".as_ref(), &error))
    }
}

impl EntryReader for Pipe<'_> {
    fn next(&mut self) -> Outcome<Option<String>> {
        let repl = self.repl.borrow();
        let mut draft = Draft::new(repl.syntax);
        while let Some(line) = self.line()? {
            let text = decode(&line);
            if draft.text.is_empty() && looks_like_command(&text) {
                return Ok(Some(text));
            }
            if is_command(&text) && !draft.is_blank() {
                self.input.unread(&line);
                break;
            }
            draft.push(&text);
            if self.finish(&mut draft, &repl)? {
                break;
            }
        }
        Ok(Some(draft.text).filter(|text| !text.is_empty()))
    }
}

/// In the middle of an entry, `:t` could be code, so only a command's whole name counts.
fn is_command(line: &str) -> bool {
    Command::ALL.iter().any(|(name, _)| line.split_whitespace().next() == Some(name))
}

fn decode(line: &[u8]) -> String {
    encoding_rs::UTF_8.decode_with_bom_removal(line).0.into()
}
