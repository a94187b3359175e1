//! The operands of each kind of expression.

use super::{ExprId, ExprKind, PrintArgument, Sink, Update};

impl ExprKind {
    /// Visits the operands in the order in which they are worked out.
    pub fn for_each_operand(&self, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match *self {
            Error | Constant(_) | Local(_) | Global(_) | Function(_) | Null | Site | ProgramArguments => {}
            Field(only, _) | Convert(only) | Unary(_, only) | Length(only) | SizeOf(only) | Assert(only, _) => {
                visit(only)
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
            | Let { value: first, body: second, .. } => [first, second].into_iter().for_each(visit),
            Slice { array, from, to } => [Some(array), from, to].into_iter().flatten().for_each(visit),
            Conditional { test, then, otherwise } => [test, then, otherwise].into_iter().for_each(visit),
            Repeat { start, body, step, test, .. } => [start, body, step, test].into_iter().for_each(visit),
            Aggregate(ref parts) => parts.iter().for_each(|part| visit(part.value)),
            Call(_, ref all) | Intrinsic(_, ref all) | List(ref all) => all.iter().copied().for_each(visit),
            CallParameter(callee, ref arguments) => [callee].iter().chain(arguments).copied().for_each(visit),
            Map(ref entries) => entries.iter().flatten().copied().for_each(visit),
            Print(ref print) => {
                if let Sink::Buffer { array, size } = print.sink {
                    [array, size].into_iter().for_each(&mut visit);
                }
                visit(print.format);
                for argument in &print.arguments {
                    match *argument {
                        PrintArgument::Value(value) => visit(value),
                        PrintArgument::Characters { precision, array } => {
                            [precision, array].into_iter().for_each(&mut visit)
                        }
                    }
                }
            }
        }
    }

    /// The same, for a visitor that replaces them.
    pub fn for_each_operand_mut(&mut self, mut visit: impl FnMut(&mut ExprId)) {
        use ExprKind::*;
        match self {
            Error | Constant(_) | Local(_) | Global(_) | Function(_) | Null | Site | ProgramArguments => {}
            Field(only, _) | Convert(only) | Unary(_, only) | Length(only) | SizeOf(only) | Assert(only, _) => {
                visit(only)
            }
            Index(left, right)
            | Comma(left, right)
            | Assign(left, right)
            | Swap(left, right)
            | Lookup(left, right)
            | Concat(left, right)
            | Append(left, right)
            | Arithmetic(_, left, right)
            | Compare(_, left, right)
            | Logical(_, left, right)
            | Extreme(_, left, right)
            | Update(self::Update { place: left, value: right, .. })
            | Let { value: left, body: right, .. } => [left, right].into_iter().for_each(visit),
            Slice { array, from, to } => [array].into_iter().chain(from).chain(to).for_each(visit),
            Conditional { test, then, otherwise } => [test, then, otherwise].into_iter().for_each(visit),
            Repeat { start, body, step, test, .. } => [start, body, step, test].into_iter().for_each(visit),
            Aggregate(parts) => parts.iter_mut().for_each(|part| visit(&mut part.value)),
            Call(_, all) | Intrinsic(_, all) | List(all) => all.iter_mut().for_each(visit),
            CallParameter(callee, arguments) => [callee].into_iter().chain(arguments).for_each(visit),
            Map(entries) => entries.iter_mut().flatten().for_each(visit),
            Print(print) => {
                if let Sink::Buffer { array, size } = &mut print.sink {
                    [array, size].into_iter().for_each(&mut visit);
                }
                visit(&mut print.format);
                for argument in &mut print.arguments {
                    match argument {
                        PrintArgument::Value(value) => visit(value),
                        PrintArgument::Characters { precision, array } => {
                            [precision, array].into_iter().for_each(&mut visit)
                        }
                    }
                }
            }
        }
    }
}
