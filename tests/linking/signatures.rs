//! Random signatures, with a caller and a callee for each in Toy and in C.
//!
//! Each side fills every number in what it passes with a known value, and checks those that it gets.

use fastrand::Rng;

const INTEGERS: [&str; 10] = [
    "bool",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "unsigned long",
    "enum Level",
];
const FLOATS: [&str; 2] = ["float", "double"];
const STRUCTS: usize = 40;

#[derive(Clone)]
struct Type {
    name: String,
    /// The way to each number inside, such as `.f1[2]`, and its type.
    numbers: Vec<(String, &'static str)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    ByValue,
    /// To `...`, which only C can receive.
    Extra,
    /// An open array of one element, which brings its length when Toy receives it.
    Array,
}

struct Value {
    name: String,
    ty: String,
    way: Way,
    /// Each number inside, and what it holds.
    parts: Vec<(String, String)>,
}

struct Signature {
    number: usize,
    parameters: Vec<Value>,
    result: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Toy,
    C,
}

/// The Toy and the C source. The C includes `toy.h`, and prints how many calls it has checked.
pub fn programs(seed: u64, count: usize) -> (String, String) {
    let mut generator = Generator { rng: Rng::with_seed(seed), structs: Vec::new() };
    let mut toy = String::from("enum Level { LOW, HIGH }\nvoid expect(bool holds, int signature, string part)\n");
    toy.extend((0..STRUCTS).map(|_| generator.add_struct()));
    let (mut c, mut calls) = (String::from(include_str!("programs/expect.c")), String::new());
    for signature in (0..count).map(|number| generator.signature(number)) {
        toy += &format!("{};\n{}{}", signature.head(Side::C), signature.callee(Side::Toy), signature.caller(Side::Toy));
        c += &(signature.callee(Side::C) + &signature.caller(Side::C));
        calls += &format!("    from_c{0}(); from_toy{0}(); done++;\n", signature.number);
    }
    (toy, format!("{c}int main(void) {{\n    int done = 0;\n{calls}    printf(\"%d\\n\", done);\n}}\n"))
}

struct Generator {
    rng: Rng,
    structs: Vec<Type>,
}

impl Generator {
    fn number(&mut self, choices: &[&'static str]) -> Type {
        let name = choices[self.rng.usize(..choices.len())];
        Type { name: name.into(), numbers: vec![(String::new(), name)] }
    }

    /// Leaning one way makes structs of one class, and runs out of one kind of register.
    fn palette(&mut self) -> Vec<&'static str> {
        match self.rng.u8(..6) {
            0 => vec!["float"],
            1 => vec!["double"],
            2 => INTEGERS.into(),
            3 => INTEGERS[..5].into(),
            _ => [&INTEGERS[..], &FLOATS.repeat(4)].concat(),
        }
    }

