//! The arguments of a call, in three rounds: first all indices, keys and values; then missing keys are made; and only
//! then are elements found and lent. So `push(nodes[i].kids, add_node())` and `swap(m["a"], m["b"])` work.

use super::aliasing::Change;
use super::builder::{Builder, Operand};
use super::function::parameter_local;
use super::paths::{Loans, MissingKey, Path};
use super::signatures::{Boundary, Passing};
use crate::mir::{End, Value};
use crate::operator::Comparison;
use crate::source::Span;
use crate::typed::*;

pub struct Argument {
    pub expr: ExprId,
    pub passing: Passing,
    pub is_writable: bool,
}

/// An argument after the first round.
enum Evaluated {
    Ready(Operand),
    /// A place that the callee borrows.
    Borrowed(Path),
    /// A place whose value the callee may take, if nothing needs it afterwards.
    Offered(Value),
}

impl<'a> Builder<'a> {
    /// The loans last to the end of the innermost scope.
    pub fn build_arguments(&mut self, arguments: &[Argument]) -> Vec<Operand> {
        let evaluated: Vec<_> = arguments.iter().map(|argument| self.evaluate(argument)).collect();
        let paths =
            evaluated.iter().filter_map(|it| if let Evaluated::Borrowed(path) = it { Some(path) } else { None });
        if paths.filter(|path| path.is_through_container()).count() > 1 {
            for (argument, evaluated) in arguments.iter().zip(&evaluated) {
                if let (true, Evaluated::Borrowed(path)) = (argument.is_writable, evaluated)
                    && path.has_key()
                {
                    self.follow(path, MissingKey::Make, Loans::None);
                }
            }
        }
        let mut operands = Vec::with_capacity(arguments.len());
        for (argument, evaluated) in arguments.iter().zip(evaluated) {
            operands.push(match evaluated {
                Evaluated::Ready(operand) => operand,
                Evaluated::Borrowed(path) => {
                    let missing = if argument.is_writable { MissingKey::Make } else { MissingKey::Fail };
                    let place = self.follow(&path, missing, self.loans_for(&path));
                    self.as_reference(place, self.body[argument.expr].ty)
                }
                Evaluated::Offered(address) => Operand::Offered { address, may_move: self.may_move(argument.expr, 1) },
            });
        }
        operands
    }

    fn evaluate(&mut self, &Argument { expr, ref passing, is_writable }: &Argument) -> Evaluated {
        match passing {
            _ if matches!(self.body[expr].kind, ExprKind::Null) => Evaluated::Ready(self.build_value(expr)),
            Passing::Number(_) | Passing::Text | Passing::Function(_) => Evaluated::Ready(self.build_value(expr)),
            Passing::Reference | Passing::Array(_) if self.can_be_referred_to(expr) => {
                let path = if is_writable { self.plan_path(expr) } else { self.plan_path_to_read(expr) };
                self.borrow(expr);
                Evaluated::Borrowed(path)
            }
            Passing::Array(_) => Evaluated::Ready(self.build_value(expr)),
            // A struct is copied now, so that a later argument cannot change it.
            Passing::Struct => Evaluated::Ready(Operand::Memory(self.build_temporary(expr))),
            Passing::Reference => {
                let chosen = if is_writable { None } else { self.lend_choice(expr) };
                Evaluated::Ready(Operand::Memory(chosen.map_or_else(|| self.build_temporary(expr), |it| it.address())))
            }
            Passing::Offered => {
                if let Some(chosen) = self.lend_part_of_choice(expr) {
                    return Evaluated::Ready(chosen);
                }
                if self.can_be_referred_to(expr) && !self.may_change(expr, Change::Any, &self.extent) {
                    let place = self.build_place(expr, MissingKey::Fail, Loans::None);
                    self.borrow(expr);
                    return Evaluated::Offered(self.in_memory(&place, self.body[expr].ty));
                }
                Evaluated::Ready(Operand::Offered {
                    address: self.build_temporary(expr),
                    may_move: self.mir.bool(true),
                })
            }
        }
    }

    /// A character of a string cannot be, since the string may go.
    pub fn can_be_referred_to(&self, expr: ExprId) -> bool {
        self.is_place(expr) && self.body.whole(expr).is_none_or(|whole| self.body[whole].ty != Type::String)
    }

    /// A place as a reference holds it: an array as its view, and anything else by its address.
    pub fn as_reference(&mut self, place: Operand, ty: Type) -> Operand {
        match ty {
            Type::Array(_) => Operand::Array(self.view(&place, ty)),
            Type::Function(_) => place,
            _ => Operand::Memory(self.in_memory(&place, ty)),
        }
    }

    /// Gives each array argument the lengths of its parameter. For `int n, double m[n][n]`, that checks that
    /// `0 <= n <= len(m)` and `n == len(m[0])`.
    pub fn fit_lengths(&mut self, signature: &'a Signature, operands: &mut [Operand], span: Span) {
        let mut dimensions = signature.parameters.iter().flat_map(|parameter| &parameter.dimensions);
        if dimensions.all(|&dimension| dimension == Dimension::Open) {
            return;
        }
        // The lengths are written in the callee, in terms of its parameters.
        let as_local = |operand: &Operand| match *operand {
            Operand::Offered { address, .. } => Operand::Memory(address),
            _ => operand.clone(),
        };
        let parameters =
            operands.iter().enumerate().map(|(index, it)| (parameter_local(index), as_local(it))).collect();
        let body = std::mem::replace(&mut self.body, &signature.lengths);
        let locals = std::mem::replace(&mut self.locals, parameters);
        let (variables, pinned_span) = (std::mem::take(&mut self.variables), self.pinned_span);
        self.pinned_span.get_or_insert(span);
        for (index, (parameter, operand)) in signature.parameters.iter().zip(operands).enumerate() {
            let Operand::Array(view) = operand else { continue };
            for (rank, (&dimension, length)) in parameter.dimensions.iter().zip(&mut view.lengths).enumerate() {
                let Some(needed) = self.build_dimension(dimension, Boundary::CToToy) else { continue };
                self.check_fit(rank, needed, *length, span);
                *length = needed;
            }
            self.locals.insert(parameter_local(index), operand.clone());
        }
        (self.body, self.locals, self.variables, self.pinned_span) = (body, locals, variables, pinned_span);
    }

    pub fn check_fit(&mut self, rank: usize, needed: Value, length: Value, span: Span) {
        if rank == 0 {
            self.check_bounds(End::Included, [needed, length], Runtime::FailArgument, &[length, needed], span);
        } else {
            let is_same = self.mir.compare(Comparison::Equal, needed, length);
            self.check(is_same, Runtime::FailArgument, &[length, needed], span);
        }
    }
}
