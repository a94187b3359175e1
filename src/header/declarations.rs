//! Toy's declarations, in one of the header's two languages.

use rustc_hash::FxHashSet;

use super::names::{Dialect, Names};
use super::{Interface, Source};
use crate::llvm::Architecture;
use crate::source::Span;
use crate::syntax::vocabulary::is_in_name;
use crate::typed::*;

/// Marks what gcc and clang have beyond the standard: empty structs and arrays, and wide enums.
const EXTENSION: &str = "__extension__ ";
const INDENT: &str = "    ";

pub struct Declarations<'a> {
    source: &'a Source<'a>,
    interface: &'a Interface,
    dialect: Dialect,
    program: &'a Program,
    names: Names<'a>,
    /// The names of functions, variables and enumerators, which a `typedef` cannot also have.
    values: FxHashSet<&'a str>,
    structs_with_empty_parts: FxHashSet<StructId>,
}

/// A type or a constant, which C lets a file define only once.
pub struct Definition {
    pub text: String,
    /// The text without what may differ between two headers: the comments and the `typedef`.
    pub identity: String,
}

/// A field or an enumerator: where its name is, and its line in the header.
type Member = (Span, String);

impl<'a> Declarations<'a> {
    pub fn new(source: &'a Source, interface: &'a Interface, dialect: Dialect) -> Self {
        let program = source.program;
        let functions = interface.functions.iter().map(|&id| &*program[id].name);
        let globals = interface.globals.iter().map(|&id| &*program[id].name);
        let enumerators = program.types.enums.values().flat_map(|it| &it.enumerators).map(|it| &*it.name);
        let values = functions.chain(globals).chain(enumerators).chain(["main"]).collect();
        Self {
            source,
            interface,
            dialect,
            program,
            names: Names::new(source, dialect),
            values,
            structs_with_empty_parts: structs_with_empty_parts(
                &program.types,
                &super::structs::in_order(source, interface),
            ),
        }
    }

    pub fn enumeration(&self, id: EnumId) -> Definition {
        let Enum { name, enumerators, .. } = &self.program.types[id];
        let line = |it: &Enumerator| (it.span, format!("{} = {},", self.names.spell(&it.name), integer(it.value)));
        let tag = name.as_deref().map_or("enum".into(), |name| format!("enum {}", self.names.spell(name)));
        let is_wide = enumerators.iter().any(|it| !Number::Int.range().contains(&it.value));
        self.definition(&tag, name, enumerators.iter().map(line).collect(), is_wide)
    }

    pub fn structure(&self, id: StructId) -> Definition {
        let Struct { name, span, fields, .. } = &self.program.types[id];
        let line = |field: &Field| {
            (field.span, format!("{};", self.in_memory(field.ty, field.is_const, &self.names.spell(&field.name))))
        };
        let is_cpp = self.dialect == Dialect::Cpp;
        // An empty struct takes a byte in C++ unless it has an empty array, which would change how its holder is passed.
        let is_left_out =
            |field: &Field| is_cpp && !field.ty.is_array() && self.program.types.layout(field.ty) == Layout::EMPTY;
        let mut lines: Vec<_> = fields.iter().filter(|field| !is_left_out(field)).map(line).collect();
        if is_cpp && lines.is_empty() {
            lines.push((*span, "char empty[0];".into()));
        }
        let name = name.is_some().then(|| self.struct_name(id).into());
        self.definition(&self.element(Type::Struct(id)), &name, lines, self.structs_with_empty_parts.contains(&id))
    }

    /// As in Toy, a type can be named without its keyword unless a value has that name.
    fn definition(&self, tag: &str, name: &Option<Box<str>>, members: Vec<Member>, is_extension: bool) -> Definition {
        let (mut identity, mut lines) = (tag.to_owned(), String::new());
        for (name, line) in members {
            identity += &line;
            lines += &format!("{}{INDENT}{line}\n", self.source.comment(name, INDENT));
        }
        let text = match name.as_deref().filter(|name| !self.values.contains(name)) {
            Some(name) => format!("typedef {tag} {{\n{lines}}} {};", self.names.spell(name)),
            None => format!("{tag} {{\n{lines}}};"),
        };
        Definition { text: extended(is_extension, text), identity }
    }