    fn ty(&mut self, palette: &[&'static str], percent_structs: u8) -> Type {
        let any = self.rng.choice(&self.structs).filter(|ty| ty.numbers.len() < 12).cloned();
        any.filter(|_| self.rng.u8(..100) < percent_structs).unwrap_or_else(|| self.number(palette))
    }

    fn add_struct(&mut self) -> String {
        let (name, palette) = (format!("struct S{}", self.structs.len()), self.palette());
        let (mut fields, mut numbers) = (String::new(), Vec::new());
        let most = self.rng.usize(2..=5);
        for field in 0..self.rng.usize(1..=most) {
            let (ty, length) = (self.ty(&palette, 15), (self.rng.u8(..5) == 0).then(|| self.rng.usize(1..=3)));
            fields +=
                &format!("{} f{field}{}; ", ty.name, length.map_or(String::new(), |length| format!("[{length}]")));
            let indices =
                length.map_or(vec![String::new()], |length| (0..length).map(|at| format!("[{at}]")).collect());
            for index in indices {
                numbers.extend(ty.numbers.iter().map(|(path, number)| (format!(".f{field}{index}{path}"), *number)));
            }
        }
        self.structs.push(Type { name: name.clone(), numbers });
        format!("{name} {{ {fields}}};\n")
    }

    fn value(&mut self, name: String, ty: Type, way: Way) -> Value {
        let whole = if way == Way::Array { format!("{name}[0]") } else { name.clone() };
        let parts = ty.numbers.iter().map(|(path, number)| (format!("{whole}{path}"), self.constant(number))).collect();
        Value { name, ty: ty.name, way, parts }
    }

    fn constant(&mut self, ty: &str) -> String {
        match ty {
            "bool" | "enum Level" => self.rng.u8(..2).to_string(),
            "float" | "double" => format!("({ty}){:e}", self.rng.f64() * 2000.0 - 1000.0),
            _ => format!("({ty}){:#x}ul", self.rng.u64(..)),
        }
    }

    fn signature(&mut self, number: usize) -> Signature {
        let (palette, count, percent_structs) = (self.palette(), self.rng.usize(..=16), self.rng.u8(10..90));
        let fixed = if count > 1 && self.rng.u8(..4) == 0 { self.rng.usize(1..count) } else { count };
        let parameter = |index| {
            let way = match self.rng.u8(..12) {
                _ if index >= fixed => Way::Extra,
                0 => Way::Array,
                _ => Way::ByValue,
            };
            // `va_start` needs a last parameter that is not promoted.
            let is_last = index + 1 == fixed && fixed < count;
            let ty = if is_last { self.number(&["int", "long", "double"]) } else { self.ty(&palette, percent_structs) };
            self.value(format!("p{index}"), ty, way)
        };
        let parameters = (0..count).map(parameter).collect();
        let result = self.ty(&palette, 70);
        Signature { number, parameters, result: self.value("result".into(), result, Way::ByValue) }
    }
}

impl Side {
    fn name(self) -> &'static str {
        if self == Self::Toy { "toy" } else { "c" }
    }
}

impl Value {
    fn filled(&self) -> String {
        let stores: String = self.parts.iter().map(|(part, value)| format!(" {part} = {value};")).collect();
        format!("    {} {}{};{stores}\n", self.ty, self.name, if self.way == Way::Array { "[1]" } else { "" })
    }

    fn checked(&self, signature: usize) -> String {
        self.parts
            .iter()
            .map(|(part, value)| format!("    expect({part} == {value}, {signature}, \"{part}\");\n"))
            .collect()
    }

    fn taken_from_list(&self) -> String {
        let promoted = match self.ty.as_str() {
            "float" => "double",
            small if INTEGERS[..5].contains(&small) => "int",
            other => other,
        };
        format!("    {} {} = va_arg(list, {promoted});\n", self.ty, self.name)
    }
}

impl Signature {
    /// The parameters that one side's function names. Toy's names the extra ones too.
    fn named(&self, side: Side) -> &[Value] {
        &self.parameters[..self.parameters.partition_point(|it| side == Side::Toy || it.way != Way::Extra)]
    }

    fn head(&self, side: Side) -> String {
        let declare = |it: &Value| format!("{} {}{}", it.ty, it.name, if it.way == Way::Array { "[]" } else { "" });
        let mut parameters: Vec<_> = self.named(side).iter().map(declare).collect();
        parameters.extend((parameters.len() < self.parameters.len()).then(|| "...".into()));
        format!("{} in_{}{}({})", self.result.ty, side.name(), self.number, parameters.join(", "))
    }

    fn callee(&self, side: Side) -> String {
        let (named, extra) = self.parameters.split_at(self.named(side).len());
        let mut body = String::new();
        if let (Some(last), [_, ..]) = (named.last(), extra) {
            body += &format!("    va_list list; va_start(list, {});\n", last.name);
            body.extend(extra.iter().map(Value::taken_from_list).chain(["    va_end(list);\n".into()]));
        }
        body.extend(self.parameters.iter().map(|parameter| parameter.checked(self.number)));
        for array in named.iter().filter(|it| side == Side::Toy && it.way == Way::Array) {
            body += &format!("    expect(len({}) == 1, {}, \"a length\");\n", array.name, self.number);
        }
        format!("{} {{\n{body}{}    return result;\n}}\n", self.head(side), self.result.filled())
    }

    fn caller(&self, side: Side) -> String {
        let (number, callee) = (self.number, if side == Side::Toy { Side::C } else { Side::Toy });
        let pass =
            |it: &Value| format!("{}{}", it.name, if it.way == Way::Array && side == Side::C { ", 1" } else { "" });
        let arguments = Vec::from_iter(self.parameters.iter().map(pass)).join(", ");
        let call = format!("    {} result = in_{}{number}({arguments});\n", self.result.ty, callee.name());
        let variables: String = self.parameters.iter().map(Value::filled).collect();
        format!("void from_{}{number}(void) {{\n{variables}{call}{}}}\n", side.name(), self.result.checked(number))
    }
}
