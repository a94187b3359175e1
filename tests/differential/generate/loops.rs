//! Counted loops over arrays: the kind whose checks an optimiser hoists, merges or vectorises.
//!
//! Some start or stop one step too far, and some meet a huge value part-way; a body of several statements may do
//! both, so that the order of the faults shows.

use super::dice::Dice;
use super::source::{Source, element, print};
use super::types::{BYTE, DOUBLE, INT, LONG, SHORT, Scalar, UNSIGNED, UNSIGNED_LONG};

/// `$x`, `$y` and `$z` are elements near the counter, of arrays that may be one and the same. `$t` is a fixed one.
const STATEMENTS: &[&str] = &[
    "$z = $x + $y;",
    "$z = $x - $y;",
    "$z += k * $y;",
    "$z += k * $y;",
    "$z = ($x + $y + $x) / 3;",
    "$z = $x;",
    "$z = -$x;",
    "$z++;",
    "$z = $x > $y ? $x : $y + k;",
    "$z = $x / ($y == 0 ? k + 2 : $y);",
    "sum += $x;",
    "sum += $x;",
    "sum -= k * $y;",
    "sum += $x * $y;",
    "sum = sum + $x;",
    "sum += $x < $y;",
    "sum += !$x || $y == k ? ~k : -$y;",
    "if ($x > k) sum++;",
    "if ($x > 0 && $y < 9) sum += $x; else sum -= $y;",
    "if ($x * 0.5 > $y) { long term = (long)k * i; sum += term; }",
    "$t += $x;",
    "$t -= $x > 0 ? $x : -$x;",
    "if ($x < $t) $t = $x;",
    "if ($x != k && $y > 3) $t++;",
    "if ($x > k || $y == $x) sum--;",
    "total += $y;",
    "total = total - k * $x;",
    "$x = $z - k;",
    "if ($x > sum) sum = $x;",
    "if ($x > $y) $z += $x;",
    "if ($x == k) break;",
    "if ($y < 0) continue;",
    "if ($x == k + 1) return sum;",
    r#"if (i % 29 == 3) printf("at %d\n", (int)i);"#,
];

const KERNELS: usize = 5;

pub fn program(dice: &Dice) -> Source {
    let element = dice.pick(&[INT, INT, INT, INT, INT, LONG, LONG, UNSIGNED, SHORT, BYTE, DOUBLE]);
    let length = dice.pick(&[dice.number(8..=20), dice.number(20..=300), 64, 256]);
    let mut loops = Loops { dice, source: Source::new(), element, length };
    loops.arrays();
    let kernels: Vec<_> = (0..KERNELS).map(|index| loops.kernel(format!("kernel{index}"))).collect();
    let side = dice.number(3..=24);
    loops.matrix_kernel(side);
    loops.source.add(format!("int main(void) {{\nint size = {length};\n{} d[size];", element.name));
    kernels.iter().for_each(|kernel| loops.trial(kernel));
    loops.matrix_trial(side);
    loops.source.add("return 0;\n}");
    loops.source
}

struct Loops<'a> {
    dice: &'a Dice,
    source: Source,
    element: Scalar,
    length: i64,
}

struct Kernel {
    name: String,
    access: Access,
    sum: Scalar,
}

/// How a kernel comes by its arrays, and so what the compiler knows of their lengths.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Globals,
    Sized,
    Open,
}

