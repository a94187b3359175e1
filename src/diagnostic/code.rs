//! The stable code of each kind of diagnostic. A code is never renumbered or reused.

use super::Severity;

macro_rules! codes {
    ($($text:ident $name:ident,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($name,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$name,)*];

            /// The code as users see it, such as `E0201`.
            pub fn text(self) -> &'static str {
                match self {
                    $(Code::$name => stringify!($text),)*
                }
            }
        }
    };
}

codes! {
    // Files and limits.
    E0001 BadEncoding,
    E0002 BadImport,
    E0003 PastLimit,
    E0004 MisplacedTopLevelCode,
    // Syntax.
    E0101 UnexpectedCharacter,
    E0102 UnclosedText,
    E0103 BadLiteral,
    E0104 UnexpectedToken,
    E0105 UnclosedBracket,
    E0106 MissingSemicolon,
    E0107 AmbiguousLineBreak,
    E0108 BadSpecifiers,
    E0109 Pointer,
    E0110 Preprocessor,
    E0111 MissingCFeature,
    E0112 BadOperatorDefinition,
    E0113 WrongLanguage,
    // Names.
    E0201 UnknownName,
    E0202 UnknownField,
    E0203 DefinedTwice,
    E0204 ConflictingDeclaration,
    E0205 WrongKindOfName,
    E0206 OuterVariable,
    E0207 DependsOnItself,
    E0208 UsedTooEarly,
    // Types and expressions.
    E0301 TypeMismatch,
    E0302 BadOperand,
    E0303 NotWritable,
    E0304 ArgumentCount,
    E0305 BadArgument,
    E0306 BadFormat,
    E0307 NotConstant,
    E0308 ArrayMisuse,
    E0309 BadInitializer,
    E0310 BadDeclaration,
    E0311 BadTypeArguments,
    E0312 BadKey,
    // Control flow.
    E0401 BadReturn,
    E0402 NeverGivesValue,
    E0403 MisplacedJump,
    E0404 BadCase,
    E0405 BadMain,
    // Meeting C.
    E0501 ReservedExport,
    E0502 UndefinedInC,
    E0503 CannotCrossToC,
    // Warnings.
    W0001 UnusedVariable,
    W0002 UnusedValue,
    W0003 Unreachable,
    W0004 AssignmentAsCondition,
    W0005 MissingValue,
    W0006 DroppedFraction,
    W0007 CertainFault,
    W0008 BuiltinOperatorKept,
    W0009 Redefinition,
    W0010 InUse,
    W0011 ChainedComparison,
    W0012 ConstantCondition,
    W0013 Precedence,
    W0014 SignedComparison,
    W0015 AwaitedFloat,
    W0016 EmptyBody,
    W0017 MisleadingIndentation,
    W0018 DanglingElse,
    W0019 CommentAsDivision,
    W0020 PastTheEnd,
    W0021 IntegerDivision,
    W0022 XorAsPower,
    W0023 ConstantTooBig,
    W0024 ReversedAssignment,
    W0025 SelfInitialised,
    W0026 SelfAssignment,
    W0027 ZeroProduct,
    W0028 LostWrite,
    W0029 MissingEnumerator,
    W0030 FallThrough,
    W0031 EndlessLoop,
    W0032 EndlessRecursion,
    W0033 WrongCounter,
}

impl Code {
    pub fn severity(self) -> Severity {
        if self.text().starts_with('W') { Severity::Warning } else { Severity::Error }
    }
}
