//! The marks in a test program, such as `//~ error E0301 "expected"`, and the messages that they are held to.

use std::collections::BTreeSet;

use crate::syntax::vocabulary::is_in_name;

/// What a line must have. The kind is `error`, `warning` or `runtime error`.
pub struct Mark {
    pub line: usize,
    code: Option<String>,
    /// What the message must contain.
    text: Option<String>,
}

/// A line such as `FILE:LINE:COLUMN: error[CODE]: text`.
pub struct Message<'a> {
    pub line: usize,
    code: Option<&'a str>,
    text: &'a str,
}

/// Each `//~ kind` or `#~ kind` in a program.
pub fn marks(program: &str, kind: &str) -> Vec<Mark> {
    let mut marks = Vec::new();
    for (line, text) in (1..).zip(program.lines()) {
        for comment in text.split("//~ ").skip(1).chain(text.split("#~ ").skip(1)) {
            if let Some(rest) = comment.strip_prefix(kind).filter(|rest| !rest.starts_with(is_in_name)) {
                marks.push(Mark::read(line, rest));
            }
        }
    }
    marks
}

/// The messages of one kind that are about a file.
pub fn messages<'a>(stderr: &'a str, file_name: &str, kind: &str) -> Vec<Message<'a>> {
    let file = format!("{file_name}:");
    let read = |(at, _): (usize, &str)| {
        let mut parts = stderr[at + file.len()..].lines().next()?.splitn(4, ':');
        let (line, _column) = (parts.next()?.parse().ok()?, parts.next()?);
        let code = parts.next()?.strip_prefix(' ')?.strip_prefix(kind)?;
        let code = code.strip_prefix('[').and_then(|code| code.strip_suffix(']'));
        Some(Message { line, code, text: parts.next().unwrap_or_default() })
    };
    stderr.match_indices(&file).filter_map(read).collect()
}

/// The marked lines, and no others, must have messages.
pub fn compare(kind: &str, marks: &[Mark], messages: &[Message]) -> Result<(), String> {
    let marked = Vec::from_iter(BTreeSet::from_iter(marks.iter().map(|mark| mark.line)));
    let found = Vec::from_iter(BTreeSet::from_iter(messages.iter().map(|message| message.line)));
    if marked != found {
        return Err(format!("{kind}s on lines {found:?}, expected {marked:?}"));
    }
    marks.iter().try_for_each(|mark| mark.expect_among(kind, messages))
}

impl Mark {
    /// `rest` follows the kind. Words that are neither a code nor in quotes are a remark.
    fn read(line: usize, rest: &str) -> Self {
        let rest = rest.trim_start_matches([' ', ':', '[']);
        let word = rest.split(|letter| !is_in_name(letter)).next().unwrap_or_default();
        let code = Some(word).filter(|word| is_code(word));
        let rest = rest[code.map_or(0, str::len)..].trim_start_matches([' ', ':', ']']).trim_end();
        let text = rest.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        Self { line, code: code.map(String::from), text: text.map(String::from) }
    }

    pub fn expect_among(&self, kind: &str, messages: &[Message]) -> Result<(), String> {
        if messages.iter().any(|message| self.accepts(message)) {
            return Ok(());
        }
        let code = self.code.as_ref().map_or(String::new(), |code| format!(" {code}"));
        let text = self.text.as_ref().map_or(String::new(), |text| format!(" that says \"{text}\""));
        Err(format!("no {kind}{code} on line {}{text}", self.line))
    }

    fn accepts(&self, message: &Message) -> bool {
        self.line == message.line
            && self.code.as_deref().is_none_or(|code| message.code == Some(code))
            && self.text.as_deref().is_none_or(|text| message.text.contains(text))
    }
}

fn is_code(word: &str) -> bool {
    word.strip_prefix(['E', 'W']).is_some_and(|digits| digits.len() == 4 && digits.parse::<u16>().is_ok())
}
