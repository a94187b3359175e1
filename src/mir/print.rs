//! MIR as text, for people to read. The top of this folder has an example.

use rustc_hash::{FxHashMap, FxHashSet};

use super::*;
use crate::source::Sources;
use crate::typed::{self, Constant, Number, UnaryOp};

/// A line of text, and the code that it shows.
pub struct Line {
    pub text: String,
    pub part: Part,
    pub site: Option<Site>,
}

#[derive(Clone, Copy)]
pub enum Part {
    Header,
    Label,
    Check,
    Other,
}

pub fn function(function: &Function, source: &typed::Program, sources: &Sources) -> String {
    lines(function, source, sources).into_iter().map(|line| line.text + "\n").collect()
}

pub fn lines(function: &Function, source: &typed::Program, sources: &Sources) -> Vec<Line> {
    let line = |part, text, site| Line { text, part, site };
    let name = function.instance.name(source);
    let result = function.signature.value().map_or("void", type_name);
    let Some(body) = &function.body else {
        let parameters = list(function.signature.arguments().map(|parameter| type_name(parameter.scalar()).into()));
        return vec![line(Part::Header, format!("extern {result} {name}({parameters})"), None)];
    };
    let (printer, slots) = Printer::new(body, source, sources);
    let instruction = |value: Value| {
        let part = if body[value].op.purity() == Purity::MayFault { Part::Check } else { Part::Other };
        line(part, printer.instruction(value), Some(body[value].site))
    };
    let header = format!("{result} {name}({}) {{", printer.declarations(&body.parameters));
    let mut lines = vec![line(Part::Header, header, None)];
    lines.extend(slots.into_iter().map(instruction));
    for &block in &body.order {
        let Block { phis, code, exit, exit_site, .. } = &body[block];
        // Phis have no site, so they go with the code that follows them.
        let first_site = code.first().map_or(*exit_site, |&first| body[first].site);
        lines.push(line(Part::Label, printer.label(block), (!phis.is_empty()).then_some(first_site)));
        lines.extend(code.iter().copied().map(instruction));
        lines.push(line(Part::Other, format!("    {}", printer.exit(exit)), Some(*exit_site)));
    }
    lines.push(line(Part::Other, "}".into(), None));
    lines
}

struct Printer<'a> {
    body: &'a Body,
    source: &'a typed::Program,
    sources: &'a Sources,
    values: FxHashMap<Value, String>,
    blocks: FxHashMap<BlockId, String>,
}

/// Makes names differ: `i`, `i.1`, `i.2`. What has no name gets a number.
#[derive(Default)]
struct Namer<'a>(FxHashMap<&'a str, usize>);

impl<'a> Namer<'a> {
    fn unique(&mut self, name: &'a str) -> String {
        let earlier = *self.0.entry(name).and_modify(|count| *count += 1).or_default();
        match (name, earlier) {
            ("", _) => earlier.to_string(),
            (_, 0) => name.into(),
            _ => format!("{name}.{earlier}"),
        }
    }
}

impl<'a> Printer<'a> {
    /// Also gives the slots that are used.
    fn new(body: &'a Body, source: &'a typed::Program, sources: &'a Sources) -> (Self, Vec<Value>) {
        let (mut slots, mut seen) = (Vec::new(), FxHashSet::default());
        body.for_each_use(|value| {
            if matches!(body[value].op, Op::Slot(..)) && seen.insert(value) {
                slots.push(value);
            }
        });
        let placed = body.order.iter().flat_map(|&block| body[block].phis.iter().chain(&body[block].code));
        let values = body.parameters.iter().chain(&slots).chain(placed).filter(|&&value| body[value].ty.is_some());
        let (mut value_names, mut block_names) = (Namer::default(), Namer::default());
        let values = values.map(|&it| (it, value_names.unique(body.names.get(&it).map_or("", |name| name)))).collect();
        let blocks = body.order.iter().map(|&block| (block, block_names.unique(body[block].name))).collect();
        (Self { body, source, sources, values, blocks }, slots)
    }

    fn value(&self, value: Value) -> String {
        match (&self.body[value].op, self.body.as_constant(value)) {
            (_, Some(Constant::Floating(number))) => format!("{number:?}"),
            (_, Some(truth)) if self.body.type_of(value) == Scalar::BOOL => truth.is_true().to_string(),
            (_, Some(integer)) => integer.integer(self.body.number_of(value)).to_string(),
            (Op::Constant(_), None) => "null".into(),
            (Op::Symbol(symbol), _) => match symbol {
                Symbol::Global(global) => format!("@{}", self.source[*global].name),
                Symbol::Function(function) => format!("@{}", function.name(self.source)),
                Symbol::String(text) => format!("string \"{}\"", text.escape_ascii()),
                Symbol::StandardOutput => "@stdout".into(),
                Symbol::KeptResult => "<kept result>".into(),
                Symbol::Text(text) => format!("\"{}\"", text.escape_ascii()),
                Symbol::Image(data) => format!("<{} constant bytes>", data.size),
                Symbol::StandardError => "@stderr".into(),
                Symbol::Thread => "<thread>".into(),
                Symbol::Scratch => "<scratch>".into(),
                Symbol::HasAvx2 => "<has avx2>".into(),
            },
            _ => format!("%{}", self.values[&value]),
        }
    }

