//! Printing the value of each top-level expression in the REPL.
//!
//! A struct or an array is printed by a function that is made for its type, as if the program had:
//!
//! ```text
//! void show(const Point& value) { printf("{x = "); show(value.x); printf(", y = "); show(value.y); printf("}") }
//! ```

use super::{BodyChecker, Owner};
use crate::check::Echo;
use crate::operator::{Arithmetic, Comparison};
use crate::source::Span;
use crate::stack::with_room;
use crate::typed::*;

/// The most elements that are printed in each dimension.
const MOST_ELEMENTS: i64 = 100;

impl BodyChecker<'_> {
    /// Evaluates a top-level expression, and prints its value on a line.
    pub(super) fn echo(&mut self, value: ExprId, span: Span) -> StmtKind {
        let ty = self.type_of(value);
        self.cx.items.shown_type = Some(ty);
        if self.cx.items.echo == Echo::Nothing
            || self.cx.only_prints(&self.body[value])
            || matches!(ty, Type::Void | Type::Error)
        {
            return StmtKind::Evaluate(value);
        }
        match self.print_value(Sink::Output, value, "\n", span) {
            Some(printed) => StmtKind::Evaluate(printed),
            None => StmtKind::Block(self.show(value, "\n", span).into()),
        }
    }

    /// Prints part of a value and then `ending`. Here text is in quotes, and a `char` is a number.
    fn show(&mut self, value: ExprId, ending: &str, span: Span) -> Vec<StmtId> {
        let ty = self.type_of(value);
        let is_text = ty == Type::String || self.cx.program.types.is_char_array(ty);
        let quote = if is_text { "\"" } else { "" };
        let value = if ty == Type::CHAR { self.convert(value, Type::INT) } else { value };
        let printed = self.print_value(Sink::Output, value, quote, span).unwrap_or_else(|| {
            let printer = with_room(|| self.printer(ty, span));
            self.add(ExprKind::Call(printer, [value].into()), Type::Void, span)
        });
        vec![
            self.print_text(quote, span),
            self.add_stmt(StmtKind::Evaluate(printed), span),
            self.print_text(ending, span),
        ]
    }

    fn print_text(&mut self, text: &str, span: Span) -> StmtId {
        if text.is_empty() {
            return self.add_stmt(StmtKind::Block(Box::default()), span);
        }
        let print = Print { sink: Sink::Output, format: self.add_text(text.as_bytes()), arguments: Vec::new() };
        let print = self.add(ExprKind::Print(Box::new(print)), Type::INT, span);
        self.add_stmt(StmtKind::Evaluate(print), span)
    }

    /// The function that prints a struct, or an array with any lengths.
    fn printer(&mut self, ty: Type, span: Span) -> FunctionId {
        let types = &mut self.cx.program.types;
        let rank = types.dimensions(ty).count();
        let ty = (0..rank).fold(types.innermost(ty), |element, _| types.array(element, None));
        if let Some(&printer) = self.cx.items.printers.get(&ty) {
            return printer;
        }
        let local =
            || Local { span, ty, is_const: true, is_reference: true, is_captured: false, changes: Changes::Never };
        let mut checker = BodyChecker::new(&mut self.cx, Owner::Generated);
        let value = checker.add_local(local());
        let parts = if ty.is_array() { checker.show_elements(value, span) } else { checker.show_fields(value, span) };
        let statements = [vec![checker.print_text("{", span)], parts, vec![checker.print_text("}", span)]].concat();
        let body = Some(Body { statements, end: span, ..checker.body });
        let dimensions = vec![Dimension::Open; rank].into();
        let parameter = Parameter { span, ty, is_const: true, is_reference: rank == 0, dimensions, default: None };
        let lengths = Box::new(Body { locals: [local()].into_iter().collect(), ..Body::default() });
        let signature = Signature { parameters: vec![parameter], result: Type::Void, is_variadic: false, lengths };
        let name = "show".into();
        let function = Function {
            name,
            span,
            linkage: Linkage::Private,
            origin: Origin::Toy,
            signature,
            body,
            captures: Vec::new(),
        };
        *self.cx.items.printers.entry(ty).or_insert(self.cx.program.functions.alloc(function))
    }

    fn mention(&mut self, local: LocalId, span: Span) -> ExprId {
        self.add(ExprKind::Local(local), self.body[local].ty, span)
    }

    fn show_fields(&mut self, value: LocalId, span: Span) -> Vec<StmtId> {
        let Type::Struct(id) = self.body[value].ty else { return Vec::new() };
        let (count, mut code) = (self.cx.program.types[id].fields.len(), Vec::new());
        for index in 0..count {
            let Field { ref name, ty, .. } = self.cx.program.types[id].fields[index];
            code.push(self.print_text(&format!("{name} = "), span));
            let whole = self.mention(value, span);
            let field = self.add(ExprKind::Field(whole, index as u32), ty, span);
            code.extend(self.show(field, if index + 1 < count { ", " } else { "" }, span));
        }
        code
    }

    /// ```text
    /// for (long i = 0; i < len(value); i++) {
    ///     if (i > 0) printf(", ")
    ///     if (i == 100) { printf("..."); break }
    ///     show(value[i])
    /// }
    /// ```
    fn show_elements(&mut self, value: LocalId, span: Span) -> Vec<StmtId> {
        let counter = self.add_variable(span, Type::LONG, false);
        self.body[counter].changes = Changes::Freely;
        let (declaration, first) = (self.add_stmt(StmtKind::Declare(counter, None), span), self.body.exprs.len());
        let [index, array] = [counter, value].map(|local| self.mention(local, span));
        let length = self.add(ExprKind::Length(array), Type::LONG, span);
        let test = Some(self.compare(Comparison::Less, index, length, span));
        let body = self.show_element(value, counter, span);
        let (place, one) = (self.mention(counter, span), self.constant(Constant::Integer(1), Type::LONG, span));
        let update = Update { place, op: Arithmetic::Add, value: one, operation: Number::Long, gives: Gives::NewValue };
        let (step, exprs) = (Some(self.add(ExprKind::Update(update), Type::LONG, span)), self.body.exprs_since(first));
        let repeated = Loop { tests_first: true, test, body, step, counters: Vec::new(), exprs };
        vec![declaration, self.add_stmt(StmtKind::Loop(Box::new(repeated)), span)]
    }

    fn show_element(&mut self, value: LocalId, counter: LocalId, span: Span) -> StmtId {
        let (comma, rest) = (
            vec![self.print_text(", ", span)],
            vec![self.print_text("...", span), self.add_stmt(StmtKind::Break, span)],
        );
        let mut code = Vec::new();
        for (comparison, bound, then) in [(Comparison::Greater, 0, comma), (Comparison::Equal, MOST_ELEMENTS, rest)] {
            let (index, bound) =
                (self.mention(counter, span), self.constant(Constant::Integer(bound), Type::LONG, span));
            let (test, then) =
                (self.compare(comparison, index, bound, span), self.add_stmt(StmtKind::Block(then.into()), span));
            code.push(self.add_stmt(StmtKind::If { test, then, otherwise: None }, span));
        }
        let [index, array] = [counter, value].map(|local| self.mention(local, span));
        let ty = self.cx.program.types.as_array(self.type_of(array)).expect("it is an array").element;
        let element = self.add(ExprKind::Index(array, index), ty, span);
        code.extend(self.show(element, "", span));
        self.add_stmt(StmtKind::Block(code.into()), span)
    }
}
