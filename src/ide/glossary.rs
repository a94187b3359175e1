//! What the built-in types are, and the built-ins that the prelude declares several to a line, with no comment.

use crate::typed::Number;

/// A type that no program declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinType {
    Void,
    Number(Number),
    String,
    List,
    Auto,
    File,
}

impl BuiltinType {
    /// The type that some words spell together, as `unsigned long int` does.
    pub fn of(words: &[&str]) -> Option<Self> {
        let has = |word| words.contains(&word);
        let by_sign = |signed, unsigned| Self::Number(if has("unsigned") { unsigned } else { signed });
        Some(match words {
            ["string"] => Self::String,
            ["list"] => Self::List,
            ["FILE"] => Self::File,
            ["auto"] => Self::Auto,
            _ if has("void") => Self::Void,
            _ if has("bool") || has("_Bool") => Self::Number(Number::Bool),
            _ if has("float") => Self::Number(Number::Float),
            _ if has("double") => Self::Number(Number::Double),
            _ if has("char") => by_sign(Number::Char, Number::UnsignedChar),
            _ if has("short") => by_sign(Number::Short, Number::UnsignedShort),
            _ if has("long") => by_sign(Number::Long, Number::UnsignedLong),
            _ if has("int") || has("signed") || has("unsigned") => by_sign(Number::Int, Number::UnsignedInt),
            _ => return None,
        })
    }

    /// How it is written, and what it is.
    pub fn description(self) -> (&'static str, String) {
        let (name, meaning) = match self {
            Self::Void => ("void", "The result of a function that gives no value."),
            Self::String => ("string", "Bytes that never change. `+` joins two, and `s[from:to]` takes a part."),
            Self::List => ("list<T>", "An array that can grow, with `push`. Assigning or passing it makes a copy."),
            Self::File => ("FILE", "An open file, which a program holds by a handle: `FILE *`."),
            Self::Auto => ("auto", "The type of the variable's value."),
            Self::Number(Number::Bool) => ("bool", "`true` or `false`."),
            Self::Number(Number::Float) => ("float", "A 32-bit floating-point number, good to about 7 digits."),
            Self::Number(Number::Double) => ("double", "A 64-bit floating-point number, good to about 16 digits."),
            Self::Number(integer) => {
                let (bits, (least, most)) = (integer.bits(), integer.range().into_inner());
                return (integer.name(), format!("An integer of {bits} bits, from {least} to {most}."));
            }
        };
        (name, meaning.into())
    }
}

/// What a name from the prelude means. The `float` functions, such as `sinf`, go by their `double` twins.
pub fn meaning(name: &str) -> Option<&'static str> {
    let find = |name: &str| MEANINGS.iter().find(|(names, _)| names.contains(&name)).map(|&(_, meaning)| meaning);
    find(name).or_else(|| find(name.strip_suffix('f')?))
}

