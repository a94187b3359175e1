//! The examples in the README and the docs.
//!
//! A block tagged `toy` or `ks` must check cleanly, but for the lines that it marks. If an `output` block
//! follows it directly, it is also run and must print exactly that. A `diff` block must still find its
//! place in the source, and a path that a page names must exist.

use std::fs;
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use toyc::testing::program::Program;

/// Half of its examples are wrong on purpose, and it has a test of its own.
const EXPLANATIONS: &str = "docs/errors.md";

struct Block {
    tag: String,
    text: String,
    line: usize,
    /// Whether only white space stands between this block and the one before.
    follows_block: bool,
}

pub fn trials() -> Vec<Trial> {
    let pages = [".", "docs"].into_iter().flat_map(|folder| fs::read_dir(folder).expect(folder));
    let mut pages: Vec<PathBuf> = pages.map(|entry| entry.unwrap().path()).collect();
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md") && page != Path::new(EXPLANATIONS));
    pages.sort();
    pages.iter().flat_map(|page| examples(page).into_iter().chain([paths(page)])).collect()
}

fn paths(page: &Path) -> Trial {
    let markdown = fs::read_to_string(page).unwrap();
    Trial::test(format!("{} names only paths that exist", page.display()), move || {
        for event in Parser::new(&markdown) {
            if let Event::Code(path) = event
                && (path.starts_with("src/") || path.starts_with("tests/"))
                && !Path::new(&*path).exists()
            {
                return Err(format!("there is no {path}").into());
            }
        }
        Ok(())
    })
}

fn examples(page: &Path) -> Vec<Trial> {
    let (mut blocks, mut trials) = (blocks(&fs::read_to_string(page).unwrap()).into_iter().peekable(), Vec::new());
    while let Some(block) = blocks.next() {
        let name = format!("{}:{}", page.display(), block.line);
        if block.tag == "toy" || block.tag == "ks" {
            let output = blocks.next_if(|next| next.tag == "output" && next.follows_block);
            trials.push(Trial::test(name, move || run(&block, output)));
        } else if block.tag == "diff" {
            trials.push(Trial::test(name, move || still_applies(&block)));
        } else if block.tag == "output" {
            trials.push(Trial::test(name, || Err("this output follows no `toy` or `ks` block".into())));
        }
    }
    trials
}

fn blocks(markdown: &str) -> Vec<Block> {
    let (mut events, mut blocks, mut last_end) = (Parser::new(markdown).into_offset_iter(), Vec::new(), 0);
    while let Some((event, range)) = events.next() {
        let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tag))) = event else { continue };
        let lines =
            events.by_ref().map_while(|(event, _)| if let Event::Text(text) = event { Some(text) } else { None });
        blocks.push(Block {
            tag: tag.into_string(),
            text: lines.map(|line| line.into_string()).collect(),
            line: markdown[..range.start].matches('\n').count() + 1,
            follows_block: markdown[last_end..range.start].trim().is_empty(),
        });
        last_end = range.end;
    }
    blocks
}

fn run(example: &Block, output: Option<Block>) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("example").with_extension(&example.tag);
    fs::write(&path, &example.text)?;
    if let Some(output) = output {
        fs::write(path.with_extension("out"), output.text)?;
    }
    super::run(&Program::read(&path)?.always_check().into())
}

/// Each hunk starts with `@@ PATH`. One that has only added lines makes a new file.
fn still_applies(diff: &Block) -> Result<(), Failed> {
    for hunk in diff.text.split("@@ ").skip(1) {
        let path = hunk.lines().next().unwrap_or_default();
        for context in hunk.lines().filter_map(|line| line.strip_prefix(' ')) {
            if !fs::read_to_string(path)?.lines().any(|line| line == context) {
                return Err(format!("{path} no longer has the line `{}`", context.trim()).into());
            }
        }
    }
    Ok(())
}
