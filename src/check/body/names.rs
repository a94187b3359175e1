//! Declaring names in blocks, and reporting those that are not declared.

use super::nearest::suggest;
use super::{BodyChecker, Owner, hints};
use crate::check::captures::Capture;
use crate::check::scopes::{LocalVariable, Namespace, Resolution};
use crate::diagnostic::{Code, Diagnostic};
use crate::library;
use crate::source::{Span, Syntax};
use crate::stack::with_room;
use crate::syntax::ast::{Name, Symbol};
use crate::syntax::repair::{is_slip_for, paragraph_around};
use crate::syntax::vocabulary;
use crate::typed::*;

impl<'a> BodyChecker<'a> {
    pub(super) fn scoped<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        self.cx.scopes.enter(span);
        let result = check(self);
        self.cx.scopes.leave();
        result
    }

    /// Declares a name in the innermost scope, where it must be new.
    pub(super) fn bind(&mut self, namespace: Namespace, name: Name, resolution: Resolution) {
        let is_new = self.cx.bind(namespace, name, resolution);
        self.is_damaged |= !is_new;
    }

    pub(super) fn resolution_of(&self, id: LocalId) -> Resolution {
        self.resolution_from(id, self.body[id].span.end)
    }

    /// The same for a variable that has its value only from some offset on.
    pub(super) fn resolution_from(&self, id: LocalId, ready_at: u32) -> Resolution {
        let Local { ty, is_reference, is_const, .. } = self.body[id];
        Resolution::Local(LocalVariable { id, level: self.cx.level, ty, is_reference, is_const, ready_at })
    }

    /// A variable of this body, or of one around it.
    pub(super) fn name_variable(&mut self, name: Name, variable: LocalVariable, declared: Span) -> ExprId {
        let local = match self.owner {
            _ if variable.level == self.cx.level => variable.id,
            Owner::Function(function) => self.capture(function, Capture { variable, span: declared }),
            // A copy will do for `enum { SIZE = sizeof x }`, and any other use is refused as not constant.
            Owner::Constant => {
                self.cx.scopes.named_from_inside.insert(declared);
                self.add_variable(declared, variable.ty, false)
            }
            Owner::Signature | Owner::TopLevel | Owner::Generated => return self.refuse_outer_variable(name, declared),
        };
        self.add(ExprKind::Local(local), variable.ty, name.span)
    }

    fn capture(&mut self, function: FunctionId, capture: Capture) -> LocalId {
        if let Some(&local) = self.captured.get(&capture.span) {
            return local;
        }
        let local = self.add_local(capture.local());
        self.captured.insert(capture.span, local);
        self.cx.scopes.named_from_inside.insert(capture.span);
        self.cx.captures.direct.push((function, capture));
        self.cx.program[function].captures.push(local);
        local
    }

    /// Checks a nested function, and marks the variables of this body that it captures.
    pub(super) fn with_captures(&mut self, check: impl FnOnce(&mut Self)) {
        let first = self.cx.captures.direct.len();
        with_room(|| check(self));
        for &(_, Capture { variable, .. }) in &self.cx.captures.direct[first..] {
            if variable.level == self.cx.level {
                self.body[variable.id].is_captured = true;
                self.body[variable.id].changes = Changes::Freely;
                self.writes[variable.id] += 1;
            }
        }
    }

    pub(super) fn refuse_outer_variable(&mut self, name: Name, declared: Span) -> ExprId {
        self.cx.scopes.named_from_inside.insert(declared);
        let message = format!("a list of parameters cannot use the variable `{}`", self.cx.text(name.symbol));
        let error = Diagnostic::new(Code::OuterVariable, name.span, message).also(declared, "it is declared here");
        self.refuse(error.help("use it in the function's body, or pass it as an argument"))
    }

    /// A variable is visible from its name to the end of the innermost scope.
    pub(super) fn scope_from(&self, name: Name) -> Option<Span> {
        self.cx.scopes.span_at(self.cx.scopes.depth()).map(|scope| name.span.to(scope))
    }

    /// Reports a name that is not declared. `kind` says what was wanted: "function", "type", "variable".
    pub(super) fn refuse_unknown(&mut self, name: Name, kind: &str) {
        if self.should_report_unknown(name, kind == "variable") {
            self.report_unknown(name, kind);
        }
    }

    pub(super) fn report_unknown(&mut self, name: Name, kind: &str) {
        let text = self.cx.text(name.symbol);
        let error =
            Diagnostic::new(Code::UnknownName, name.span, format!("there is no {kind} `{text}`")).label("not declared");
        let hinted = match (self.out_of_reach(name), self.cx.syntax()) {
            (Some((span, why)), _) => Ok(error.also(span, why)),
            (None, Syntax::Toy) => hints::for_toy(error, text),
            (None, Syntax::Kaleidoscope) => hints::for_kaleidoscope(error, text),
        };
        self.report_in_item(hinted.unwrap_or_else(|error| self.with_nearest_word(*error, text, kind)));
        if text == "def" {
            self.cx.diagnostics.mute(paragraph_around(&self.cx.sources[self.cx.file], name.span));
        }
    }

    /// A declaration of a name that cannot be seen from here, and why not.
    fn out_of_reach(&self, name: Name) -> Option<(Span, &'static str)> {
        let mut locals = self.body.locals.values().rev().map(|local| local.span);
        let ended = locals.find(|&span| self.cx.sources.slice(span) == self.cx.text(name.symbol));
        let public = self.cx.items.public_declaration(name.symbol).filter(|_| self.cx.syntax() == Syntax::Toy);
        let unimported = public.map(|span| (span, "declared here, in a file that this one does not import"));
        ended.map(|span| (span, "declared here, but its scope has ended")).or(unimported)
    }

    fn with_nearest_word(&self, error: Diagnostic, written: &str, kind: &str) -> Diagnostic {
        let in_scope = self.names_in_scope(kind).into_iter().map(|symbol| self.cx.text(symbol));
        let is_library_wanted = kind != "variable" && self.cx.syntax() == Syntax::Toy;
        let in_library = library::names().filter(|name| name.is_public && is_library_wanted).map(|name| name.text);
        let error = suggest(error, written, in_scope.chain(in_library));
        let span = error.span();
        let takes_parentheses = |word: &str| matches!(word, "if" | "while" | "for" | "switch" | "return" | "sizeof");
        let fits =
            |&keyword: &&str| kind != "function" || self.cx.syntax() != Syntax::Toy || takes_parentheses(keyword);
        let mut keywords = vocabulary::keywords(self.cx.syntax()).filter(fits);
        match keywords.find(|keyword| error.fix.is_none() && is_slip_for(written, keyword)) {
            Some(keyword) => error.suggest(format!("did you mean `{keyword}`?"), span, keyword),
            None => error,
        }
    }

    /// Records an unknown name, and tells whether to report it: it is new, and no earlier error explains it.
    pub(super) fn should_report_unknown(&mut self, name: Name, is_variable: bool) -> bool {
        self.is_damaged = true;
        // A missing value has no name.
        if name.span.start < name.span.end {
            self.cx.diagnostics.withdraw_guess(name.span);
        }
        let is_excused = self.ast.damaged_names.contains(&name.symbol) || self.cx.items.lacks_import();
        if is_excused || self.cx.diagnostics.is_full() || self.cx.unknown_names.reported.contains(&(name.symbol, None))
        {
            return false;
        }
        let unknown = &mut *self.cx.unknown_names;
        if unknown.excuses > 0 {
            unknown.excuses -= 1;
            unknown.reported.insert((name.symbol, None));
            return false;
        }
        let is_per_function = is_variable && matches!(self.owner, Owner::Function(_));
        unknown.reported.insert((name.symbol, is_per_function.then_some(self.owner)))
    }

    /// The names that a misspelt one might have been.
    fn names_in_scope(&self, kind: &str) -> Vec<Symbol> {
        let is_variable = |key| self.cx.scopes.find(key).is_some_and(|it| self.cx.is_variable(it.resolution));
        let in_blocks =
            self.cx.scopes.keys().filter(|&key| kind == "variable" || !is_variable(key)).map(|(_, symbol)| symbol);
        if self.cx.syntax() == Syntax::Kaleidoscope {
            return if kind == "function" { self.cx.callable_names() } else { in_blocks.collect() };
        }
        in_blocks.chain(self.cx.items.names_visible_in(self.cx.file)).collect()
    }
}
