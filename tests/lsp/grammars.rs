//! The editors' grammars, held to the compiler's table of keywords.

use serde_json::Value;
use toyc::source::Syntax;
use toyc::syntax::vocabulary::{Class, SOFT_KEYWORDS, classify, keywords};

use crate::common::repository;
use crate::editor::{list, text};

/// The whole words that a TextMate grammar's patterns list, as in `\b(if|else)\b` or `\bsizeof\b`.
fn listed_words(language: &str) -> Vec<String> {
    let path = repository(&format!("editors/vscode/syntaxes/{language}.tmLanguage.json"));
    let grammar: Value = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    let is_library_type = |pattern: &&Value| pattern["name"] == "support.type.toy";
    let patterns = list(&grammar["patterns"]).iter().filter(|it| it["match"].is_string() && !is_library_type(it));
    let lists = patterns.flat_map(|pattern| text(&pattern["match"]).split("\\b").skip(1));
    let lists = lists.filter_map(|list| list.trim_start_matches('(').split(['(', ')']).next());
    let is_word = |word: &&str| !word.is_empty() && word.chars().all(|it| it.is_ascii_alphabetic() || it == '_');
    lists.flat_map(|list| list.split('|')).filter(is_word).map(String::from).collect()
}

#[test]
fn the_grammars_have_the_compilers_keywords_and_no_others() {
    let toy_names = [&SOFT_KEYWORDS[..], &["list", "map", "auto", "NULL"]].concat();
    for (syntax, language, names) in [(Syntax::Toy, "toy", toy_names), (Syntax::Kaleidoscope, "kaleidoscope", vec![])] {
        let listed = listed_words(language);
        for word in keywords(syntax).chain(names.iter().copied()) {
            assert!(
                listed.iter().any(|it| it == word),
                "add `{word}` to editors/vscode/syntaxes/{language}.tmLanguage.json"
            );
        }
        for word in listed.iter().filter(|word| !names.contains(&word.as_str())) {
            assert_eq!(classify(syntax, word)[0].0, Class::Keyword, "`{word}` is no keyword of {language}");
        }
    }
}