    /// Declares the struct that a handle points to.
    pub fn opaque(&self, Opaque { name }: &Opaque) -> String {
        let spelled = self.names.spell(name);
        if self.values.contains(&**name) {
            format!("struct {spelled};")
        } else {
            format!("typedef struct {spelled} {spelled};")
        }
    }

    pub fn enumerator(&self, id: GlobalId, value: i128) -> Definition {
        let text = format!("enum {{ {} = {value} }};", self.names.spell(&self.program[id].name));
        Definition { identity: text.clone(), text }
    }

    pub fn variable(&self, id: GlobalId) -> String {
        let Global { name, ty, is_const, .. } = &self.program[id];
        let spelled = self.names.spell(name);
        let declaration = format!("extern {}{};", self.in_memory(*ty, *is_const, &spelled), self.symbol(name));
        extended(self.program.types.layout(*ty).size == 0, declaration)
    }

    pub fn function(&self, id: FunctionId) -> String {
        let Function { name, signature, .. } = &self.program[id];
        let parameters: Vec<_> =
            (0..signature.parameters.len()).flat_map(|index| self.parameter(index, signature)).collect();
        let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
        let declarator = format!("{}({parameters})", self.names.spell(name));
        format!("{}{};", self.by_value(signature.result, &declarator), self.symbol(name))
    }

    /// Ties a name that had to change to its symbol.
    fn symbol(&self, name: &str) -> String {
        if self.names.spell(name) == name { String::new() } else { format!(" __asm__(\"{name}\")") }
    }

    /// The parameter, and then a length for each of its open dimensions.
    fn parameter(&self, index: usize, signature: &Signature) -> Vec<String> {
        let parameter @ &Parameter { span, ty, is_const, .. } = &signature.parameters[index];
        let written = self.source.name(span).map_or_else(|| self.names.unused(format!("unnamed{index}")), String::from);
        let name = self.names.spell(&written);
        let declarator = match self.brackets(&parameter.dimensions, &signature.lengths) {
            Some(brackets) if ty.is_array() => format!("{name}{brackets}"),
            _ if ty.is_array() || parameter.is_reference => format!("*{name}"),
            _ => return vec![self.by_value(ty, &name)],
        };
        let pointer = declare(&self.pointee(ty), is_const, &declarator);
        [pointer].into_iter().chain(self.open_lengths(&written, &parameter.dimensions)).collect()
    }

    fn open_lengths(&self, array: &str, dimensions: &[Dimension]) -> Vec<String> {
        let length = |rank: usize| {
            let rank = if dimensions.len() == 1 { String::new() } else { rank.to_string() };
            format!("size_t {}", self.names.unused(format!("{array}_length{rank}")))
        };
        (0..dimensions.len()).filter(|&rank| dimensions[rank] == Dimension::Open).map(length).collect()
    }

    /// `None` if the language cannot say how long the rows are. The array is then its first element's address.
    fn brackets(&self, dimensions: &[Dimension], lengths: &Body) -> Option<String> {
        let bracket = |(rank, &dimension): (usize, &Dimension)| match dimension {
            Dimension::Fixed(length @ 1..) => Some(format!("[{length}]")),
            Dimension::Sized(length) if self.dialect == Dialect::C => {
                Some(format!("[{}]", self.length(lengths, length).unwrap_or("*".into())))
            }
            _ => (rank == 0).then(|| "[]".into()),
        };
        dimensions.iter().enumerate().map(bracket).collect()
    }

    /// A length that is simply an earlier parameter.
    fn length(&self, lengths: &Body, length: ExprId) -> Option<String> {
        match lengths[length].kind {
            ExprKind::Local(local) if lengths[local].ty.integer().is_some() => {
                Some(self.names.spell(self.source.name(lengths[local].span)?))
            }
            ExprKind::Convert(inner) if lengths[length].ty.integer()?.size() == 8 => self.length(lengths, inner),
            _ => None,
        }
    }

    fn by_value(&self, ty: Type, declarator: &str) -> String {
        match ty {
            Type::String => format!("const char *{declarator}"),
            Type::Function(id) => {
                let FunctionType { parameters, result } = &self.program.types[id];
                let parameters: Vec<_> =
                    parameters.iter().map(|&parameter| self.callback_parameter(parameter)).collect();
                let parameters = if parameters.is_empty() { "void".into() } else { parameters.join(", ") };
                self.by_value(*result, &format!("(*{declarator})({parameters})"))
            }
            _ => self.qualified(ty, false, declarator),
        }
    }

