//! The built-in functions that take more than one type. The others are in `prelude.toy`.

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
}

impl Builtin {
    pub const ALL: [Self; 13] = [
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
            Self::Len => ("long len(T array[])", "The first dimension of an array, or the bytes in a string."),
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
        }
    }

    pub fn name(self) -> &'static str {
        self.description().0.split([' ', '(']).nth(1).expect("a result comes before the name")
    }
}
