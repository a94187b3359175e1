//! How the parameters and results of the source become those of MIR.
//!
//! | Written | Between Toy's functions | As C sees it |
//! |---|---|---|
//! | `T& x` | an address | the same |
//! | `T a[n][]` | an address, and each length that is not fixed | an address, and from C each open length |
//! | `string s`, never changed | an address and a length | an address |
//! | any other value that owns memory | its address, and whether the callee may take it | the value |
//! | `int f(int)` | the addresses of its code and of what it captures | the address of its code |
//!
//! What a nested function captures comes after its parameters. The library takes the site of the program's call last.

use super::Context;
use super::function::parameter_local;
use crate::mir::{Convention, External, Glue, Indirect, Instance, Parameter, Scalar, Signature};
use crate::typed::{self, *};

/// Who is on the two sides of a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Boundary {
    ToyToToy,
    CToToy,
    ToyToC,
}

/// How one argument is passed.
#[derive(Clone, PartialEq, Eq)]
pub enum Passing {
    Number(Number),
    Reference,
    Array(Box<[Dimension]>),
    /// A string that the callee only reads.
    Text,
    /// The callee may change the bytes.
    Struct,
    /// The caller drops whatever the callee leaves of it.
    Offered,
    Function(FunctionTypeId),
}

/// What a function takes and gives, as one side of a boundary sees it.
pub struct Shape {
    pub parameters: Vec<(Type, Passing)>,
    pub result: Type,
    pub boundary: Boundary,
}

impl Boundary {
    /// Whether an array's length in this dimension is an argument.
    pub fn passes(self, dimension: Dimension) -> bool {
        match (self, dimension) {
            (Self::ToyToC, _) | (_, Dimension::Fixed(_)) | (Self::CToToy, Dimension::Sized(_)) => false,
            (Self::ToyToToy, Dimension::Sized(_)) | (_, Dimension::Open) => true,
        }
    }

    /// How a value is returned, or given to `...`.
    pub fn by_value(self, ty: Type) -> Option<Parameter> {
        match ty {
            Type::Handle(_) => Some(Parameter::Scalar(Scalar::LONG)),
            Type::Void | Type::Error => None,
            Type::Number(number) | Type::Enum(_, number) => Some(Parameter::Scalar(Scalar::Number(number))),
            // Only the function that makes a global's first value returns an array.
            Type::String | Type::Array(_) if self == Self::ToyToToy => Some(Parameter::Memory(ty)),
            Type::String | Type::Array(_) | Type::Function(_) => Some(Parameter::ADDRESS),
            Type::Struct(_) | Type::List(_) => Some(Parameter::Memory(ty)),
        }
    }

    pub fn passing(self, types: &Types, ty: Type, is_reference: bool, changes: Changes) -> Passing {
        let is_toy = self == Self::ToyToToy;
        match ty {
            Type::Array(_) => {
                let dimension = |array: Array| array.length.map_or(Dimension::Open, Dimension::Fixed);
                Passing::Array(types.dimensions(ty).map(dimension).collect())
            }
            Type::Function(id) => Passing::Function(id),
            _ if is_reference => Passing::Reference,
            Type::Number(number) | Type::Enum(_, number) => Passing::Number(number),
            Type::Handle(_) => Passing::Number(Number::Long),
            Type::String if changes == Changes::Never || !is_toy => Passing::Text,
            Type::String | Type::Struct(_) | Type::List(_) if is_toy && types.owns_memory(ty) => Passing::Offered,
            Type::String | Type::Struct(_) | Type::List(_) => Passing::Struct,
            Type::Void | Type::Error => unreachable!("no parameter has this type"),
        }
    }
}

impl Shape {
    fn signature(&self, convention: Convention) -> Signature {
        let (is_toy, mut parameters) = (self.boundary == Boundary::ToyToToy, Vec::new());
        for (ty, passing) in &self.parameters {
            match passing {
                &Passing::Number(number) => parameters.push(Parameter::Scalar(Scalar::Number(number))),
                Passing::Array(dimensions) => {
                    parameters.push(Parameter::ADDRESS);
                    let passed = dimensions.iter().filter(|&&dimension| self.boundary.passes(dimension));
                    parameters.extend(passed.map(|_| Parameter::Length));
                }
                Passing::Text if is_toy => parameters.extend([Parameter::ADDRESS, Parameter::Length]),
                Passing::Function(_) if is_toy => parameters.extend([Parameter::ADDRESS; 2]),
                Passing::Reference | Passing::Text | Passing::Function(_) => parameters.push(Parameter::ADDRESS),
                Passing::Struct => parameters.push(Parameter::Memory(*ty)),
                Passing::Offered => parameters.extend([Parameter::ADDRESS, Parameter::Scalar(Scalar::BOOL)]),
            }
        }
        let result = self.boundary.by_value(self.result);
        Signature { parameters, result, is_variadic: false, takes_site: false, convention }
    }
}

