//! MIR as text.

pub fn function(function: &super::Function, _: &crate::typed::Program, _: &crate::source::Sources) -> String {
    format!("{function:?}")
}
