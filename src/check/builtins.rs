//! The built-in functions that take more than one type. The others are in `prelude.toy`.

use crate::typed::Intrinsic;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Printf,
    Eprintf,
    Snprintf,
    Len,
    Min,
    Max,
    Abs,
    Labs,
    Llabs,
    IsNormal,
    FpClassify,
    Swap,
    Assert,
    Format,
    Push,
    Pop,
    Insert,
    RemoveAt,
    Resize,
}

impl Builtin {
    pub const ALL: [Self; 19] = [
        Self::Printf,
        Self::Eprintf,
        Self::Snprintf,
        Self::Len,
        Self::Min,
        Self::Max,
        Self::Abs,
        Self::Labs,
        Self::Llabs,
        Self::IsNormal,
        Self::FpClassify,
        Self::Swap,
        Self::Assert,
        Self::Format,
        Self::Push,
        Self::Pop,
        Self::Insert,
        Self::RemoveAt,
        Self::Resize,
    ];

    /// How it would be declared if Toy could say so, and what it does.
    pub fn description(self) -> (&'static str, &'static str) {
        match self {
            Self::Printf => {
                ("int printf(string format, ...)", "Prints by a checked format, or prints one value and a newline.")
            }
            Self::Eprintf => ("int eprintf(string format, ...)", "Like `printf`, to standard error."),
            Self::Snprintf => (
                "int snprintf(char buffer[], long size, string format, ...)",
                "Like `printf`, into an array and never past its end.",
            ),
            Self::Len => ("long len(T array[])", "The length of an array, a list or a map, or the bytes in a string."),
            Self::Min => ("T min(T a, T b)", "The smaller of two numbers."),
            Self::Max => ("T max(T a, T b)", "The larger of two numbers."),
            Self::Abs => ("T abs(T value)", "The magnitude of a signed or floating number."),
            Self::Labs => ("long labs(long value)", "The magnitude of a `long`."),
            Self::Llabs => ("long llabs(long value)", "The magnitude of a `long`."),
            Self::IsNormal => ("int isnormal(T value)", "Whether a number is finite, and neither zero nor subnormal."),
            Self::FpClassify => {
                ("int fpclassify(T value)", "`FP_NAN`, `FP_INFINITE`, `FP_ZERO`, `FP_SUBNORMAL` or `FP_NORMAL`.")
            }
            Self::Swap => ("void swap(T& a, T& b)", "Exchanges two variables, elements or fields."),
            Self::Assert => ("void assert(bool test)", "Stops the program if the test is false."),
            Self::Format => ("string format(string format, ...)", "What `printf` would print, as a string."),
            Self::Push => ("void push(list<T>& a, T x)", "Adds an element at the end."),
            Self::Pop => ("T pop(list<T>& a)", "Removes the last element, and gives it."),
            Self::Insert => {
                ("void insert(list<T>& a, long i, T x)", "Adds an element before index `i`, or at `len(a)`.")
            }
            Self::RemoveAt => ("T remove_at(list<T>& a, long i)", "Removes the element at index `i`, and gives it."),
            Self::Resize => ("void resize(list<T>& a, long n)", "Sets the length. New elements are zero or empty."),
        }
    }

    pub fn name(self) -> &'static str {
        self.description().0.split([' ', '(']).nth(1).expect("a result comes before the name")
    }
}

/// The operations that only the library can name.
pub fn library_intrinsic(name: &str) -> Option<Intrinsic> {
    Some(match name {
        "show" => Intrinsic::Show,
        "hash" => Intrinsic::Hash,
        "take" => Intrinsic::Take,
        "reserve" => Intrinsic::Reserve,
        "require_unused" => Intrinsic::RequireUnused,
        "stop" => Intrinsic::Stop,
        "string_of" => Intrinsic::Bytes,
        _ => return None,
    })
}
