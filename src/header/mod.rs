//! The header that declares an object's exports to C and C++.
//!
//! Each declaration is written for both languages. Where the two differ, the header has both.

mod declarations;
mod names;
mod source;
mod structs;

use std::hash::BuildHasher;

use declarations::{Declarations, Definition};
use names::Dialect;
pub use names::identifier;
use rustc_hash::FxBuildHasher;
pub use source::Source;

use crate::llvm::Architecture;
use crate::source::Span;
use crate::typed::{
    Contents, FunctionId, FunctionParameter, Global, GlobalId, Linkage, Number, Obstacle, Origin, Type,
};

/// What an object exports.
pub struct Interface {
    /// An identifier, for the header's guard.
    pub name: String,
    pub functions: Vec<FunctionId>,
    pub globals: Vec<GlobalId>,
    /// The function that gives the last run-time error, if the object survives them.
    pub error_function: Option<String>,
    pub architecture: Architecture,
}

/// The first line of every header.
pub const BANNER: &str = "/* Written by toyc. Edit the source, not this file. */";

const OPENING: &str = r#"#include <stdbool.h>
#include <stddef.h>

/* A Toy name may be one that the compiler knows from C's library, and a struct may be empty. */
#pragma GCC diagnostic push
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wincompatible-library-redeclaration"
#pragma GCC diagnostic ignored "-Wextern-c-compat"
#else
#pragma GCC diagnostic ignored "-Wbuiltin-declaration-mismatch"
#endif

#ifdef __cplusplus
extern "C" {
#endif
"#;

const CLOSING: &str = "#ifdef __cplusplus\n}\n#endif\n\n#pragma GCC diagnostic pop\n";

const STRING_TYPE: &str = "/* A string in memory. The text ends with a 0. NULL is \"\". */
typedef struct toy_string {
    const char *text;
    size_t length;
} toy_string;
";

const ERROR_COMMENT: &str = "/* The run-time error that stopped this thread's last call of a function above, or NULL.
   A call that is stopped gives zero. The text lasts until the next call. */";

pub fn write(source: &Source, interface: &Interface) -> String {
    let dialects = [Dialect::C, Dialect::Cpp].map(|dialect| Declarations::new(source, interface, dialect));
    let header = Header { source, dialects };
    let mut items = header.items(interface);
    if items.iter().any(|item| item.contains("toy_string")) {
        items.insert(0, guarded("TOY_STRING", STRING_TYPE, STRING_TYPE));
    }
    let stdio = if items.iter().any(|item| item.contains("FILE *")) { "#include <stdio.h>\n" } else { "" };
    items.extend(header.left_out());
    items.extend(interface.error_function.iter().map(|name| format!("{ERROR_COMMENT}\nconst char *{name}(void);\n")));
    let contents = format!("\n{stdio}{OPENING}\n{}\n{CLOSING}\n", items.join("\n"));
    let guard = format!("TOY_{}", interface.name.to_uppercase());
    format!("{BANNER}\n{}", guarded(&guard, &contents, &contents))
}

struct Header<'a> {
    source: &'a Source<'a>,
    dialects: [Declarations<'a>; 2],
}

impl Header<'_> {
    fn items(&self, interface: &Interface) -> Vec<String> {
        let program = self.source.program;
        let enums = program.types.enums.iter().filter(|(_, it)| self.source.declarations.is_top_level(it.span));
        let enums = enums.map(|(id, it)| self.definition(it.span, |dialect| dialect.enumeration(id)));
        let structs = structs::in_order(self.source, interface).into_iter();
        let structs = structs.map(|id| self.definition(program.types[id].span, |dialect| dialect.structure(id)));
        let globals = interface.globals.iter().map(|&id| match int_constant(&program[id]) {
            Some(value) => self.definition(program[id].span, |dialect| dialect.enumerator(id, value)),
            None => self.item(program[id].span, |dialect| dialect.variable(id)),
        });
        let functions = interface.functions.iter().map(|&id| self.item(program[id].span, |it| it.function(id)));
        let opaques = program
            .types
            .opaques
            .values()
            .map(|it| guarded("TOY_DECLARED", &it.name, &self.in_both(|dialect| dialect.opaque(it))));
        opaques.chain(enums).chain(structs).chain(globals).chain(functions).collect()
    }

    /// A comment for each public function and variable whose type keeps it from C.
    fn left_out(&self) -> impl Iterator<Item = String> {
        let program = self.source.program;
        let functions =
            program.functions.iter().filter(|(_, it)| it.linkage == Linkage::Public && it.origin == Origin::Toy);
        let functions =
            functions.filter_map(|(id, function)| Some(not_exported(&function.name, program.obstacle(id)?)));
        let globals = program.globals.values().filter(|global| global.linkage == Linkage::Public);
        let globals = globals.filter_map(|&Global { ref name, ty, is_const, .. }| {
            Some(not_exported(name, program.types.obstacle(FunctionParameter { ty, is_reference: true, is_const })?))
        });
        globals.chain(functions)
    }

    fn item(&self, name: Span, declare: impl Fn(&Declarations) -> String) -> String {
        self.source.comment(name, "") + &self.in_both(declare)
    }

    fn in_both(&self, declare: impl Fn(&Declarations) -> String) -> String {
        let [c, cpp] = self.dialects.each_ref().map(declare);
        if c == cpp { format!("{c}\n") } else { format!("#ifdef __cplusplus\n{cpp}\n#else\n{c}\n#endif\n") }
    }

    /// A definition has a guard of its own, since the header of each file that imports this one repeats it.
    fn definition(&self, name: Span, define: impl Fn(&Declarations) -> Definition) -> String {
        let identity = define(&self.dialects[0]).identity;
        guarded("TOY_DEFINED", &identity, &self.item(name, |dialect| define(dialect).text))
    }
}

fn not_exported(name: &str, obstacle: Obstacle) -> String {
    let reason = match obstacle {
        Obstacle::File => "a `FILE *` crosses to C only as an argument or a result",
        Obstacle::WritableString => "C cannot have a string that changes",
        Obstacle::Container => "C cannot have a list or a map",
    };
    format!("/* `{name}` is not exported: {reason}. */\n")
}

/// An `int` constant becomes an enumerator, so that in C too it can size an array or label a case.
fn int_constant(global: &Global) -> Option<i128> {
    let (Type::INT, Contents::Constant(data)) = (global.ty, &global.contents) else { return None };
    Some(data.last().map_or(0, |datum| datum.value.integer(Number::Int)))
}

/// The guard is a hash of `identity`, so that two different things of one name do not hide each other.
fn guarded(prefix: &str, identity: &str, text: &str) -> String {
    let guard = format!("{prefix}_{:016X}", FxBuildHasher.hash_one(identity));
    format!("#ifndef {guard}\n#define {guard}\n{text}#endif\n")
}