const MEANINGS: &[(&[&str], &str)] = &[
    (&["sin"], "The sine of an angle in radians."),
    (&["cos"], "The cosine of an angle in radians."),
    (&["tan"], "The tangent of an angle in radians."),
    (&["asin"], "The angle whose sine is `x`, in radians from -π/2 to π/2."),
    (&["acos"], "The angle whose cosine is `x`, in radians from 0 to π."),
    (&["atan"], "The angle whose tangent is `x`, in radians from -π/2 to π/2."),
    (&["atan2"], "The angle whose tangent is the first argument over the second, in radians from -π to π."),
    (&["sinh"], "The hyperbolic sine."),
    (&["cosh"], "The hyperbolic cosine."),
    (&["tanh"], "The hyperbolic tangent."),
    (&["asinh"], "The inverse hyperbolic sine."),
    (&["acosh"], "The inverse hyperbolic cosine."),
    (&["atanh"], "The inverse hyperbolic tangent."),
    (&["exp"], "e to the power `x`."),
    (&["exp2"], "2 to the power `x`."),
    (&["expm1"], "`exp(x) - 1`, accurate even for a tiny `x`."),
    (&["log"], "The natural logarithm."),
    (&["log2"], "The logarithm to base 2."),
    (&["log10"], "The logarithm to base 10."),
    (&["log1p"], "`log(1 + x)`, accurate even for a tiny `x`."),
    (&["logb", "ilogb"], "The binary exponent of `x`."),
    (&["pow"], "`x` to the power `y`."),
    (&["sqrt"], "The square root."),
    (&["cbrt"], "The cube root."),
    (&["hypot"], "`sqrt(x * x + y * y)`, with no overflow on the way."),
    (&["fabs"], "The magnitude."),
    (&["erf"], "The error function."),
    (&["erfc"], "`1 - erf(x)`, accurate even for a large `x`."),
    (&["tgamma"], "The gamma function."),
    (&["lgamma"], "The natural logarithm of the gamma function's magnitude."),
    (&["ceil"], "The least whole number that is not below `x`."),
    (&["floor"], "The greatest whole number that is not above `x`."),
    (&["trunc"], "`x` without its fraction."),
    (&["round", "lround", "llround"], "The nearest whole number. A half goes away from zero."),
    (&["rint", "lrint", "llrint", "nearbyint"], "The nearest whole number. A half goes to the even one."),
    (&["fmod"], "The remainder of `x / y`, with the sign of `x`."),
    (&["remainder"], "`x` less the nearest multiple of `y`."),
    (&["copysign"], "The magnitude of `x` with the sign of `y`."),
    (&["nextafter"], "The next number after `x`, towards `y`."),
    (&["fdim"], "`x - y`, or 0 if that is negative."),
    (&["fma"], "`x * y + z`, rounded only once."),
    (&["fmax"], "The larger of two numbers. If one is NaN, the other."),
    (&["fmin"], "The smaller of two numbers. If one is NaN, the other."),
    (&["ldexp", "scalbn", "scalbln"], "`x` times 2 to the `power`."),
    (&["nan", "NAN"], "Not a number, as `0.0 / 0` gives. It equals nothing, not even itself."),
    (&["isnan"], "Whether `x` is NaN."),
    (&["isinf"], "1 for infinity, -1 for its negative, and otherwise 0."),
    (&["isfinite"], "Whether `x` is neither infinite nor NaN."),
    (&["signbit"], "Whether `x` has a minus sign, as -0.0 does."),
    (&["isunordered"], "Whether either number is NaN."),
    (&["isless"], "`x < y`."),
    (&["islessequal"], "`x <= y`."),
    (&["isgreater"], "`x > y`."),
    (&["isgreaterequal"], "`x >= y`."),
    (&["islessgreater"], "`x < y || x > y`."),
    (&["isdigit"], "Whether `c` is a digit from 0 to 9."),
    (&["isxdigit"], "Whether `c` is a hexadecimal digit."),
    (&["islower"], "Whether `c` is a letter from a to z."),
    (&["isupper"], "Whether `c` is a letter from A to Z."),
    (&["isalpha"], "Whether `c` is an ASCII letter."),
    (&["isalnum"], "Whether `c` is an ASCII letter or digit."),
    (&["isblank"], "Whether `c` is a space or a tab."),
    (&["isspace"], "Whether `c` is white space, which includes line ends."),
    (&["isprint"], "Whether `c` is a visible ASCII character or a space."),
    (&["isgraph"], "Whether `c` is a visible ASCII character."),
    (&["ispunct"], "Whether `c` is a visible ASCII character, but no letter or digit."),
    (&["iscntrl"], "Whether `c` is an ASCII control character."),
    (&["isascii"], "Whether `c` is from 0 to 127."),
    (&["tolower"], "A letter from A to Z in lower case. Anything else is unchanged."),
    (&["toupper"], "A letter from a to z in upper case. Anything else is unchanged."),
    (&["putchard"], "Writes the character with this code, and gives 0."),
    (&["printd"], "Prints a number and a newline, and gives 0."),
    (&["NULL"], "The handle that refers to nothing."),
    (&["EOF"], "What `getchar` gives at the end of the input."),
    (&["stdin"], "The standard input, as a file."),
    (&["stdout"], "The standard output, as a file."),
    (&["stderr"], "The standard error, as a file."),
    (&["SEEK_SET", "SEEK_CUR", "SEEK_END"], "Where `fseek` counts from: the start, the present position or the end."),
    (&["CLOCKS_PER_SEC"], "How much `clock` grows in a second of processor time."),
    (&["EXIT_SUCCESS"], "The exit status of a program that worked."),
    (&["EXIT_FAILURE"], "The exit status of a program that failed."),
    (&["RAND_MAX"], "The most that `rand` gives."),
    (&["CHAR_BIT"], "The bits in a byte."),
    (&["CHAR_MIN", "SCHAR_MIN", "SHRT_MIN", "INT_MIN", "LONG_MIN", "LLONG_MIN"], "The least integer of its type."),
    (&["CHAR_MAX", "SCHAR_MAX", "SHRT_MAX", "INT_MAX", "LONG_MAX", "LLONG_MAX"], "The greatest integer of its type."),
    (
        &["UCHAR_MAX", "USHRT_MAX", "UINT_MAX", "ULONG_MAX", "ULLONG_MAX", "SIZE_MAX"],
        "The greatest integer of its type.",
    ),
    (&["INT8_MIN", "INT16_MIN", "INT32_MIN", "INT64_MIN", "PTRDIFF_MIN"], "The least integer of its type."),
    (&["INT8_MAX", "INT16_MAX", "INT32_MAX", "INT64_MAX", "PTRDIFF_MAX"], "The greatest integer of its type."),
    (&["UINT8_MAX", "UINT16_MAX", "UINT32_MAX", "UINT64_MAX", "SSIZE_MAX"], "The greatest integer of its type."),
    (&["int8_t", "int16_t", "int32_t", "int64_t"], "A signed integer of exactly that many bits."),
    (&["uint8_t", "uint16_t", "uint32_t", "uint64_t"], "An unsigned integer of exactly that many bits."),
    (&["size_t"], "A size or a count, as `sizeof` gives."),
    (&["ssize_t", "ptrdiff_t"], "A size or a distance that may be negative."),
    (&["intptr_t", "uintptr_t"], "An integer as wide as an address."),
    (&["time_t"], "A time in seconds since the start of 1970."),
    (&["clock_t"], "An amount of processor time."),
    (&["FLT_MIN", "DBL_MIN"], "The least positive number that has full precision."),
    (&["FLT_TRUE_MIN", "DBL_TRUE_MIN"], "The least positive number."),
    (&["FLT_MAX", "DBL_MAX"], "The greatest finite number."),
    (&["FLT_EPSILON", "DBL_EPSILON"], "The gap between 1 and the next number."),
    (&["FLT_DIG", "DBL_DIG"], "How many decimal digits the type always keeps."),
    (&["FLT_MANT_DIG", "DBL_MANT_DIG"], "The bits of precision."),
    (&["FLT_RADIX"], "The base of floating-point exponents."),
    (&["FLT_MIN_EXP", "DBL_MIN_EXP"], "One more than the least power of 2 that has full precision."),
    (&["FLT_MAX_EXP", "DBL_MAX_EXP"], "One more than the greatest power of 2 that is finite."),
    (&["FLT_MIN_10_EXP", "DBL_MIN_10_EXP"], "The least power of 10 that has full precision."),
    (&["FLT_MAX_10_EXP", "DBL_MAX_10_EXP"], "The greatest power of 10 that is finite."),
    (&["FP_NAN", "FP_INFINITE", "FP_ZERO", "FP_SUBNORMAL", "FP_NORMAL"], "One of the results of `fpclassify`."),
    (&["INFINITY", "HUGE_VAL", "HUGE_VALF"], "More than any finite number."),
    (&["M_PI"], "π."),
    (&["M_PI_2"], "π / 2."),
    (&["M_PI_4"], "π / 4."),
    (&["M_1_PI"], "1 / π."),
    (&["M_2_PI"], "2 / π."),
    (&["M_2_SQRTPI"], "`2 / sqrt(M_PI)`."),
    (&["M_E"], "e, the base of natural logarithms."),
    (&["M_LOG2E"], "`log2(M_E)`."),
    (&["M_LOG10E"], "`log10(M_E)`."),
    (&["M_LN2"], "`log(2)`."),
    (&["M_LN10"], "`log(10)`."),
    (&["M_SQRT2"], "`sqrt(2)`."),
    (&["M_SQRT1_2"], "`sqrt(0.5)`."),
];