impl Context<'_> {
    pub fn signature(&self, instance: Instance) -> Signature {
        let (address, long) = (Scalar::Address, Scalar::LONG);
        let with_environment = |ty| {
            let mut signature = self.shape_of_type(ty, Boundary::ToyToToy).signature(Convention::Toy);
            signature.parameters.push(Parameter::ADDRESS);
            signature.with_site()
        };
        match instance {
            Instance::Source(id) | Instance::LargeFrame(id) | Instance::Specialized(id, _) => self.source_signature(id),
            Instance::Kernel(..) => unreachable!("a pass makes these"),
            Instance::Export(id) => self.shape(id, Boundary::CToToy).signature(Convention::C),
            Instance::HostEntry(_) => c_signature(&[address; 3], None),
            Instance::ErrorReport => c_signature(&[], Some(address)),
            Instance::Constructor | Instance::Destructor => c_signature(&[], None),
            Instance::Thunk(_, ty) | Instance::ThunkForC(ty) => with_environment(ty),
            Instance::Callback(_, ty) => self.shape_of_type(ty, Boundary::ToyToC).signature(Convention::C),
            Instance::Glue(glue, _) => glue_signature(glue),
            Instance::Indirect(indirect) => {
                let mut signature = match indirect {
                    Indirect::Thunk(ty) => with_environment(ty),
                    Indirect::C(ty) => self.shape_of_type(ty, Boundary::ToyToC).signature(Convention::C),
                    Indirect::Words => c_signature(&[long; 3], None),
                };
                signature.parameters.insert(0, Parameter::ADDRESS);
                signature
            }
            Instance::External(function) => external_signature(function),
        }
    }

    pub(super) fn boundary(&self, callee: FunctionId) -> Boundary {
        if self.program[callee].body.is_some() { Boundary::ToyToToy } else { Boundary::ToyToC }
    }

    pub(super) fn shape(&self, id: FunctionId, boundary: Boundary) -> Shape {
        let (types, typed::Function { signature, body, captures, .. }) = (&self.program.types, &self.program[id]);
        let mut parameters = Vec::with_capacity(signature.parameters.len());
        for (index, parameter) in signature.parameters.iter().enumerate() {
            let changes = body.as_ref().map_or(Changes::Never, |body| body[parameter_local(index)].changes);
            let passing = match parameter.ty {
                Type::Array(_) => Passing::Array(parameter.dimensions.clone()),
                ty => boundary.passing(types, ty, parameter.is_reference, changes),
            };
            parameters.push((parameter.ty, passing));
        }
        for ty in body.iter().flat_map(|body| captures.iter().map(|&local| body[local].ty)) {
            parameters.push((ty, boundary.passing(types, ty, true, Changes::Freely)));
        }
        Shape { parameters, result: signature.result, boundary }
    }

    pub(super) fn shape_of_type(&self, id: FunctionTypeId, boundary: Boundary) -> Shape {
        let (types, FunctionType { parameters, result }) = (&self.program.types, &self.program.types[id]);
        let passing = |it: &FunctionParameter| (it.ty, boundary.passing(types, it.ty, it.is_reference, Changes::Never));
        Shape { parameters: parameters.iter().map(passing).collect(), result: *result, boundary }
    }

    fn source_signature(&self, id: FunctionId) -> Signature {
        let function = &self.program[id];
        let signature = |convention| self.shape(id, self.boundary(id)).signature(convention);
        match (function.origin, &function.body) {
            (Origin::TopLevel, Some(body)) => {
                let uses_arguments = body.exprs.values().any(|expr| matches!(expr.kind, ExprKind::ProgramArguments));
                c_signature(if uses_arguments { &[Scalar::INT, Scalar::Address][..] } else { &[] }, Some(Scalar::INT))
            }
            (_, None) => Signature { is_variadic: function.signature.is_variadic, ..signature(Convention::C) },
            (Origin::Kaleidoscope, Some(_)) => signature(Convention::Tail),
            (Origin::Toy | Origin::Prelude, Some(_)) => signature(Convention::Toy),
            (Origin::Library, Some(_)) => signature(Convention::Toy).with_site(),
        }
    }
}

fn c_signature(parameters: &[Scalar], result: Option<Scalar>) -> Signature {
    let (parameters, result) =
        (parameters.iter().copied().map(Parameter::Scalar).collect(), result.map(Parameter::Scalar));
    Signature { parameters, result, is_variadic: false, takes_site: false, convention: Convention::C }
}

fn glue_signature(glue: Glue) -> Signature {
    let (address, hash) = (Scalar::Address, Scalar::Number(Number::UnsignedLong));
    let signature = |parameters, result| Signature { convention: Convention::Toy, ..c_signature(parameters, result) };
    match glue {
        Glue::Drop => signature(&[Scalar::Address; 2], None),
        Glue::DropElements => signature(&[Scalar::Address, Scalar::Address, Scalar::LONG], None),
        Glue::EndLoan | Glue::Retain | Glue::Thaw => signature(&[Scalar::Address], None),
        Glue::RequireUnused | Glue::Import | Glue::Freeze => signature(&[Scalar::Address], None).with_site(),
        Glue::Copy | Glue::Show | Glue::ShowExactly => signature(&[Scalar::Address; 2], None).with_site(),
        Glue::Equal | Glue::Compare => signature(&[Scalar::Address; 2], Some(Scalar::INT)).with_site(),
        Glue::Hash => {
            Signature { convention: Convention::Toy, ..c_signature(&[address, hash], Some(hash)) }.with_site()
        }
    }
}

fn external_signature(function: External) -> Signature {
    let (address, int, long) = (Scalar::Address, Scalar::INT, Scalar::LONG);
    let printing = |parameters| Signature { is_variadic: true, ..c_signature(parameters, Some(int)) };
    match function {
        External::Calloc => c_signature(&[long, long], Some(address)),
        External::Free => c_signature(&[address], None),
        External::Memmove => c_signature(&[address, address, long], Some(address)),
        External::Strlen => c_signature(&[address], Some(long)),
        External::Printf => printing(&[Scalar::Address]),
        External::Fprintf => printing(&[Scalar::Address, Scalar::Address]),
        External::Snprintf => printing(&[Scalar::Address, Scalar::LONG, Scalar::Address]),
        External::Setjmp => c_signature(&[long], Some(int)),
        External::HostThread => c_signature(&[], Some(address)),
        External::HostCall => c_signature(&[long, address], Some(int)),
    }
}
