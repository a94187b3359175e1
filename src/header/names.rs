//! The names that Toy allows and C or C++ does not.

use rustc_hash::FxHashSet;

use super::Source;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    C,
    Cpp,
}

/// Keywords up to C23, and what the compiler or the commonest headers define.
const RESERVED_IN_BOTH: &str = "alignas alignof asm auto bool break case char const constexpr continue default do double \
    else enum extern false float for goto if inline int long nullptr register restrict return short signed sizeof \
    static static_assert struct switch thread_local true typedef typeof typeof_unqual union unsigned void volatile \
    while linux unix NULL offsetof unreachable max_align_t nullptr_t ptrdiff_t size_t wchar_t assert errno stdin stdout \
    stderr BUFSIZ FILE FILENAME_MAX SEEK_CUR SEEK_END SEEK_SET EDOM ERANGE CLOCKS_PER_SEC va_arg va_copy va_end \
    va_list va_start isfinite isinf isnan isnormal signbit fpclassify toy_string";

const RESERVED_IN_CPP: &str = "and and_eq bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield \
    compl concept const_cast consteval constinit contract_assert decltype delete dynamic_cast explicit export friend \
    mutable namespace new noexcept not not_eq operator or or_eq private protected public reinterpret_cast requires \
    static_cast std template this throw try typeid typename using virtual xor xor_eq";

pub struct Names<'a> {
    /// The names that the program declares.
    declared: FxHashSet<&'a str>,
    /// The names that the dialect keeps for itself.
    reserved: FxHashSet<&'a str>,
}

impl<'a> Names<'a> {
    pub fn new(source: &'a Source, dialect: Dialect) -> Self {
        let words = [RESERVED_IN_BOTH].into_iter().chain((dialect == Dialect::Cpp).then_some(RESERVED_IN_CPP));
        // Toy's built-in constants, such as `EOF` and `M_PI`, are macros in C.
        let built_in = source.program.globals.values().filter(|it| source.files.is_in_prelude(it.span));
        let macros = built_in.map(|global| &*global.name).filter(|name| name.starts_with(char::is_uppercase));
        let declared = source.declarations.by_name.keys().map(|&name| source.files.slice(name)).collect();
        Self { declared, reserved: words.flat_map(str::split_whitespace).chain(macros).collect() }
    }

    /// `class` becomes `class_`. So do the names that belong to the C compiler, such as `__x` and `_X`.
    pub fn spell(&self, name: &str) -> String {
        let is_reserved = matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..]);
        if is_reserved || self.reserved.contains(name) { self.unused(format!("{name}_")) } else { name.into() }
    }

    /// Lengthens a made-up name until it is none of the program's.
    pub fn unused(&self, mut name: String) -> String {
        while self.declared.contains(&*name) {
            name.push('_');
        }
        name
    }
}

/// The nearest C identifier to a file's name.
pub fn identifier(name: &str) -> String {
    let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if name.starts_with(|letter: char| letter.is_ascii_alphabetic()) { name } else { format!("toy_{name}") }
}