    fn values(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| self.value(value)))
    }

    fn declarations(&self, values: &[Value]) -> String {
        list(values.iter().map(|&value| format!("{} {}", type_name(self.body.type_of(value)), self.value(value))))
    }

    fn label(&self, block: BlockId) -> String {
        let Block { phis, heat, .. } = &self.body[block];
        let phis = if phis.is_empty() { String::new() } else { format!("({})", self.declarations(phis)) };
        let heat = match heat {
            Heat::Unknown => "",
            Heat::Hot | Heat::HotWithAvx2 => "    fast path",
            Heat::HotWithoutVectors => "    fast path, without vectors",
            Heat::HotAndUnrolled => "    fast path, to be unrolled",
            Heat::Remainder => "    what is left",
            Heat::Cold => "    slow path",
        };
        format!("{}{phis}:{heat}", self.blocks[&block])
    }

    fn instruction(&self, value: Value) -> String {
        let Instruction { op, ty, site } = &self.body[value];
        let result = ty.map(|ty| format!("{} = {} ", self.value(value), type_name(ty))).unwrap_or_default();
        let mut line = format!("    {result}{}", self.operation(op));
        let has_position = op.purity() == Purity::MayFault || matches!(op, Op::Call(_) | Op::Site);
        if has_position && !matches!(self.body[site.scope], Scope::Hidden) && site.span != Default::default() {
            let position = self.sources.file_of(site.span).position(site.span.start);
            line += &format!("    at {}:{}", position.line, position.column);
        }
        line
    }

    fn operation(&self, op: &Op) -> String {
        let show = |value| self.value(value);
        let repeated = |ty, count: String| {
            let name = self.source.types.name(ty);
            if count == "1" { name } else { format!("{name}[{count}]") }
        };
        match *op {
            Op::Constant(_) | Op::Parameter(_) | Op::Symbol(_) | Op::Phi => unreachable!("these get no line"),
            Op::Slot(ty, count) => format!("slot {}", repeated(ty, count.to_string())),
            Op::Unary(op, value) => format!("{}{}", unary_text(op), show(value)),
            Op::Arithmetic(op, overflow, left, right) => {
                let overflow = match overflow {
                    Overflow::Checked => "checked ",
                    Overflow::Wraps => "",
                    Overflow::Impossible => "exact ",
                };
                format!("{overflow}{} {} {}", show(left), op.text(), show(right))
            }
            Op::Overflows(op, left, right) => format!("overflows {} {} {}", show(left), op.text(), show(right)),
            Op::Compare(op, left, right) => format!("{} {} {}", show(left), op.text(), show(right)),
            Op::InBounds(end, value, limit) => {
                format!("0 <= {} {} {}", show(value), end.comparison().text(), show(limit))
            }
            Op::Select(test, then, otherwise) => format!("{} ? {} : {}", show(test), show(then), show(otherwise)),
            Op::Convert(value) => format!("convert {}", show(value)),
            Op::Math(math, ref arguments) => {
                format!("{}({})", format!("{math:?}").to_lowercase(), self.values(arguments))
            }
            Op::Offset(address, bytes) => format!("{} + {bytes} bytes", show(address)),
            Op::Element(Element { array, index, length, element, count }) => {
                let length = length.map_or(":".into(), |length| format!(" of {}", show(length)));
                format!("element {} {}[{}{length}]", repeated(element, show(count)), show(array), show(index))
            }
            Op::Load(address, access) => format!("load {}{}", show(address), self.access(access)),
            Op::Store { address, value, access } => {
                format!("store {} to {}{}", show(value), show(address), self.access(access))
            }
            Op::Copy { to, from, size, .. } => format!("copy {} bytes from {} to {}", show(size), show(from), show(to)),
            Op::Zero { to, size, .. } => format!("zero {} bytes at {}", show(size), show(to)),
            Op::Call(ref call) => {
                format!("call {}({})", call.callee.name(self.source), self.values(&call.arguments))
            }
            Op::Check(ref check) => {
                format!("check {} else {}({})", show(check.holds), check.failure.name(), self.values(&check.details))
            }
            Op::Site => "site".into(),
            Op::Frame => "frame".into(),
            Op::Describe(ref it) => format!("describe {} as `{}`", show(it.address), self.sources.slice(it.name)),
        }
    }

    fn access(&self, access: Access) -> String {
        match access {
            Access::Untyped => String::new(),
            Access::Field(id, index) => format!(" as field {}", self.source.types[id].fields[index as usize].name),
            _ => format!(" as {access:?}").to_lowercase(),
        }
    }

    fn edge(&self, Edge { to, arguments }: &Edge) -> String {
        let name = &self.blocks[to];
        if arguments.is_empty() { name.clone() } else { format!("{name}({})", self.values(arguments)) }
    }

    fn exit(&self, exit: &Exit) -> String {
        match exit {
            Exit::Jump(edge) => format!("jump {}", self.edge(edge)),
            Exit::Branch(test, [then, otherwise]) => {
                format!("branch {}, {}, {}", self.value(*test), self.edge(then), self.edge(otherwise))
            }
            Exit::Switch(value, labels, edges) => {
                let labels = labels.iter().map(i64::to_string).chain(["default".into()]);
                let cases = labels.zip(edges).map(|(label, edge)| format!("{label}: {}", self.edge(edge)));
                format!("switch {}, {}", self.value(*value), list(cases))
            }
            Exit::Return(Some(value)) => format!("return {}", self.value(*value)),
            Exit::Return(None) => "return".into(),
            Exit::Unreachable => "unreachable".into(),
        }
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn type_name(ty: Scalar) -> &'static str {
    match ty {
        Scalar::Number(number) => Number::name(number),
        Scalar::Address => "address",
    }
}

fn unary_text(op: UnaryOp) -> &'static str {
    match op {
        UnaryOp::Negate => "-",
        UnaryOp::Not => "!",
        UnaryOp::Complement => "~",
        UnaryOp::Abs => "abs ",
        UnaryOp::IsOrderedNonZero => "truth of ",
    }
}
