//! Turning a linker's "undefined reference" into an error at the declaration.

use crate::diagnostic::{Code, Diagnostic, MAX_ERRORS};
use crate::plan::Plan;

/// How GNU's linkers say it, and how lld and mold do.
const COMPLAINTS: [&str; 2] = ["undefined reference to ", "undefined symbol: "];

pub(super) fn names(linker_output: &str) -> Vec<String> {
    let name =
        |line: &str| COMPLAINTS.iter().find_map(|words| Some(line.split_once(words)?.1.replace(['`', '\''], "")));
    let mut names: Vec<_> = linker_output.lines().filter_map(name).collect();
    names.sort();
    names.dedup();
    names
}

/// An error for each of the program's C functions and variables whose name is in a sorted list.
pub fn undefined_in_c(plan: &Plan, undefined: &[String]) -> Vec<Diagnostic> {
    let error = |(name, span)| {
        Diagnostic::new(
            Code::UndefinedInC,
            span,
            format!("`{name}` is not defined, here or in anything that is linked"),
        )
        .help("define it, or name the `.o`, `.a` or `.so` file or the `-l` library that does")
    };
    let is_undefined = |name: &str| undefined.binary_search_by_key(&name, String::as_str).is_ok();
    plan.externals().filter(|(name, _)| is_undefined(name)).map(error).take(MAX_ERRORS).collect()
}
