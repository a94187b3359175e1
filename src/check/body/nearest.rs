//! "Did you mean": the name that an unknown one is a slip for.
//!
//! Short names are near many others that mean something else, as `sort` is near `sqrt`. So a short one is offered only
//! for the slips that fingers make.

use crate::diagnostic::Diagnostic;

const LONGEST_COMPARED: usize = 100;
const LONGEST_SHORT_NAME: usize = 5;
const KEYBOARD: [&str; 3] = ["qwertyuiop", "asdfghjkl", "zxcvbnm"];

/// Adds "did you mean" if some candidate is a slip of the fingers away from what was written.
pub fn suggest<'a>(error: Diagnostic, written: &str, candidates: impl Iterator<Item = &'a str>) -> Diagnostic {
    let (tolerance, lowered) = (written.len().min(8) / 3, written.to_lowercase());
    let near = candidates
        .filter(|name| {
            *name != written && name.len().abs_diff(written.len()) <= tolerance && name.len() <= LONGEST_COMPARED
        })
        .map(|name| (strsim::osa_distance(&name.to_lowercase(), &lowered), name))
        .filter(|&(distance, name)| {
            distance <= tolerance && is_slip(lowered.as_bytes(), name.to_lowercase().as_bytes())
        });
    let span = error.span();
    match near.min_by_key(|(distance, _)| *distance) {
        Some((_, name)) => error.suggest(format!("did you mean `{name}`?"), span, name),
        None => error,
    }
}

/// Whether two near names differ by accident, and not as `min_size` and `max_size` or `cost` and `cos` do.
fn is_slip(written: &[u8], name: &[u8]) -> bool {
    if written.len() != name.len() {
        let is_other_word = |&last: &u8| name.len() <= 3 && last != b's' && name.last() != Some(&last);
        return !written.strip_prefix(name).and_then(<[u8]>::first).is_some_and(is_other_word);
    }
    let mut differences: Vec<_> = written.iter().zip(name).filter(|(a, b)| a != b).map(|(&a, &b)| (a, b)).collect();
    // Letters that are only in the wrong order are a slip in any name.
    let all = differences.clone();
    differences.retain(|&(letter, _)| !all.iter().any(|&(_, meant)| meant == letter));
    let are_vowels = |a, b| b"aeiou".contains(&a) && b"aeiou".contains(&b);
    match differences[..] {
        [] => true,
        [(a, b)] if a.is_ascii_digit() && b.is_ascii_digit() => false,
        [_] if name.len() <= 4 && name.last() != written.last() => false,
        [(a, b)] => name.len() > LONGEST_SHORT_NAME || are_neighbours(a, b) || (name.len() > 3 && are_vowels(a, b)),
        _ => false,
    }
}

fn are_neighbours(first: u8, second: u8) -> bool {
    let key = |letter| KEYBOARD.iter().enumerate().find_map(|(row, keys)| Some((row, keys.find(char::from(letter))?)));
    // In half keys, since each row starts half a key further right.
    let across = |(row, column): (usize, usize)| 2 * column + row;
    key(first).zip(key(second)).is_some_and(|(a, b)| a.0.abs_diff(b.0) <= 1 && across(a).abs_diff(across(b)) <= 2)
}
