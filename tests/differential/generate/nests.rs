//! Nests whose inner loops are brief, which get one guard for all their indices and sums.
//!
//! The array may be one element too short for the last pass, and a sum may start near its limit.

use super::dice::Dice;
use super::source::{Source, element, print};
use super::types::{BYTE, INT, LONG, SHORT, Scalar, UNSIGNED_LONG};

/// `$x` and `$y` are elements at the counters, and `$r` is the row's. `part` starts again in each row.
const STATEMENTS: &[&str] = &[
    "sum += $x;",
    "sum -= $x * $y;",
    "sum += $x > $y ? $x - $y : $y - $x;",
    "part += $x;",
    "part += k * $y;",
    "if ($x > k) sum++;",
    "if ($x > sum) sum = $x;",
    "$x = $y + k;",
    "$y = ($x + $y) / 2;",
    "$r += $x;",
    "sum += row * column;",
    "if (column > 2) sum ^= $y;",
    "if ($x == k + 40) break;",
];

const NESTS: usize = 4;

pub fn program(dice: &Dice) -> Source {
    let (mut source, ty) = (Source::new(), dice.pick(&[BYTE, BYTE, SHORT, INT, LONG]));
    source.add(format!("{} first[9000], second[9000];", ty.name));
    let calls: Vec<_> = (0..NESTS).map(|index| nest(dice, &mut source, ty, &format!("nest{index}"))).collect();
    source.add("int main(void) {\nunsigned long digest = 0;");
    for (call, sum) in calls {
        let step = dice.number(1..=60);
        source.add(format!("for (int i = 0; i < 9000; i++) {{\nfirst[i] = i * {step} % 101;\nsecond[i] = i % 83;\n}}"));
        source.add(print(&call, sum));
        source.add("for (int i = 0; i < 9000; i++) digest = digest * 3 + first[i] + 2 * second[i];");
        source.add(print("digest", UNSIGNED_LONG));
    }
    source.add("return 0;\n}");
    source
}

/// Adds a function, and gives a call of it with the type of its result.
fn nest(dice: &Dice, source: &mut Source, ty: Scalar, name: &str) -> (String, Scalar) {
    let (sum, array) = (ty.common(dice.pick(&[INT, INT, LONG])), ty.name);
    let (rows, columns, layers) = (dice.number(1..=20), dice.pick(&[9, 12, 16, 32, 40]), dice.pick(&[1, 1, 9]));
    let (pitch, start) = (columns + dice.number(0..=9), dice.number(0..=50));
    let parameters = format!("int n, {array} a[n], {array} b[n], int rows, int columns, int pitch, int start, int k");
    source.add(format!("{0} {name}({parameters}, {0} sum) {{", sum.name));
    source.add(format!("for (int row = 0; row < {}; row++) {{", dice.pick(&["rows".into(), rows.to_string()])));
    source.add(format!("{} part = 0;", sum.name));
    source.add(format!("for (int layer = 0; layer < {layers}; layer++) {{"));
    let (header, column) = inner_header(dice, columns);
    source.add(format!("for ({header}) {{\nint column = {column};"));
    let index = format!("start + (row * {layers} + layer) * pitch + column");
    for _ in 0..dice.pick(&[1, 1, 2, 3]) {
        let statement = dice.pick(STATEMENTS).replace("$x", &element("a", &index, "n"));
        source.add(statement.replace("$y", &element("b", &index, "n")).replace("$r", &element("b", "row", "n")));
    }
    source.add(format!("}}\n}}\n{}\n}}\nreturn sum;\n}}", dice.pick(&["sum ^= part;", "sum += part;"])));

    let needed = start + (rows * layers - 1) * pitch + columns;
    let length = needed - i64::from(dice.dare()) * dice.pick(&[1, 1, pitch.min(needed - 1)]);
    let start = if dice.dare() { dice.pick(&[-1, i64::from(i32::MAX) - pitch]) } else { start };
    let gap = i128::from(dice.number(0..=rows * columns * layers * 60));
    let initial = if dice.dare() { sum.spell(dice.pick(&[sum.max() - gap, sum.min() + gap])) } else { "0".into() };
    let (other, k) = (dice.pick(&["second", "second", "first"]), dice.number(-1..=3));
    (format!("{name}({length}, first, {other}, {rows}, {columns}, {pitch}, {start}, {k}, {initial})"), sum)
}

/// A header that counts so many columns or nearly, and the column in terms of its counter.
fn inner_header(dice: &Dice, columns: i64) -> (String, String) {
    let (ty, last, half) = (dice.pick(&["int", "int", "long", "unsigned"]), columns - 1, columns / 2);
    match dice.below(10) {
        0 => (format!("{ty} j = 0; j <= {last}; j += {}", dice.number(1..=3)), "j".into()),
        1 => (format!("{ty} j = 0; j != {columns}; j++"), "j".into()),
        2 => (format!("int j = {last}; j >= 0; j -= {}", dice.number(1..=2)), "j".into()),
        3 => (format!("{ty} j = {columns}; j > 0; j--"), "j - 1".into()),
        4 => (format!("int j = start; j < start + {columns}; j++"), "j - start".into()),
        5 => (format!("int j = k - {half}; j < k + {}; j++", columns - half), format!("j - k + {half}")),
        6 => ("int j = 0; j < columns; j++".into(), "j".into()),
        7 => (format!("int j = row % 4; j < {columns}; j++"), "j".into()),
        _ => (format!("{ty} j = 0; j < {columns}; j++"), "j".into()),
    }
}
