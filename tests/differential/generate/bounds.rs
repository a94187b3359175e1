//! Loops whose start, limit, stride and offset are kept in memory, where the loop itself may change them.
//!
//! An optimiser that tests such a loop before it starts must see every way to reach those numbers.

use super::dice::Dice;
use super::source::{Source, element};

const LENGTH: i64 = 100;
const KERNELS: usize = 8;

/// The numbers that steer a loop, in their order in each array that holds them.
const ROLES: [&str; 4] = ["from", "to", "stride", "shift"];

/// `$x` and `$y` are elements near the counter, and `$n` is one of the steering numbers.
const STATEMENTS: &[&str] =
    &["$x += $y;", "$x = $y + $n;", "$x = $n * $y;", "sum += $y;", "sum += $y * $n;", "$x = 3;"];

const SURPRISES: &[&str] =
    &["$n += 50;", "$n += 50;", "$n--;", "i -= 20;", "nudge();", "span = spans[0];", "copy = spans[0];", "continue;"];

pub fn program(dice: &Dice) -> Source {
    let mut source = Source::new();
    source.add(format!(
        "struct Span {{ int from, to, stride, shift; int items[{LENGTH}]; }};
        struct Span span, spans[2];
        int global_from, global_to, global_stride, global_shift, a[{LENGTH}], b[{LENGTH}], table[{LENGTH}];
        void nudge(void) {{ global_to = table[1] = span.to = spans[1].to = {LENGTH} + 1; }}
        void reset(int from, int to, int stride, int shift) {{
            unsigned digest = 0;
            for (int i = 0; i < {LENGTH}; i++) {{
                digest = digest * 3 + a[i] + b[i] + table[i] + span.items[i];
                a[i] = i % 7, b[i] = i % 5, table[i] = i % 3, span.items[i] = i % 4;
            }}
            printf(\"%u\\n\", digest);"
    ));
    for (position, role) in ROLES.iter().enumerate() {
        source.add(format!("global_{role} = table[{position}] = span.{role} = {role};\nspans[1].{role} = {role};"));
        source.add(format!("spans[0].{role} = {role} + 1;"));
    }
    source.add("}");
    (0..KERNELS).for_each(|index| kernel(dice, &mut source, index));
    source.add("int main(void) {");
    for index in 0..KERNELS {
        let to = if dice.dare() { LENGTH + 1 } else { LENGTH - dice.number(20..=30) };
        let stride = if dice.dare() { dice.pick(&[-1, 0, i32::MAX - 9]) } else { dice.pick(&[1, 1, 2, 5]) };
        source.add(format!("reset({}, {to}, {stride}, {});", dice.number(0..=6), dice.number(0..=4)));
        let [x, y] = [(); 2].map(|()| dice.pick(&["a", "a", "b", "b", "table", "span.items"]));
        let pick = if dice.dare() { 2 } else { 1 };
        source.add(format!("printf(\"%ld\\n\", kernel{index}({x}, {y}, table, {pick}));"));
    }
    source.add("reset(0, 0, 0, 0);\nreturn 0;\n}");
    source
}

fn kernel(dice: &Dice, source: &mut Source, index: usize) {
    source.add(format!(
        "long kernel{index}(int x[], int y[], int given[], int pick) {{
        int from = span.from, to = span.to, stride = span.stride, shift = span.shift, passes = 0;
        int own[4] = {{from, to, stride, shift}};
        struct Span copy = span;
        long sum = 0;"
    ));
    let [from, to, stride, shift] = [0, 1, 2, 3].map(|role| holder(dice, role));
    let stride = dice.pick(&["1", "1", "3", &stride]).to_owned();
    let (start, test, op) = match dice.below(4) {
        0 => (to.clone(), format!("i >= {from}"), '-'),
        1 => (from.clone(), format!("i <= {to} - 1"), '+'),
        _ => (from.clone(), format!("i < {to}"), '+'),
    };
    let step = dice.pick(&[format!("i {op}= {stride}"), format!("i = i {op} {stride}")]);
    let ty = dice.pick(&["int", "int", "int", "long", "short"]);
    let (header, footer) = match dice.below(3) {
        0 => (format!("{ty} i = {start};\nwhile ({test}) {{"), format!("{step};\n}}\nsum += i;")),
        1 => (format!("{ty} i;\nfor (i = {start}; {test}; {step}) {{"), "}\nsum += i;".into()),
        _ => (format!("for ({ty} i = {start}; {test}; {step}) {{"), "}".into()),
    };
    source.add(header);
    let surprise = dice.chance(0.4).then(|| dice.pick(SURPRISES));
    if surprise.is_some() || stride != "1" {
        source.add("if (++passes > 300) break;");
    }
    let near = || {
        let index = dice.pick(&["i".into(), format!("i + {shift}")]);
        element(dice.pick(&["x", "x", "y", "a", "span.items", "copy.items"]), &index, &LENGTH.to_string())
    };
    let number = || dice.pick(&[to.clone(), shift.clone(), holder(dice, dice.pick(&[1, 1, 2, 3]))]);
    if let Some(surprise) = surprise {
        source.add(format!("if (passes % 9 == 4) {}", surprise.replace("$n", &number())));
    }
    source.add(dice.pick(STATEMENTS).replace("$x", &near()).replace("$y", &near()).replace("$n", &number()));
    source.add(footer);
    source.add(format!("for (int k = 0; k < {LENGTH}; k++) sum += copy.items[k];\nreturn sum;\n}}"));
}

/// One of the places that start out with the number for a role.
fn holder(dice: &Dice, position: usize) -> String {
    let role = ROLES[position];
    dice.pick(&[
        role.into(),
        format!("global_{role}"),
        format!("table[{position}]"),
        format!("given[{position}]"),
        format!("given[{position}]"),
        format!("own[{position}]"),
        format!("span.{role}"),
        format!("copy.{role}"),
        format!("{}.{role}", element("spans", "pick", "2")),
    ])
}