    /// Toy calls such a function as it calls any of C's, so an array comes with no length.
    fn callback_parameter(&self, FunctionParameter { ty, is_reference, is_const }: FunctionParameter) -> String {
        if is_reference || ty.is_array() {
            declare(&self.pointee(ty), is_const, "*")
        } else {
            self.by_value(ty, "").trim_end().into()
        }
    }

    /// What a reference or an array parameter points to. Plain `char` is the one that takes text, on any target.
    fn pointee(&self, ty: Type) -> String {
        if self.program.types.is_char_array(ty) { "char".into() } else { self.element(ty) }
    }

    fn in_memory(&self, ty: Type, is_const: bool, name: &str) -> String {
        let lengths = self.program.types.dimensions(ty).filter_map(|array| array.length);
        self.qualified(ty, is_const, &lengths.fold(name.to_owned(), |name, length| format!("{name}[{length}]")))
    }

    fn qualified(&self, ty: Type, is_const: bool, declarator: &str) -> String {
        declare(&self.element(ty), is_const, declarator)
    }

    /// The name of a type, without any dimensions.
    fn element(&self, ty: Type) -> String {
        let types = &self.program.types;
        match types.innermost(ty) {
            // C's `char` is unsigned there.
            Type::CHAR if self.interface.architecture == Architecture::AArch64 => "signed char".into(),
            Type::String => "toy_string".into(),
            Type::Enum(id, number) => types[id]
                .name
                .as_deref()
                .map_or(number.name().into(), |name| format!("enum {}", self.names.spell(name))),
            Type::Struct(id) => format!("struct {}", self.struct_name(id)),
            Type::Handle(Pointee::Struct(id)) => format!("struct {} *", self.names.spell(&types.opaques[id].name)),
            other => types.name(other),
        }
    }

    /// A struct with no name is called after its file and line, so that every header agrees on it.
    /// `Pair<int, bool>` is `Pair_int_bool`.
    fn struct_name(&self, id: StructId) -> String {
        let Struct { name, span, .. } = &self.program.types[id];
        let made_up = || {
            let file = self.source.files.file_of(*span);
            let (stem, at) = (file.path.file_stem().unwrap_or_default().to_string_lossy(), file.position(span.start));
            self.names.unused(format!("{}_struct_{}_{}", super::identifier(&stem), at.line, at.column))
        };
        match name.as_deref() {
            Some(instance) if instance.contains('<') => {
                let words = instance.replace('*', "handle");
                let words: Vec<_> = words.split(|letter| !is_in_name(letter)).filter(|it| !it.is_empty()).collect();
                self.names.unused(words.join("_"))
            }
            Some(name) => self.names.spell(name),
            None => made_up(),
        }
    }
}

/// The structs that have a part of no size, at any depth.
fn structs_with_empty_parts(types: &Types, in_order: &[StructId]) -> FxHashSet<StructId> {
    let mut found = FxHashSet::default();
    for &id in in_order {
        let fields = &types[id].fields;
        let has_empty_part = |ty| {
            types.layout(ty).size == 0 || matches!(types.innermost(ty), Type::Struct(inner) if found.contains(&inner))
        };
        if fields.is_empty() || fields.iter().any(|field| has_empty_part(field.ty)) {
            found.insert(id);
        }
    }
    found
}

/// A handle's `const` comes after its `*`.
fn declare(ty: &str, is_const: bool, declarator: &str) -> String {
    let constness = if is_const { "const " } else { "" };
    if ty.ends_with('*') { format!("{ty}{constness}{declarator}") } else { format!("{constness}{ty} {declarator}") }
}

fn extended(is_extension: bool, declaration: String) -> String {
    if is_extension { format!("{EXTENSION}{declaration}") } else { declaration }
}

/// C has no literal for the least `long`.
fn integer(value: i128) -> String {
    match i64::try_from(value) {
        Ok(i64::MIN) => format!("{} - 1", i64::MIN + 1),
        Ok(value) => value.to_string(),
        Err(_) => format!("{value}u"),
    }
}