impl Loops<'_> {
    fn arrays(&mut self) {
        let (ty, length) = (self.element.name, self.length);
        let digest = if self.element.is_floating() { DOUBLE } else { UNSIGNED_LONG };
        self.source.add(format!(
            "{ty} a[{length}], b[{length}], c[{length}], rows[2][{length}], total;
            void fill(int n, {ty} values[n], int step, int lowest) {{
                for (int i = 0; i < n; i++) values[i] = (i * step + 5) % 61 + lowest;
            }}
            void show(int n, {ty} values[n]) {{
                {} digest = 0;
                for (int i = 0; i < n; i++) digest = digest * 3 + values[i];
                {}
            }}",
            digest.name,
            print("digest", digest),
        ));
    }

    fn kernel(&mut self, name: String) -> Kernel {
        let (dice, ty) = (self.dice, self.element.name);
        let access = dice.pick(&[Access::Globals, Access::Sized, Access::Sized, Access::Open]);
        let (arrays, n) = match access {
            Access::Globals => (String::new(), self.length.to_string()),
            Access::Sized => (format!("int n, {ty} a[n], {ty} b[n], {ty} c[n], "), "n".into()),
            Access::Open => (format!("int n, {ty} a[], {ty} b[], {ty} c[], "), "n".into()),
        };
        let sum = self.element.common(dice.pick(&[INT, INT, LONG]));
        self.source.add(format!("{0} {name}({arrays}int k, {0} sum) {{", sum.name));
        self.counted_loop(&n);
        self.source.add(format!("{}\nreturn sum;\n}}", print("total", self.element)));
        Kernel { name, access, sum }
    }

    fn counted_loop(&mut self, n: &str) {
        let dice = self.dice;
        let (back, ahead) = (dice.pick(&[0, 0, 1, 2]), dice.pick(&[0, 0, 1, 3]));
        let (header, index) = self.header(n, back - i64::from(dice.dare()), ahead - i64::from(dice.dare()));
        self.source.add(format!("for ({header}) {{"));
        for _ in 0..dice.pick(&[1, 1, 2, 3]) {
            let near = |array| element(array, &plus(&index, dice.pick(&[-back, 0, ahead])), n);
            let statement = dice.pick(STATEMENTS).replacen("$x", &near("a"), 1).replace("$x", &near("a"));
            self.source.add(
                statement.replace("$y", &near("b")).replace("$z", &near("c")).replace("$t", &element("c", "2", n)),
            );
        }
        self.source.add("}");
    }

    /// A loop's header, and an index that stays clear of the `first` and the `last` few of `n` elements.
    fn header(&self, n: &str, first: i64, last: i64) -> (String, String) {
        let dice = self.dice;
        let (ty, signed) =
            (dice.pick(&["int", "int", "int", "long", "unsigned", "short"]), dice.pick(&["int", "long"]));
        let (end, top, stride) = (plus(n, -last), plus(n, -last - 1), dice.pick(&[1, 1, 2, 3, 7]));
        let base = i64::from(i32::MAX) - self.length - 1;
        let (header, index) = match dice.below(12) {
            0 => (format!("{ty} i = {first}; i <= {top}; i += {stride}"), "i".into()),
            1 => (format!("{signed} i = {first}; i != {end}; ++i"), "i".into()),
            2 => (format!("{ty} i = {first}; {} < {n}; i += {stride}", plus("i", last)), "i".into()),
            3 | 4 => (format!("{signed} i = {top}; i >= {first}; i -= {stride}"), "i".into()),
            5 => (format!("{ty} i = {end}; i-- > {first};"), "i".into()),
            6 => (format!("{ty} i = {first}; 2 * i < {end}; i++"), "2 * i".into()),
            7 => (format!("{ty} i = {last}; i < {}; i++", plus(n, -first)), format!("{n} - 1 - i")),
            // Here a long stride takes the counter itself past INT_MAX.
            8 => {
                let stride = if dice.dare() { 7 } else { 1 };
                (format!("int i = {}; i < {base} + {end}; i += {stride}", base + first), format!("i - {base}"))
            }
            _ => (format!("{ty} i = {first}; i < {end}; i++"), "i".into()),
        };
        (header, index)
    }

    /// Fills the arrays, runs the kernel and prints what it did.
    fn trial(&mut self, kernel: &Kernel) {
        let (dice, length) = (self.dice, self.length);
        let mut arrays = ["a", "b", "c"];
        if kernel.access != Access::Globals && dice.chance(0.5) {
            arrays = arrays.map(|_| dice.pick(&["a", "b", "d", "rows[0]", "rows[1]"]));
        }
        arrays.iter().for_each(|array| self.fill(array, length));
        let list = arrays.join(", ");
        let arguments = match kernel.access {
            Access::Globals => String::new(),
            Access::Open => format!("size, {list}, "),
            Access::Sized => {
                let size = if dice.dare() { length + 1 } else { length - dice.pick(&[0, 0, 1, 3]) };
                format!("«at_most(»{size}«, size)», {list}, ")
            }
        };
        let start = if dice.dare() { self.huge(kernel.sum, 600) } else { "0".into() };
        let call = format!("{}({arguments}{}, {start})", kernel.name, dice.number(-1..=3));
        self.source.add(format!("{}\nshow(size, {});", print(&call, kernel.sum), arrays[2]));
    }

    fn fill(&mut self, array: &str, length: i64) {
        let dice = self.dice;
        self.source.add(format!("fill({length}, {array}, {}, {});", dice.number(1..=60), dice.pick(&[-30, -30, 0])));
        if dice.dare() {
            self.source.add(format!("{array}[{}] = {};", dice.number(0..=length - 1), self.huge(self.element, 40)));
        }
    }

    /// A value within `margin` of a limit of `ty`.
    fn huge(&self, ty: Scalar, margin: i64) -> String {
        let (ty, gap) = (if ty.is_floating() { INT } else { ty }, i128::from(self.dice.number(0..=margin)));
        ty.spell(self.dice.pick(&[ty.max() - gap, ty.max() - gap, ty.min() + gap]))
    }

    /// A matrix product or a stencil.
    fn matrix_kernel(&mut self, side: i64) {
        let (dice, ty) = (self.dice, self.element.name);
        let cell = |matrix, row, column| element(&element(matrix, row, "n"), column, "n");
        let count = |i: &str, margin: i64| {
            let test = if dice.dare() { "<=" } else { "<" };
            format!("for (int {i} = {margin}; {i} {test} {}; {i}++)", plus("n", -margin))
        };
        let body = if dice.chance(0.6) {
            let step = format!("{} += {} * {};", cell("c", "i", "j"), cell("a", "i", "k"), cell("b", "k", "j"));
            let [middle, inner] = dice.pick(&[["k", "j"], ["j", "k"]]);
            [count("i", 0), count(middle, 0), count(inner, 0), step].join(" ")
        } else {
            let around = [("i - 1", "j"), ("i + 1", "j"), ("i", "j - 1"), ("i", "j + 1")].map(|(i, j)| cell("b", i, j));
            format!("{} {} {} = ({}) / 4;", count("i", 1), count("j", 1), cell("c", "i", "j"), around.join(" + "))
        };
        self.source.add(format!("{ty} left[{side}][{side}], right[{side}][{side}], result[{side}][{side}];"));
        self.source.add(format!("void matrix(int n, {ty} a[n][n], {ty} b[n][n], {ty} c[n][n]) {{\n{body}\n}}"));
    }

    fn matrix_trial(&mut self, side: i64) {
        let dice = self.dice;
        self.source.add(format!("for (int i = 0; i < {side}; i++) {{"));
        self.fill("left[i]", side);
        self.fill("right[i]", side);
        let target = if dice.chance(0.15) { "right" } else { "result" };
        self.source.add(format!("}}\nmatrix({side}, left, right, {target});"));
        self.source.add(format!("for (int i = 0; i < {side}; i++) show({side}, {target}[i]);"));
    }
}

fn plus(value: &str, offset: i64) -> String {
    match offset {
        0 => value.into(),
        1.. => format!("{value} + {offset}"),
        _ => format!("{value} - {}", -offset),
    }
}
