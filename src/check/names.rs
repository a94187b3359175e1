//! Giving names their meanings, and finding them again.

use super::frame::Owner;
use super::scopes::{Key, Meaning, Namespace};
use super::{Checker, hints};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::{Span, Syntax};
use crate::syntax::ast::{Name, Symbol};
use crate::syntax::repair::{is_slip_for, paragraph_around};
use crate::syntax::vocabulary;

impl<'a> Checker<'a> {
    pub(super) fn scoped<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scopes.enter(span);
        let result = check(self);
        self.scopes.leave();
        result
    }

    /// Declares a name in the innermost scope, where it must be new.
    pub(super) fn bind(&mut self, namespace: Namespace, name: Name, meaning: Meaning) {
        if let Some(first) = self.scopes.find_in_innermost((namespace, name.symbol)) {
            self.defined_twice(name.span, first.span);
            self.frame.is_damaged = true;
        }
        self.scopes.bind((namespace, name.symbol), meaning, name.span);
    }

    /// Tells editors of a variable that is visible from its name to the end of the innermost scope.
    pub(super) fn note_variable(&mut self, name: Name, meaning: Meaning) {
        let scope = self.scopes.span_at(self.scopes.depth()).map(|scope| name.span.to(scope));
        self.note_meaning(name.span, meaning, scope);
    }

    pub(super) fn defined_twice(&mut self, second: Span, first: Span) {
        if self.diagnostics.is_muted(first) {
            return;
        }
        let message = format!("`{}` is defined twice", self.sources.slice(second));
        self.report(
            Diagnostic::new(Code::DefinedTwice, second, message)
                .label("defined again here")
                .also(first, "first defined here"),
        );
    }

    /// The meaning of a name in one namespace, and where it was declared.
    pub(super) fn find(&mut self, namespace: Namespace, name: Name) -> Option<(Meaning, Span)> {
        let key = (namespace, name.symbol);
        let (meaning, span) = match self.scopes.find(key) {
            Some(binding) => (binding.meaning, binding.span),
            None => (self.items.find(self.file, key)?, name.span),
        };
        let (meaning, span) = match meaning {
            Meaning::Item(item) => (self.resolve(item, name.span), self.items.all[item].site.span),
            _ => (meaning, span),
        };
        self.note_use(name.span, span);
        Some((meaning, span))
    }

    /// What a name means with no keyword before it. A struct's or enum's name counts, unless something hides it.
    pub(super) fn lookup(&mut self, name: Name) -> Option<(Meaning, Span)> {
        let value = (Namespace::Value, name.symbol);
        let is_tag_nearer =
            self.scopes.find(value).is_none() && !self.is_own(value) && self.is_own((Namespace::Tag, name.symbol));
        let first = if is_tag_nearer { None } else { self.find(Namespace::Value, name) };
        first
            .or_else(|| self.find(Namespace::Tag, name))
            .or_else(|| Some((*self.items.builtins.get(&name.symbol)?, name.span)))
    }

    /// Whether the program itself declares a name, and not the prelude or an earlier entry.
    fn is_own(&self, key: Key) -> bool {
        let batch = &self.items.batch;
        self.scopes.find(key).is_some() || batch.own.contains_key(&(self.file, key)) || batch.public.contains_key(&key)
    }

    /// Reports a name that is not declared. `kind` says what was wanted: "function", "type", "variable".
    pub(super) fn unknown(&mut self, name: Name, kind: &str) {
        if self.is_news(name, kind == "variable") {
            self.report_unknown(name, kind);
        }
    }

    pub(super) fn report_unknown(&mut self, name: Name, kind: &str) {
        let text = self.text(name.symbol);
        let error =
            Diagnostic::new(Code::UnknownName, name.span, format!("there is no {kind} `{text}`")).label("not declared");
        let hinted = match (self.out_of_reach(name), self.syntax()) {
            (Some((span, why)), _) => Ok(error.also(span, why)),
            (None, Syntax::Toy) => hints::for_toy(error, text),
            (None, Syntax::Kaleidoscope) => hints::for_kaleidoscope(error, text),
        };
        self.report_in_item(hinted.unwrap_or_else(|error| self.with_nearest_word(*error, text, kind)));
        if text == "def" {
            self.diagnostics.mute(paragraph_around(&self.sources[self.file], name.span));
        }
    }

    /// A declaration of a name that cannot be seen from here, and why not.
    fn out_of_reach(&self, name: Name) -> Option<(Span, &'static str)> {
        let mut locals = self.frame.body.locals.values().rev().map(|local| local.span);
        let ended = locals.find(|&span| self.sources.slice(span) == self.text(name.symbol));
        let public =
            self.items.batch.public.get(&(Namespace::Value, name.symbol)).filter(|_| self.syntax() == Syntax::Toy);
        let unimported = public
            .map(|&item| (self.items.all[item].site.span, "declared here, in a file that this one does not import"));
        ended.map(|span| (span, "declared here, but its scope has ended")).or(unimported)
    }

    fn with_nearest_word(&self, error: Diagnostic, written: &str, kind: &str) -> Diagnostic {
        let error = suggest(error, written, self.names_in_scope(kind).into_iter().map(|symbol| self.text(symbol)));
        let span = error.span();
        match vocabulary::keywords(self.syntax()).find(|keyword| error.fix.is_none() && is_slip_for(written, keyword)) {
            Some(keyword) => error.suggest(format!("did you mean `{keyword}`?"), span, keyword),
            None => error,
        }
    }

    /// Whether a name's being unknown is a mistake of its own, which has not been reported.
    pub(super) fn is_news(&mut self, name: Name, is_variable: bool) -> bool {
        self.frame.is_damaged = true;
        let is_excused = self.ast.damaged_names.contains(&name.symbol) || self.items.batch.lacks_import;
        if is_excused || self.diagnostics.is_full() || self.unknown_names.contains(&(name.symbol, None)) {
            return false;
        }
        let is_lost = self.lost_names > 0;
        self.lost_names -= usize::from(is_lost);
        let function =
            Some(self.frame.owner).filter(|owner| is_variable && !is_lost && matches!(owner, Owner::Function(_)));
        self.unknown_names.insert((name.symbol, function)) && !is_lost
    }

    /// The names that a misspelt one might have been.
    fn names_in_scope(&self, kind: &str) -> Vec<Symbol> {
        let in_blocks = self.scopes.keys().map(|(_, symbol)| symbol);
        if self.syntax() == Syntax::Kaleidoscope {
            return if kind == "function" {
                self.items.batch.callable.keys().copied().collect()
            } else {
                in_blocks.collect()
            };
        }
        let batch = &self.items.batch;
        let keys = batch.own.keys().map(|(_, key)| key).chain(self.items.earlier.keys());
        let top_level = keys.filter(|&&key| self.items.find(self.file, key).is_some()).map(|(_, symbol)| *symbol);
        in_blocks.chain(top_level).chain(self.items.builtins.keys().copied()).collect()
    }
}

/// Adds "did you mean" if some candidate is a slip of the fingers away from what was written.
pub fn suggest<'a>(error: Diagnostic, written: &str, candidates: impl Iterator<Item = &'a str>) -> Diagnostic {
    const LONGEST_COMPARED: usize = 100;
    let tolerance = written.len().min(8) / 3;
    let near = candidates
        .filter(|name| {
            *name != written && name.len().abs_diff(written.len()) <= tolerance && name.len() <= LONGEST_COMPARED
        })
        .map(|name| (strsim::osa_distance(&name.to_lowercase(), &written.to_lowercase()), name))
        .filter(|(distance, _)| *distance <= tolerance);
    let span = error.span();
    match near.min_by_key(|(distance, _)| *distance) {
        Some((_, name)) => error.suggest(format!("did you mean `{name}`?"), span, name),
        None => error,
    }
}
