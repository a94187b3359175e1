//! Types, and their layout in memory, which is C's on both targets.

use la_arena::{Arena, Idx};
use rustc_hash::FxHashMap;

use super::{FunctionId, Number};
use crate::source::Span;

pub type StructId = Idx<Struct>;
pub type EnumId = Idx<Enum>;
pub type ArrayId = Idx<Array>;
pub type OpaqueId = Idx<Opaque>;
pub type ListId = Idx<List>;
pub type FunctionTypeId = Idx<FunctionType>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    /// The type of something whose error is already reported. It suits every use.
    Error,
    Void,
    Number(Number),
    /// An enum, with the integer type that holds it.
    Enum(EnumId, Number),
    String,
    /// A map is one too: an instance of the library's `map<K, V>`.
    Struct(StructId),
    Array(ArrayId),
    List(ListId),
    /// Only a parameter has this type.
    Function(FunctionTypeId),
    /// A pointer through which nothing can be read. Its only constant is `NULL`, which is the integer 0.
    Handle(Pointee),
}

/// What a handle points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Pointee {
    Void,
    File,
    Struct(OpaqueId),
}

/// A struct that is declared and never defined. As between C's files, its name is its identity.
#[derive(Debug)]
pub struct Opaque {
    pub name: Box<str>,
}

impl Type {
    pub const BOOL: Self = Self::Number(Number::Bool);
    pub const CHAR: Self = Self::Number(Number::Char);
    pub const INT: Self = Self::Number(Number::Int);
    pub const LONG: Self = Self::Number(Number::Long);
    pub const SIZE: Self = Self::Number(Number::UnsignedLong);
    pub const DOUBLE: Self = Self::Number(Number::Double);
    /// `void *`, which is the type of `NULL`.
    pub const ANY_HANDLE: Self = Self::Handle(Pointee::Void);
    pub const FILE: Self = Self::Handle(Pointee::File);

    pub fn is_handle(self) -> bool {
        matches!(self, Self::Handle(_))
    }

    /// The number that holds a value of this type. A handle is no number to a program, but is held in one.
    pub fn scalar(self) -> Option<Number> {
        if self.is_handle() { Some(Number::Long) } else { self.number() }
    }

    pub fn number(self) -> Option<Number> {
        match self {
            Self::Number(number) | Self::Enum(_, number) => Some(number),
            _ => None,
        }
    }

    pub fn integer(self) -> Option<Number> {
        self.number().filter(|number| number.is_integer())
    }

    pub fn is_array(self) -> bool {
        matches!(self, Self::Array(_))
    }

    /// Whether values of the type live in memory, and never in a register.
    pub fn is_aggregate(self) -> bool {
        matches!(self, Self::Struct(_) | Self::Array(_) | Self::List(_))
    }
}

/// One dimension. The element of `int[2][3]` is `int[3]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub element: Type,
    /// `None` when the length is known only at run time, and travels with the value.
    pub length: Option<u64>,
}

#[derive(Clone, Copy, Debug)]
pub struct List {
    pub element: Type,
}

/// A map's types, and the instances of the library's functions that generated code calls for it.
#[derive(Clone, Copy, Debug)]
pub struct Map {
    pub key: Type,
    pub value: Type,
    pub find: FunctionId,
    pub make: FunctionId,
    pub equal: FunctionId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FunctionType {
    pub parameters: Box<[FunctionParameter]>,
    pub result: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionParameter {
    pub ty: Type,
    pub is_reference: bool,
    /// Never set for a copy, whose `const` concerns only the callee.
    pub is_const: bool,
}

impl FunctionParameter {
    /// Whether the callee can change the caller's variable.
    pub fn is_writable(self) -> bool {
        (self.is_reference || self.ty.is_array()) && !self.is_const
    }
}

/// What keeps a value from crossing to C.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A `FILE *` that is in memory, where it is not yet C's own pointer.
    File,
    WritableString,
    /// A list or a map.
    Container,
}

/// The most that a type holds, at any depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holds {
    Numbers,
    Strings,
    /// Lists or maps.
    Containers,
}

#[derive(Debug)]
pub struct Struct {
    pub name: Option<Box<str>>,
    /// The name, or the whole definition if it has none.
    pub span: Span,
    pub fields: Vec<Field>,
    pub layout: Layout,
    pub holds: Holds,
    pub holds_file: bool,
    /// The types of the keys and the values, if it is a map.
    pub key_and_value: Option<(Type, Type)>,
}

