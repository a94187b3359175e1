//! Code that tempts a range analysis to drop a check that is needed.
//!
//! Each function is called with every one of a list of inputs. It is safe for all of them, or misses that by a hair.

use super::dice::Dice;
use super::source::{Source, element};
use super::types::INT;

/// Bodies for `long f(int x, int y)`, with a `long sum` and an `int t[N]`, where `N` is from 8 to 100.
/// `⟨safe¦daring⟩` is a choice; the daring form usually faults for some input.
const TEMPTATIONS: &[&str] = &[
    // A test, and then a change.
    "if (x >= 0 && x < N) {\n⟨x /= 2¦x++⟩;\nsum = t[x];\n}",
    "if (x >= 0 && x < N) {\nif (y > 0) x = ⟨N - 1 - x¦N - x⟩;\nsum = t[x];\n}",
    "if (x >= 0 && x < N && (x += ⟨0¦1⟩) > 0) sum = t[x];",
    "if (x >= 0 && x < N) {\nfor (int i = 0; i < 3; i++) {\nsum += t[x];\nx = ⟨x / 2¦x - 1⟩;\n}\n}",
    "shared = x;\nif (shared >= 0 && shared < N ⟨- 1¦⟩) {\nbump();\nsum = t[shared];\n}",
    "shared = x;\nif (shared >= 0 && shared < N ⟨- 1¦⟩ && bump()) sum = t[shared];",
    "t[0] = x;\nif (t[0] >= 0 && t[0] < N) {\nt[y & 1] = ⟨N - 1¦N⟩;\nsum = t[t[0]];\n}",
    "if (x > 0 && x < N) sum = t[x--];\nelse x = 1;\nsum += t[⟨x¦x - 1⟩];",
    // A test that proves less than it seems to.
    "if (⟨(unsigned)x¦x⟩ < N) sum = t[x];",
    "if (x < 0 || x ⟨>=¦>⟩ N) return -1;\nsum = t[x];",
    "if (x >= 0 ⟨&&¦||⟩ x < N) sum = t[x];",
    "if (!(x < 0 ⟨||¦&&⟩ N <= x)) sum = t[x];",
    "if (x >= 0 && x < N) sum = 1;\nelse x = ⟨0¦-1⟩;\nsum += t[x];",
    "if (⟨(unsigned)¦(unsigned char)⟩x < N) sum = t[x];",
    "long wide = x * 4294967296l + 1;\nif (⟨wide¦(int)wide⟩ == 1) sum = t[wide];",
    "if (x ⟨> 0¦> 0u⟩ && x < N) sum = t[x];",
    "if (y >= 0 && y <= N && x >= 0 && x ⟨<¦<=⟩ y) sum = t[x];",
    "sum = t[x < 0 ? 0 : x > N - 1 ? ⟨N - 1¦N⟩ : x];",
    "double real = x;\nreal = real / real * 3;\nif (⟨real >= 0 && real < N¦!(real < 0 || real >= N)⟩) sum = t[(int)real];",
    "switch (x) {\ncase 1: x = ⟨N - 1¦N⟩;\ncase 2: sum = t[x];\nbreak;\ndefault: sum = 7;\n}",
    // Operators and narrow types.
    "sum = t[⟨(unsigned)¦⟩x % N];",
    "if (x < 0 ⟨&& x >= -2147483647¦⟩) x = -x;\nif (x >= 0) sum = t[x % N];",
    "sum = t[⟨x & 7¦x & y⟩];",
    "sum = t[⟨(unsigned)¦⟩x >> 29];",
    "⟨unsigned ¦⟩char small = x;\nsum = t[small / 32];",
    "unsigned short u = x, v = y;\nsum = ⟨(long)¦⟩u * v;",
    "unsigned u = x & 7;\nif (⟨u > 0 && ¦⟩u < N) sum = t[u - 1];",
    "char small = x & 127;\nsmall += ⟨0¦1⟩;\nsum = t[small / 16];",
    "sum = t[((x & 7) << ⟨28¦29⟩) >> 29];",
    "if (x < 2147483647 ⟨- 1¦⟩) sum = x + 2;",
    "if (y != 0 ⟨&& y != -1¦⟩) sum = x / y;",
    "if (y ⟨>¦>=⟩ 0) sum = x % y;",
    "if (y >= 0 && y ⟨<¦<=⟩ 32) sum = x >> y;",
    "sum = ⟨1l¦1⟩ << (x & 63);",
    "float near = x;\nif (near ⟨<¦<=⟩ 2147483647) sum = (int)near;",
    // Loops that change their counter or their bound, or are left early.
    "int n = N - 2;\nfor (int i = 0; i < n; i++) {\nif (i == x) n += ⟨2¦3⟩;\nsum += t[i];\n}",
    "int n = N;\nfor (int i = 0; i < n; i++) {\nif (i == x) n--;\nsum += t[n - ⟨1¦2⟩ - i + (i == x)];\n}",
    "for (int i = 0; i < N; i++) {\nif (i == x) i += ⟨i < N - 1¦1⟩;\nsum += t[i];\n}",
    "shared = N - ⟨1¦0⟩;\nfor (int i = 0; i < shared; i++) {\nif (i == x) bump();\nsum += t[i];\n}",
    "int i = 0;\nfor (; i < N ⟨- 1¦⟩; i++) {\nif (i == x) break;\n}\nsum = t[i];",
    "int i = 0;\nwhile (i < N) {\ni++;\nif (i == ⟨N¦N + x % 2⟩) continue;\nsum += t[i];\n}",
    "int i = x;\nif (i >= 0 && i ⟨<¦<=⟩ N) do {\nsum += t[i];\n} while (++i < N);",
    "for (int i = 0, j = 0; i < N; i++, j++) {\nsum += t[j];\nif (i == x) j ⟨-= j > 0¦++⟩;\n}",
    "for (unsigned i = N - 1; i ⟨>¦>=⟩ 0; i--) sum += t[i];",
    "for (char i = 120; i < ⟨127¦200⟩; i++) sum += t[i - 120];",
    "for (int i = 2147483640; i ⟨<¦<=⟩ x; i++) sum++;",
    "for (int i = 0; i < N; i += (y & 3) + 1) sum += t[⟨i¦i + (y & 3)⟩];",
    "for (int i = 0; i < N; i++) {\nfor (int j = 0; j ⟨<¦<=⟩ i; j++) sum += t[j + 1];\n}",
    "int step = 1;\nfor (int i = 0; i < N; i += step) {\nsum += t[i];\nif (i == x) step = ⟨2¦-2⟩;\n}",
    "int total = 2147483647 - N;\nfor (int i = 0; i < N; i++) total += ⟨1¦1 + (i == x)⟩;\nsum = total;",
];

