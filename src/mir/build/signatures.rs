//! How the parameters and results of the source become those of MIR.
//!
//! | Written | In MIR | As C sees it |
//! |---|---|---|
//! | `T& x` | an address | the same |
//! | `string s` | an address and a length | an address |
//! | `T a[n][]` | an address, and each length that is not fixed | an address, and from C each open length |

use super::Context;
use crate::mir::{Convention, External, Instance, Parameter, Scalar, Signature};
use crate::typed::{self, Dimension, ExprKind, FunctionId, Origin, Type};

/// Who is on the two sides of a call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Boundary {
    ToyToToy,
    CToToy,
    ToyToC,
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
            Type::List(_) | Type::Function(_) => todo!(),
            Type::Handle(_) => Some(Parameter::Scalar(Scalar::LONG)),
            Type::Void | Type::Error => None,
            Type::Number(number) | Type::Enum(_, number) => Some(Parameter::Scalar(Scalar::Number(number))),
            Type::String if self == Self::ToyToToy => Some(Parameter::Memory(ty)),
            Type::String | Type::Array(_) => Some(Parameter::ADDRESS),
            Type::Struct(_) => Some(Parameter::Memory(ty)),
        }
    }

    fn signature(self, written: &typed::Signature, convention: Convention) -> Signature {
        let mut parameters = Vec::new();
        for parameter in &written.parameters {
            if parameter.is_reference || parameter.ty.is_array() {
                parameters.push(Parameter::ADDRESS);
                let passed = parameter.dimensions.iter().filter(|&&dimension| self.passes(dimension));
                parameters.extend(passed.map(|_| Parameter::Length));
            } else if parameter.ty == Type::String && self == Self::ToyToToy {
                parameters.extend([Parameter::ADDRESS, Parameter::Length]);
            } else {
                parameters.extend(self.by_value(parameter.ty));
            }
        }
        Signature { parameters, result: self.by_value(written.result), is_variadic: written.is_variadic, convention }
    }
}

impl Context<'_> {
    pub fn signature(&self, instance: Instance) -> Signature {
        match instance {
            Instance::Source(id) | Instance::LargeFrame(id) => self.source_signature(id),
            Instance::Export(id) => Boundary::CToToy.signature(&self.program[id].signature, Convention::C),
            Instance::HostEntry(_) => c_signature(&[Scalar::Address], None),
            Instance::ErrorReport => c_signature(&[], Some(Scalar::Address)),
            Instance::Constructor => c_signature(&[], None),
            Instance::External(function) => external_signature(function),
        }
    }

    pub(super) fn boundary(&self, callee: FunctionId) -> Boundary {
        if self.program[callee].body.is_some() { Boundary::ToyToToy } else { Boundary::ToyToC }
    }

    fn source_signature(&self, id: FunctionId) -> Signature {
        let function = &self.program[id];
        let convention = match (function.origin, &function.body) {
            (Origin::TopLevel, Some(body)) => {
                let uses_arguments = body.exprs.values().any(|expr| matches!(expr.kind, ExprKind::ProgramArguments));
                let parameters = if uses_arguments { &[Scalar::INT, Scalar::Address][..] } else { &[] };
                return c_signature(parameters, Some(Scalar::INT));
            }
            (_, None) => Convention::C,
            (Origin::Kaleidoscope, Some(_)) => Convention::Tail,
            (Origin::Toy | Origin::Prelude | Origin::Library, Some(_)) => Convention::Toy,
        };
        self.boundary(id).signature(&function.signature, convention)
    }
}

fn c_signature(parameters: &[Scalar], result: Option<Scalar>) -> Signature {
    let parameters = parameters.iter().copied().map(Parameter::Scalar).collect();
    Signature { parameters, result: result.map(Parameter::Scalar), is_variadic: false, convention: Convention::C }
}

fn external_signature(function: External) -> Signature {
    let (address, int, long) = (Scalar::Address, Scalar::INT, Scalar::LONG);
    let printing = |parameters| Signature { is_variadic: true, ..c_signature(parameters, Some(int)) };
    match function {
        External::Calloc => c_signature(&[long, long], Some(address)),
        External::Free | External::Remque => c_signature(&[address], None),
        External::Strlen => c_signature(&[address], Some(long)),
        External::Printf => printing(&[Scalar::Address]),
        External::Fprintf => printing(&[Scalar::Address, Scalar::Address]),
        External::Snprintf => printing(&[Scalar::Address, Scalar::LONG, Scalar::Address]),
        External::Setjmp => c_signature(&[long], Some(int)),
        External::HostThread => c_signature(&[], Some(address)),
        External::HostCall => c_signature(&[long, address], Some(int)),
    }
}
