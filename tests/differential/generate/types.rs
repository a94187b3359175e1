//! C's types, and as much of its typing rules as it takes to know which operations can fault.

use super::dice::Dice;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Signed,
    Unsigned,
    Floating,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Scalar {
    pub name: &'static str,
    pub kind: Kind,
    pub width: u32,
}

pub const BOOL: Scalar = Scalar::new("bool", Kind::Unsigned, 1);
pub const BYTE: Scalar = Scalar::new("unsigned char", Kind::Unsigned, 8);
pub const SHORT: Scalar = Scalar::new("short", Kind::Signed, 16);
pub const INT: Scalar = Scalar::new("int", Kind::Signed, 32);
pub const UNSIGNED: Scalar = Scalar::new("unsigned", Kind::Unsigned, 32);
pub const LONG: Scalar = Scalar::new("long", Kind::Signed, 64);
pub const UNSIGNED_LONG: Scalar = Scalar::new("unsigned long", Kind::Unsigned, 64);
pub const FLOAT: Scalar = Scalar::new("float", Kind::Floating, 32);
pub const DOUBLE: Scalar = Scalar::new("double", Kind::Floating, 64);

/// The types that a cast can name.
pub const BUILT_IN: [Scalar; 14] = [
    BOOL,
    Scalar::new("char", Kind::Signed, 8),
    Scalar::new("signed char", Kind::Signed, 8),
    BYTE,
    SHORT,
    Scalar::new("unsigned short", Kind::Unsigned, 16),
    INT,
    UNSIGNED,
    LONG,
    UNSIGNED_LONG,
    Scalar::new("long long", Kind::Signed, 64),
    Scalar::new("unsigned long long", Kind::Unsigned, 64),
    FLOAT,
    DOUBLE,
];

/// As clang has it, an enum is unsigned unless one of its values is negative.
const ENUMS: [Scalar; 2] = [Scalar::new("enum Shade", Kind::Unsigned, 32), Scalar::new("enum Slope", Kind::Signed, 32)];
pub const ENUM_DECLARATIONS: &str = "enum Shade { DARK, DIM = 5, BRIGHT };\nenum Slope { DOWN = -1, FLAT, UP };";

impl Scalar {
    const fn new(name: &'static str, kind: Kind, width: u32) -> Self {
        Self { name, kind, width }
    }

    pub fn random(dice: &Dice) -> Self {
        match dice.below(12) {
            0 => dice.pick(&ENUMS),
            1..=3 => INT,
            _ => dice.pick(&BUILT_IN),
        }
    }

    pub fn is_floating(self) -> bool {
        self.kind == Kind::Floating
    }

    pub fn promoted(self) -> Self {
        match (self.kind, self.width) {
            (Kind::Floating, _) => self,
            (Kind::Signed, 64) => LONG,
            (Kind::Unsigned, 64) => UNSIGNED_LONG,
            (Kind::Unsigned, 32) => UNSIGNED,
            _ => INT,
        }
    }

    /// The usual arithmetic conversions.
    pub fn common(self, other: Self) -> Self {
        let rank = |ty: &Self| (ty.is_floating(), ty.width, ty.kind == Kind::Unsigned);
        std::cmp::max_by_key(self.promoted(), other.promoted(), rank)
    }

    /// No value of this integer type is further from zero than two to this power.
    pub fn bits(self) -> u32 {
        self.width - u32::from(self.kind == Kind::Signed)
    }

    pub fn min(self) -> i128 {
        if self.kind == Kind::Signed { -(1 << self.bits()) } else { 0 }
    }

    pub fn max(self) -> i128 {
        (1 << self.bits()) - 1
    }