const FUNCTIONS: usize = 8;

pub fn program(dice: &Dice) -> Source {
    let length = dice.pick(&[8, 16, dice.number(8..=100)]);
    let inputs = inputs(dice, length as i32);
    let list: Vec<_> = inputs.iter().map(|&input| INT.spell(input.into())).collect();
    let mut source = Source::new();
    source
        .add(format!("int inputs[] = {{{}}};\nint shared;\nint bump(void) {{\nreturn ++shared;\n}}", list.join(", ")));
    for index in 0..FUNCTIONS {
        source.add(format!("long tempt{index}(int x, int y) {{\nlong sum = 0;"));
        source.add(if dice.chance(0.3) { exact_edge(dice, &inputs) } else { temptation(dice, length) });
        source.add("return sum;\n}");
    }
    source.add("int main(void) {");
    for index in 0..FUNCTIONS {
        source.add(format!(
            r#"for (int i = 0; i < {0}; i++) {{
                unsigned long digest = 0;
                for (int j = 0; j < {0}; j++) digest = digest * 31 + tempt{index}(inputs[i], inputs[j]);
                printf("{index}: %d gives %lu\n", inputs[i], digest);
            }}"#,
            inputs.len()
        ));
    }
    source.add("return 0;\n}");
    source
}

/// The harmless ones come first, so that there is output before a fault.
fn inputs(dice: &Dice, length: i32) -> Vec<i32> {
    let mut inputs = vec![3, 2, 1, 0, length - 2, length - 1, length, length + 1, 32, 127, 128, 255, 256, 65535];
    inputs.extend([-1, -2, -128, -length, i32::MAX - 1, i32::MAX, i32::MIN + 1, i32::MIN]);
    inputs.extend((0..6).map(|_| dice.number(i32::MIN.into()..=i32::MAX.into()) as i32));
    inputs
}

