//! The built-in functions that take more than one type. The others are in `prelude.toy`.

use crate::typed::Intrinsic;

macro_rules! builtins {
    ($($variant:ident = $declaration:literal, $meaning:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Builtin { $($variant,)* }

        impl Builtin {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            /// How it would be declared if Toy could say so, and what it does.
            pub fn description(self) -> (&'static str, &'static str) {
                match self { $(Self::$variant => ($declaration, $meaning),)* }
            }
        }
    };
}

builtins! {
    Printf = "int printf(string format, ...)", "Prints by a checked format, or prints one value and a newline.";
    Eprintf = "int eprintf(string format, ...)", "Like `printf`, to standard error.";
    Snprintf = "int snprintf(char buffer[], long size, string format, ...)",
        "Like `printf`, into an array and never past its end.";
    Len = "long len(T array[])", "The length of an array, a list or a map, or the bytes in a string.";
    Min = "T min(T a, T b)", "The smaller of two numbers.";
    Max = "T max(T a, T b)", "The larger of two numbers.";
    Abs = "T abs(T value)", "The magnitude of a signed or floating number.";
    Labs = "long labs(long value)", "The magnitude of a `long`.";
    Llabs = "long llabs(long value)", "The magnitude of a `long`.";
    IsNormal = "int isnormal(T value)", "Whether a number is finite, and neither zero nor subnormal.";
    FpClassify = "int fpclassify(T value)", "`FP_NAN`, `FP_INFINITE`, `FP_ZERO`, `FP_SUBNORMAL` or `FP_NORMAL`.";
    Swap = "void swap(T& a, T& b)", "Exchanges two variables, elements or fields.";
    Assert = "void assert(bool test)", "Stops the program if the test is false.";
    Format = "string format(string format, ...)", "What `printf` would print, as a string.";
    Push = "void push(list<T>& a, T x)", "Adds an element at the end.";
    Pop = "T pop(list<T>& a)", "Removes the last element, and gives it.";
    Insert = "void insert(list<T>& a, long i, T x)", "Adds an element before index `i`, or at `len(a)`.";
    RemoveAt = "T remove_at(list<T>& a, long i)", "Removes the element at index `i`, and gives it.";
    Resize = "void resize(list<T>& a, long n)", "Sets the length. New elements are zero or empty.";
}

impl Builtin {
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