#[derive(Debug)]
pub struct Field {
    pub name: Box<str>,
    pub span: Span,
    pub ty: Type,
    pub is_const: bool,
    pub offset: u64,
}

#[derive(Debug)]
pub struct Enum {
    pub name: Option<Box<str>>,
    /// The name, or the whole definition if it has none.
    pub span: Span,
    pub enumerators: Vec<Enumerator>,
}

#[derive(Debug)]
pub struct Enumerator {
    pub name: Box<str>,
    pub span: Span,
    pub value: i128,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
}

impl Layout {
    pub const EMPTY: Self = Self { size: 0, align: 1 };

    /// Adds a field at the end, and gives its offset.
    pub fn append(&mut self, field: Layout) -> u64 {
        let offset = self.size.next_multiple_of(field.align);
        *self = Self { size: offset + field.size, align: self.align.max(field.align) };
        offset
    }

    /// With the padding that lets values follow each other in an array.
    pub fn padded(self) -> Self {
        Self { size: self.size.next_multiple_of(self.align), ..self }
    }
}

#[derive(Default)]
pub struct Types {
    pub structs: Arena<Struct>,
    pub enums: Arena<Enum>,
    pub opaques: Arena<Opaque>,
    opaque_ids: FxHashMap<Box<str>, OpaqueId>,
    arrays: Arena<Array>,
    array_ids: FxHashMap<Array, ArrayId>,
    lists: Arena<List>,
    list_ids: FxHashMap<Type, ListId>,
    functions: Arena<FunctionType>,
    function_ids: FxHashMap<FunctionType, FunctionTypeId>,
    /// Filled once the types of a map's keys and values are complete.
    pub maps: FxHashMap<StructId, Map>,
}

impl Types {
    pub fn array(&mut self, element: Type, length: Option<u64>) -> Type {
        let array = Array { element, length };
        Type::Array(*self.array_ids.entry(array).or_insert_with(|| self.arrays.alloc(array)))
    }

    pub fn opaque(&mut self, name: &str) -> Pointee {
        let id = self.opaque_ids.entry(name.into()).or_insert_with(|| self.opaques.alloc(Opaque { name: name.into() }));
        Pointee::Struct(*id)
    }

    pub fn pointee_name(&self, pointee: Pointee) -> &str {
        match pointee {
            Pointee::Void => "void",
            Pointee::File => "FILE",
            Pointee::Struct(id) => &self.opaques[id].name,
        }
    }

    pub fn as_array(&self, ty: Type) -> Option<Array> {
        if let Type::Array(id) = ty { Some(self.arrays[id]) } else { None }
    }

    pub fn list(&mut self, element: Type) -> Type {
        Type::List(*self.list_ids.entry(element).or_insert_with(|| self.lists.alloc(List { element })))
    }

    pub fn function(&mut self, function: FunctionType) -> Type {
        Type::Function(*self.function_ids.entry(function).or_insert_with_key(|it| self.functions.alloc(it.clone())))
    }

    pub fn as_map(&self, ty: Type) -> Option<&Map> {
        if let Type::Struct(id) = ty { self.maps.get(&id) } else { None }
    }

    pub fn key_and_value(&self, ty: Type) -> Option<(Type, Type)> {
        if let Type::Struct(id) = ty { self[id].key_and_value } else { None }
    }

    /// Whether it is a list or a map.
    pub fn is_container(&self, ty: Type) -> bool {
        matches!(ty, Type::List(_)) || self.key_and_value(ty).is_some()
    }

    /// What indexing an array, a list or a string gives.
    pub fn element(&self, ty: Type) -> Option<Type> {
        match ty {
            Type::Array(id) => Some(self[id].element),
            Type::List(id) => Some(self[id].element),
            Type::String => Some(Type::CHAR),
            _ => None,
        }
    }

    /// Whether it is a `FILE *`, or has one in an element or a field. A list's elements do not count.
    pub fn holds_file(&self, ty: Type) -> bool {
        match self.innermost(ty) {
            Type::Struct(id) => self[id].holds_file,
            ty => ty == Type::FILE,
        }
    }

    pub fn holds(&self, ty: Type) -> Holds {
        match ty {
            Type::Error | Type::Void | Type::Number(_) | Type::Enum(..) | Type::Function(_) | Type::Handle(_) => {
                Holds::Numbers
            }
            Type::String => Holds::Strings,
            Type::List(_) => Holds::Containers,
            Type::Struct(id) => self[id].holds,
            Type::Array(id) => self.holds(self[id].element),
        }
    }

