//! What is known when compiling: the values of constants.

use super::{BodyChecker, Evaluation};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;
use crate::stack::with_room;
use crate::syntax::ast;
use crate::typed::*;

impl BodyChecker<'_> {
    pub(super) fn constant(&mut self, value: Constant, ty: Type, span: Span) -> ExprId {
        self.add(ExprKind::Constant(value), ty, span)
    }

    pub(super) fn add_text(&mut self, text: &[u8]) -> TextId {
        self.cx.program.texts.alloc(text.into())
    }

    pub(super) fn string(&mut self, text: &[u8], span: Span) -> ExprId {
        let text = self.add_text(text);
        self.constant(Constant::Text(text), Type::String, span)
    }

    /// The zero of a number type, `NULL`, or the empty string.
    pub(super) fn zero(&mut self, ty: Type, span: Span) -> ExprId {
        match ty.scalar() {
            Some(number) => self.constant(Constant::zero(number), ty, span),
            None => self.string(b"", span),
        }
    }

    /// The result of an operation: a constant if `outcome` is one, and otherwise the operation itself.
    pub(super) fn fold(
        &mut self,
        outcome: Option<Result<Constant, Fault>>,
        operation: ExprKind,
        ty: Type,
        span: Span,
    ) -> ExprId {
        match outcome {
            Some(Ok(value)) => {
                let constant = self.constant(value, ty, span);
                self.written.folded.push((constant, operation));
                constant
            }
            Some(Err(fault)) if self.evaluation == Evaluation::Now => self.refuse_fault(fault.message(), span),
            _ => self.add(operation, ty, span),
        }
    }

    /// Reports a fault in an expression that must be a constant. Elsewhere a lint finds it.
    pub(super) fn refuse_fault(&mut self, fault: &str, span: Span) -> ExprId {
        self.refuse(Diagnostic::new(Code::NotConstant, span, format!("this constant has no value: {fault}")))
    }

    pub fn check_integer_constant(&mut self, written: ast::ExprId, what: &str) -> Option<i128> {
        let expr = self.evaluated(Evaluation::Now, |checker| checker.check_integer(written, what));
        let value = self.body.integer(expr);
        if value.is_none() && self.type_of(expr) != Type::Error {
            let error =
                Diagnostic::new(Code::NotConstant, self.ast[written].span, format!("{what} must be a constant"));
            let help = "a constant is made of literals, enumerators, and `const` variables with constant values";
            self.cx.report(error.help(help));
        }
        value
    }

    /// Reads a place. If it is a number or string inside a constant, it becomes that value.
    pub(super) fn read(&mut self, expr: ExprId) -> ExprId {
        let Expr { ref kind, ty, span } = self.body[expr];
        if !matches!(kind, ExprKind::Global(_) | ExprKind::Field(..) | ExprKind::Index(..))
            || ty.is_aggregate()
            || ty == Type::Error
        {
            return expr;
        }
        let Some((data, offset)) = self.constant_place(expr) else { return expr };
        let before = data[..data.partition_point(|datum| datum.offset <= offset)].last();
        let value = match (before, ty.number()) {
            (Some(&Datum { offset: start, ty: Type::Array(_), value: Constant::Text(text) }), Some(number)) => {
                let byte = self.cx.program[text].get((offset - start) as usize);
                byte.map(|&byte| Constant::wrapping(number, byte.into()))
            }
            _ => before.filter(|datum| datum.offset == offset).map(|datum| datum.value),
        };
        match value {
            Some(value) => self.body[expr].kind = ExprKind::Constant(value),
            None => return self.zero(ty, span),
        }
        expr
    }

    /// The constant that a place lies in, and where.
    fn constant_place(&self, expr: ExprId) -> Option<(&[Datum], u64)> {
        let (body, types) = (&self.body, &self.cx.program.types);
        let ExprKind::Global(global) = body[body.root(expr)].kind else { return None };
        let Contents::Constant(data) = &self.cx.program[global].contents else { return None };
        let (mut part, mut offset) = (expr, 0);
        loop {
            (part, offset) = match body[part].kind {
                ExprKind::Global(_) => return Some((data, offset)),
                ExprKind::Field(whole, index) => {
                    let Type::Struct(id) = body[whole].ty else { return None };
                    (whole, offset + types[id].fields[index as usize].offset)
                }
                ExprKind::Index(whole, index) => {
                    let (array, index) = (types.as_array(body[whole].ty)?, u64::try_from(body.integer(index)?).ok()?);
                    if index >= array.length? {
                        return None;
                    }
                    (whole, offset + index * types.layout(array.element).size)
                }
                _ => return None,
            };
        }
    }

    /// The contents of a value of any type, if it is a constant.
    pub(super) fn constant_data(&self, expr: ExprId) -> Option<Vec<Datum>> {
        let mut data = Vec::new();
        self.flatten(expr, 0, &mut data)?;
        data.sort_by_key(|datum| datum.offset);
        Some(data)
    }

    /// The code that makes a constant which holds a list or a map, if the value is one.
    pub(super) fn constant_code(&self, value: ExprId) -> Option<Body> {
        let mut code = Body { end: self.body[value].span, ..Body::default() };
        let result = self.copy_constant(value, &mut code)?;
        code.statements.push(code.stmts.alloc(Stmt { kind: StmtKind::Return(Some(result)), span: code.end }));
        Some(code)
    }

    fn copy_constant(&self, expr: ExprId, code: &mut Body) -> Option<ExprId> {
        let Expr { ref kind, ty, span } = self.body[expr];
        let mut copy = |part: ExprId| with_room(|| self.copy_constant(part, code));
        let kind = match *kind {
            ExprKind::Error => ExprKind::Error,
            ExprKind::Constant(value) => ExprKind::Constant(value),
            ExprKind::Global(global)
                if self.cx.program[global].is_const && self.cx.program.types.holds_container(ty) =>
            {
                let Contents::Computed(function) = self.cx.program[global].contents else { return None };
                ExprKind::Call(function, [].into())
            }
            ExprKind::Convert(from) if matches!(ty, Type::List(_) | Type::String) => ExprKind::Convert(copy(from)?),
            ExprKind::List(ref elements) => ExprKind::List(elements.iter().map(|&it| copy(it)).collect::<Option<_>>()?),
            ExprKind::Map(ref entries) => ExprKind::Map(
                entries.iter().map(|&[key, value]| Some([copy(key)?, copy(value)?])).collect::<Option<_>>()?,
            ),
            ExprKind::Aggregate(ref parts) => ExprKind::Aggregate(
                parts.iter().map(|part| Some(Part { value: copy(part.value)?, ..*part })).collect::<Option<_>>()?,
            ),
            _ => {
                let mut part = |Datum { offset, ty, value }| Part {
                    offset,
                    value: code.exprs.alloc(Expr { kind: ExprKind::Constant(value), ty, span }),
                };
                ExprKind::Aggregate(self.constant_data(expr)?.into_iter().map(&mut part).collect())
            }
        };
        Some(code.exprs.alloc(Expr { kind, ty, span }))
    }

    fn flatten(&self, expr: ExprId, offset: u64, data: &mut Vec<Datum>) -> Option<()> {
        let Expr { ref kind, ty, .. } = self.body[expr];
        match *kind {
            ExprKind::Error => {}
            ExprKind::Constant(_) if self.cx.program.types.layout(ty).size == 0 => {}
            ExprKind::Constant(value) => data.push(Datum { offset, ty, value }),
            ExprKind::Aggregate(ref parts) => {
                with_room(|| parts.iter().try_for_each(|part| self.flatten(part.value, offset + part.offset, data)))?;
            }
            _ => {
                let (source, start) = self.constant_place(expr)?;
                let end = start + self.cx.program.types.layout(ty).size;
                let inside = source.partition_point(|datum| datum.offset < start)
                    ..source.partition_point(|datum| datum.offset < end);
                data.extend(
                    source[inside].iter().map(|datum| Datum { offset: datum.offset - start + offset, ..*datum }),
                );
            }
        }
        Some(())
    }
}