    pub fn integer_format(self) -> Option<&'static str> {
        match self.promoted() {
            INT => Some("%d"),
            UNSIGNED => Some("%u"),
            LONG => Some("%ld"),
            UNSIGNED_LONG => Some("%lu"),
            _ => None,
        }
    }

    /// A literal of this type once promoted: often small, and often at an edge of the type.
    pub fn literal(self, dice: &Dice) -> String {
        match self.name {
            "bool" => dice.pick(&["true", "false"]).into(),
            "enum Shade" => format!("(unsigned){}", dice.pick(&["DARK", "DIM", "BRIGHT"])),
            "enum Slope" => dice.pick(&["DOWN", "FLAT", "UP"]).into(),
            "char" if dice.chance(0.3) => dice.pick(&["'a'", "'\\n'", "'\\377'", "'\\x80'"]).into(),
            "float" => format!("({}f)", floating(dice)),
            "double" => format!("({})", floating(dice)),
            _ => self.spell(self.interesting_value(dice)),
        }
    }

    fn interesting_value(self, dice: &Dice) -> i128 {
        let near = i128::from(dice.number(0..=1));
        let value = match dice.below(8) {
            0 => self.min() + near,
            1 => self.max() - near,
            2 => (1 << dice.below(self.bits() as usize)) - near,
            3 => i128::from(dice.number(i64::MIN..=i64::MAX)) >> (64 - self.bits().min(63)),
            4 | 5 => dice.number(-2..=9).into(),
            _ => dice.number(-100..=100).into(),
        };
        if value < self.min() { -value } else { value }
    }

    pub fn spell(self, value: i128) -> String {
        let suffix = match self.promoted() {
            UNSIGNED => return format!("{value:#x}u"),
            UNSIGNED_LONG => "ul",
            LONG => "l",
            _ => "",
        };
        match value {
            0.. => format!("{value}{suffix}"),
            _ if value == self.promoted().min() => format!("({}{suffix} - 1)", value + 1),
            _ => format!("({value}{suffix})"),
        }
    }
}

fn floating(dice: &Dice) -> String {
    const EDGES: [&str; 12] = [
        "0.0",
        "0.1",
        ".5",
        "0.99",
        "127.9",
        "256.",
        "16777217.0",
        "2147483647.5",
        "0x1p31",
        "0x1p63",
        "1e30",
        "1e-30",
    ];
    let sign = dice.pick(&["", "", "-"]);
    if dice.chance(0.4) {
        return format!("{sign}{}", dice.pick(&EDGES));
    }
    format!("{sign}{}.{}", dice.below(100), dice.below(100))
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Scalar(Scalar),
    /// The fields of `struct NAME` are called `f0`, `f1` and so on.
    Struct {
        name: String,
        fields: Vec<Type>,
    },
    Array {
        element: Box<Type>,
        length: Length,
    },
}

#[derive(Clone, PartialEq)]
pub enum Length {
    Fixed(usize),
    /// A variable that is never assigned, and is at least 1.
    Variable(String),
}

impl std::fmt::Display for Length {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Fixed(length) => length.fmt(formatter),
            Self::Variable(name) => name.fmt(formatter),
        }
    }
}

impl Type {
    pub fn array(self, length: Length) -> Self {
        Self::Array { element: Box::new(self), length }
    }

    pub fn declare(&self, declarator: &str) -> String {
        match self {
            Self::Scalar(scalar) => format!("{} {declarator}", scalar.name),
            Self::Struct { name, .. } => format!("struct {name} {declarator}"),
            Self::Array { element, length } => element.declare(&format!("{declarator}[{length}]")),
        }
    }

    /// A constant initialiser, which may leave the last parts to be zero.
    pub fn initialiser(&self, dice: &Dice) -> String {
        let mut parts: Vec<_> = match self {
            Self::Scalar(scalar) => return scalar.literal(dice),
            Self::Struct { fields, .. } => {
                let designated = dice.chance(0.3);
                let designator = |index| if designated { format!(".f{index} = ") } else { String::new() };
                fields.iter().enumerate().map(|(index, field)| designator(index) + &field.initialiser(dice)).collect()
            }
            Self::Array { element, length: Length::Fixed(length) } => {
                (0..*length).map(|_| element.initialiser(dice)).collect()
            }
            Self::Array { .. } => unreachable!("a run-time-sized array has no initialiser"),
        };
        if dice.chance(0.2) {
            parts.truncate(1 + dice.below(parts.len()));
        }
        format!("{{{}}}", parts.join(", "))
    }
}
