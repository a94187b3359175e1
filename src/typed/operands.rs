//! The operands of each kind of expression.

use super::{ExprId, ExprKind, Part, Print, PrintArgument, Sink, Update};

/// The one list of each expression's operands, for reading them and for changing them.
macro_rules! visit_operands {
    ($kind:expr, $visit:ident $(, $mutable:tt)?) => {{
        use ExprKind::*;
        match $kind {
            Error | Constant(_) | Local(_) | Global(_) | Function(_) | Null | Site | ProgramArguments => {}
            Field(only, _) | Convert(only) | Unary(_, only) | Length(only) | SizeOf(only) | Assert(only, _) => {
                $visit(only)
            }
            Index(first, second)
            | Comma(first, second)
            | Assign(first, second)
            | Swap(first, second)
            | Lookup(first, second)
            | Concat(first, second)
            | Append(first, second)
            | Arithmetic(_, first, second)
            | Compare(_, first, second)
            | Logical(_, first, second)
            | Extreme(_, first, second)
            | Update(self::Update { place: first, value: second, .. })
            | Let { value: first, body: second, .. } => [first, second].into_iter().for_each($visit),
            Slice { array, from, to } => [array].into_iter().chain(from).chain(to).for_each($visit),
            Conditional { test, then, otherwise } => [test, then, otherwise].into_iter().for_each($visit),
            Repeat { start, body, step, test, .. } => [start, body, step, test].into_iter().for_each($visit),
            Aggregate(parts) => parts.into_iter().for_each(|Part { value, .. }| $visit(value)),
            Call(_, all) | Intrinsic(_, all) | List(all) => all.into_iter().for_each($visit),
            CallParameter(callee, arguments) => [callee].into_iter().chain(arguments).for_each($visit),
            Map(entries) => entries.into_iter().flatten().for_each($visit),
            Print(print) => {
                let self::Print { sink, format, arguments } = &$($mutable)? **print;
                if let Sink::Buffer { array, size } = sink {
                    [array, size].into_iter().for_each(&mut $visit);
                }
                $visit(format);
                for argument in arguments {
                    match argument {
                        PrintArgument::Value(value) => $visit(value),
                        PrintArgument::Characters { precision, array } => {
                            [precision, array].into_iter().for_each(&mut $visit)
                        }
                    }
                }
            }
        }
    }};
}

impl ExprKind {
    /// Visits the operands in the order in which they are worked out.
    pub fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        let mut visit = |operand: &ExprId| visit(*operand);
        visit_operands!(self, visit)
    }

    /// The same, for a visitor that replaces them.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut ExprId)) {
        visit_operands!(self, visit, mut)
    }
}
