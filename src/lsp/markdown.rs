//! The user's code and comments in Markdown, where they must stay text.

/// A block of code, in a fence longer than any that the code has.
pub fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}{language}\n{code}\n{fence}")
}

/// A comment keeps its `code`, but `a * b * c` does not become emphasis, `<b>` a tag, nor `# 1` a heading.
pub fn escaped(comment: &str) -> String {
    comment.lines().map(escaped_line).collect::<Vec<_>>().join("\n")
}

fn escaped_line(line: &str) -> String {
    let pieces: Vec<_> = line.split('`').collect();
    // Markdown pairs backticks as they are paired here only if each stands alone.
    if pieces.len() % 2 == 0 || line.contains("``") {
        return escaped_words(line, true);
    }
    let pieces = pieces.iter().enumerate();
    let pieces = pieces.map(|(index, &it)| if index % 2 == 0 { escaped_words(it, index == 0) } else { it.into() });
    pieces.collect::<Vec<_>>().join("`")
}

fn escaped_words(text: &str, starts_line: bool) -> String {
    // Such a mark starts a heading, a list or a quotation.
    let first_mark = text.find(|letter: char| !letter.is_ascii_digit()).filter(|_| starts_line);
    let mut escaped = String::new();
    for (index, letter) in text.char_indices() {
        if "\\`*_<[&~|$".contains(letter) || (Some(index) == first_mark && "#>-+=.)".contains(letter)) {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}