    /// Whether it holds a string, a list or a map.
    pub fn owns_memory(&self, ty: Type) -> bool {
        self.holds(ty) >= Holds::Strings
    }

    pub fn holds_container(&self, ty: Type) -> bool {
        self.holds(ty) == Holds::Containers
    }

    /// Why C can neither give nor take such an argument, if it cannot.
    pub fn obstacle(&self, parameter: FunctionParameter) -> Option<Obstacle> {
        if let Type::Function(id) = parameter.ty {
            let FunctionType { parameters, result } = &self[id];
            return parameters.iter().find_map(|&inner| self.obstacle(inner)).or(self.result_obstacle(*result));
        }
        if self.holds_file(parameter.ty) && (parameter.ty != Type::FILE || parameter.is_reference) {
            return Some(Obstacle::File);
        }
        match self.holds(parameter.ty) {
            Holds::Numbers => None,
            Holds::Strings => parameter.is_writable().then_some(Obstacle::WritableString),
            Holds::Containers => Some(Obstacle::Container),
        }
    }

    pub fn crosses_to_c(&self, parameter: FunctionParameter) -> bool {
        self.obstacle(parameter).is_none()
    }

    /// A result crosses to C if a copy of it could be an argument.
    pub fn result_obstacle(&self, ty: Type) -> Option<Obstacle> {
        self.obstacle(FunctionParameter { ty, is_reference: false, is_const: false })
    }

    /// From the outermost in. Any type but an array has none.
    pub fn dimensions(&self, ty: Type) -> impl Iterator<Item = Array> {
        std::iter::successors(self.as_array(ty), |array| self.as_array(array.element))
    }

    /// What an array of any rank is made of. Any other type is its own.
    pub fn innermost(&self, ty: Type) -> Type {
        self.dimensions(ty).last().map_or(ty, |array| array.element)
    }

    pub fn is_char_array(&self, ty: Type) -> bool {
        self.as_array(ty).is_some_and(|array| array.element == Type::CHAR)
    }

    /// `None` for an array with a length that is known only at run time.
    pub fn fixed_layout(&self, ty: Type) -> Option<Layout> {
        Some(match ty {
            Type::Error | Type::Void => Layout::EMPTY,
            Type::Number(number) | Type::Enum(_, number) => Layout { size: number.size(), align: number.size() },
            Type::String | Type::Function(_) => Layout { size: 16, align: 8 },
            Type::Handle(_) => Layout { size: 8, align: 8 },
            Type::List(_) => Layout { size: 32, align: 8 },
            Type::Struct(id) => self[id].layout,
            Type::Array(id) => {
                let (element, length) = (self.fixed_layout(self[id].element)?, self[id].length?);
                Layout { size: element.size.saturating_mul(length), align: element.align }
            }
        })
    }

    pub fn layout(&self, ty: Type) -> Layout {
        self.fixed_layout(ty).expect("the type has a fixed size")
    }

    /// The type as a program would write it.
    pub fn name(&self, ty: Type) -> String {
        let unnamed =
            |name: &Option<Box<str>>, kind: &str| name.as_deref().map_or(format!("{kind} {{..}}"), String::from);
        match ty {
            Type::Error => "?".into(),
            Type::Void => "void".into(),
            Type::Number(number) => number.name().into(),
            Type::Enum(id, _) => unnamed(&self[id].name, "enum"),
            Type::String => "string".into(),
            Type::Handle(pointee) => format!("{} *", self.pointee_name(pointee)),
            Type::Struct(id) => unnamed(&self[id].name, "struct"),
            Type::List(id) => format!("list<{}>", self.name(self[id].element)),
            Type::Function(id) => {
                let parameters: Vec<_> = self[id].parameters.iter().map(|&it| self.parameter_name(it)).collect();
                format!("{}({})", self.name(self[id].result), parameters.join(", "))
            }
            Type::Array(_) => {
                self.dimensions(ty).fold(self.name(self.innermost(ty)), |name, array| match array.length {
                    Some(length) => format!("{name}[{length}]"),
                    None => format!("{name}[]"),
                })
            }
        }
    }

    fn parameter_name(&self, FunctionParameter { ty, is_reference, is_const }: FunctionParameter) -> String {
        format!("{}{}{}", if is_const { "const " } else { "" }, self.name(ty), if is_reference { "&" } else { "" })
    }
}

crate::arena::index_by_id!(Types { structs: Struct, enums: Enum, arrays: Array, lists: List, functions: FunctionType });