fn temptation(dice: &Dice, length: i64) -> String {
    let choice = usize::from(dice.dare());
    let parts = dice.pick(TEMPTATIONS).split(['⟨', '⟩']);
    let body: String = parts.map(|part| part.split('¦').nth(choice).unwrap_or(part)).collect();
    let (size, n) = match dice.below(3) {
        0 => (format!("int size = {length};\n"), "size".into()),
        _ => (String::new(), length.to_string()),
    };
    format!("{size}int t[N];\nfor (int i = 0; i < N; i++) t[i] = i * 7 % 5;\n{body}").replace('N', &n)
}

/// Puts `x` through a few operators, and uses the result so that its extreme values only just fit, or only just don't.
fn exact_edge(dice: &Dice, inputs: &[i32]) -> String {
    let (mut text, mut values) = ("x".to_string(), inputs.to_vec());
    for _ in 0..2 + dice.below(4) {
        let (form, apply) = step(dice);
        if let Some(results) = values.iter().map(|&value| apply(value)).collect() {
            (text, values) = (form.replace('v', &text), results);
        }
    }
    let (low, high) = (values.iter().min().unwrap(), values.iter().max().unwrap());
    let (low, high, slip) = (i128::from(*low), i128::from(*high), i128::from(dice.dare()));
    let value = format!("int value = {text};\n");
    match dice.below(4) {
        0 if high > 0 => format!("{value}sum = value + {};", INT.max() - high + slip),
        1 if low < -1 => format!("{value}sum = value - {};", low - INT.min() + slip),
        2 => format!("{value}sum = 1000 / (value - ({}l));", dice.pick(&[low - 1 + slip, high + 1 - slip])),
        _ if high - low < 70_000 => {
            let (first, length) = (low + dice.pick(&[slip, -slip]), (high - low + 1).to_string());
            format!(
                "{value}static int t[{length}];\nsum = ++{};",
                element("t", &format!("value - ({first}l)"), &length)
            )
        }
        _ => format!("{value}sum = 1 << (value - ({}l)) / {};", low - slip * (high - low), (high - low) / 32 + 1),
    }
}

type Step = (String, Box<dyn Fn(i32) -> Option<i32>>);

/// An operator on an `int v`, as text and as what it computes.
fn step(dice: &Dice) -> Step {
    let k = dice.pick(&[dice.number(1..=9), dice.number(1..=300), 255, -1, -8]) as i32;
    let count = dice.number(1..=31) as u32;
    match dice.below(14) {
        0 | 1 if k != -1 => (format!("(v % {k})"), Box::new(move |v| v.checked_rem(k))),
        2 => (format!("(v / {k})"), Box::new(move |v| v.checked_div(k))),
        3 => (format!("(v >> {count})"), Box::new(move |v| Some(v >> count))),
        4 => (format!("(v << {count})"), Box::new(move |v| Some(v << count))),
        5 => (format!("(v | {k})"), Box::new(move |v| Some(v | k))),
        6 => (format!("(v ^ {k})"), Box::new(move |v| Some(v ^ k))),
        7 => (format!("(v * {k})"), Box::new(move |v| v.checked_mul(k))),
        8 => (format!("({k} - v)"), Box::new(move |v| k.checked_sub(v))),
        9 => ("(~v)".into(), Box::new(|v| Some(!v))),
        10 => ("((char)v)".into(), Box::new(|v| Some((v as i8).into()))),
        11 => ("((unsigned short)v)".into(), Box::new(|v| Some((v as u16).into()))),
        _ => (format!("(v & {k})"), Box::new(move |v| Some(v & k))),
    }
}
