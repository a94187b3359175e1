//! Changes to a copy that nothing reads: to a parameter that is passed by value, or to the variable of a `for`.

use la_arena::ArenaMap;

use super::subject::Variable;
use super::uses::{Write, range_of, within};
use super::{Subject, Uses};
use crate::diagnostic::{Code, Diagnostic, Diagnostics};
use crate::source::Span;
use crate::typed::*;

#[derive(Clone, Copy)]
enum Original<'a> {
    Argument,
    Item(&'a ForEach),
}

pub fn lost_writes(subject: Subject, uses: &Uses, diagnostics: &mut Diagnostics) {
    let is_changed = |&(copy, _): &(LocalId, Original)| {
        let variable = Variable::Local(copy);
        !uses.writes_to(variable).is_empty() && !uses.is_aliased(variable) && !subject.name(variable).starts_with('_')
    };
    let changed: Vec<_> = copies(subject).filter(is_changed).collect();
    if changed.is_empty() {
        return;
    }
    let order = Order::of(subject);
    for (copy, original) in changed {
        if let Some(write) = order.first_lost(uses.writes_to(Variable::Local(copy)), copy, original) {
            diagnostics.report(warning(subject, write, original));
        }
    }
}

fn copies(subject: Subject<'_>) -> impl Iterator<Item = (LocalId, Original<'_>)> {
    let body = subject.body;
    let count = subject.function.map_or(0, |function| subject.program[function].signature.parameters.len());
    let parameters = body.locals.iter().take(count).map(|(id, _)| (id, Original::Argument));
    let loops =
        body.stmts.values().filter_map(|it| if let StmtKind::ForEach(each) = &it.kind { Some(each) } else { None });
    // A loop's copies are declared before its body, in one block.
    let items = loops.flat_map(move |each| {
        let block = if let StmtKind::Block(block) = &body[each.body].kind { &block[..] } else { &[] };
        block.iter().filter_map(move |&statement| match body[statement].kind {
            StmtKind::Declare(copy, _) => Some((copy, Original::Item(each))),
            _ => None,
        })
    });
    parameters.chain(items).filter(move |&(copy, _)| !body[copy].is_reference)
}

/// Where things are among a body's expressions. Each list is in order.
struct Order {
    mentions: ArenaMap<LocalId, Vec<ExprId>>,
    /// The statements that do nothing but write.
    plain_writes: Vec<ExprId>,
    /// The start and the end of each loop.
    loops: Vec<(ExprId, ExprId)>,
}

impl Order {
    fn of(Subject { body, program, .. }: Subject) -> Self {
        let mut order = Self { mentions: ArenaMap::default(), plain_writes: Vec::new(), loops: Vec::new() };
        for (id, expr) in body.exprs.iter() {
            if let ExprKind::Local(local) = expr.kind {
                order.mentions.entry(local).or_default().push(id);
            }
        }
        for statement in body.stmts.values() {
            match &statement.kind {
                &StmtKind::Evaluate(expr) => match body[expr].kind {
                    // Any other function may also read what it is given.
                    ExprKind::Call(callee, _) if program[callee].origin != Origin::Library => {}
                    ExprKind::CallParameter(..) => {}
                    _ => order.plain_writes.push(expr),
                },
                StmtKind::Loop(repeated) => order.loops.push((repeated.exprs.start(), repeated.exprs.end())),
                StmtKind::ForEach(each) => order.loops.push((each.exprs.start(), each.exprs.end())),
                _ => {}
            }
        }
        order.plain_writes.sort_unstable();
        order.loops.sort_unstable();
        order
    }

    /// The first write that comes after the last read, and is in no loop with it.
    fn first_lost(&self, writes: &[Write], copy: LocalId, original: Original) -> Option<Write> {
        let is_plain = |write: &&Write| self.plain_writes.binary_search(&write.by).is_ok();
        let plain: Vec<_> = writes.iter().filter(is_plain).collect();
        // A mention inside a write to the same variable only feeds that write.
        let is_read = |&&mention: &&ExprId| {
            let next = plain.get(plain.partition_point(|write| write.by < mention));
            next.is_none_or(|write| mention < write.start)
        };
        let Some(&last_read) = self.mentions.get(copy)?.iter().rfind(is_read) else {
            return plain.first().map(|&&it| it);
        };
        let start = match original {
            Original::Argument => self.loops.first().map_or(last_read, |&(start, _)| start),
            // The loop itself makes a new copy each time.
            Original::Item(each) => after(range_of(&each.exprs).start),
        };
        let around = within(&self.loops, start..after(last_read), |&(start, _)| start);
        let end = around.iter().map(|&(_, end)| end).fold(last_read, ExprId::max);
        plain.into_iter().copied().find(|write| write.by >= end)
    }
}

fn after(expr: ExprId) -> ExprId {
    ExprId::from_raw((expr.into_raw().into_u32() + 1).into())
}

fn warning(subject: Subject, write: Write, original: Original) -> Diagnostic {
    let (name, declared) = (subject.name(write.variable), subject.declaration(write.variable));
    let (what, can_refer) = match original {
        Original::Argument => ("the argument", true),
        Original::Item(each) => {
            let (element, copy) = (&subject.body[each.element], &subject.body[write.start]);
            (
                "each item",
                element.span == declared && element.ty == copy.ty && subject.body[each.collection].ty != Type::String,
            )
        }
    };
    let warning =
        Diagnostic::new(Code::LostWrite, subject.body[write.by].span, format!("this change to `{name}` is lost"))
            .label("nothing reads it afterwards")
            .also(declared, format!("this is a copy of {what}"));
    if !can_refer {
        return warning;
    }
    let file = subject.sources.file_of(declared);
    let has_space = file.slice(file.span().before().to(declared.before())).ends_with(' ');
    let span = Span::new(declared.start - u32::from(has_space), declared.start);
    warning.suggest("to change the original, make it a reference", span, "& ")
}
