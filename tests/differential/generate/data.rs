//! Loops whose checks depend on data: the kind that an optimiser speculates, or settles from what is ever stored.
//!
//! The data is small, or large enough to look dangerous, and now and then one value part-way does overflow. It gets
//! into the arrays in each of the ways that an analysis of the whole program must follow.

use super::dice::Dice;
use super::source::{Source, element, print};
use super::types::{INT, LONG, SHORT, Scalar, UNSIGNED_LONG};

/// `$x` and `$y` are elements that are read, and `$z` is one that is written. The arrays may be one and the same.
const STATEMENTS: &[&str] = &[
    "$z = $x + $y;",
    "$z -= $x;",
    "$z += k * $y;",
    "$z = (3 * $z + $x) >> 2;",
    "$z = ($x - k) / 2 + $y % 7;",
    "$z = $x * ($y & 7) - i;",
    "$z = -$x;",
    "$z = (int)($x * 0.75 + k);",
    "$z = (int)((double)$x * k);",
    "if ($x > $y) $z = $x - 1; else $z = $y + 1;",
    "$z = $x + $y > k ? $x : k - $y;",
    "sum += $x;",
    "sum -= $x * ($y % 4);",
    "if ($x > k) sum += $x;",
    "if ($x < level) { sum -= $x + k; level--; } else { sum += $x - k; level++; }",
    "sum = sum + $x > 0 ? sum + $x : 0;",
    "level += $x % 3; sum += level;",
    "if ($x + 1 > i) sum ^= $y;",
    "for (int d = 0; d < 3; d++) sum += $w;",
    "for (int d = 2; d >= 0; d -= 2) { if (d == k) continue; $z += $w / 2; }",
    "sum += mean(a, 9) > $x;",
    "if (i % 50 == 7) $z = mean(b, k + 2) + 1;",
    "if ($x > 5) sum += root(k * 30 + 100);",
    "sum += scaled($x, k);",
    "$z = $x ^ $y;",
    "level = $x; if (level > sum % 7) sum += level; else sum -= k;",
    "level = $x; if (level > 0 && sum % 3 != 0) sum = sum * 2 - level; sum %= 100000;",
    "level = level % 2 == 0 ? level >> 1 : 3 * level + 1; level += $x;",
    "sum += (int)((long)$x * $y >> 8);",
    "$z = ($x & 255) * ($y & 15) + level;",
    "if ($x > sum) sum = $x;",
    "sum ^= $x >> 1; level |= $y & 3; $z = k & $y;",
    "if (i % 20 == 3) sum ^= forked($x / 8, k + 3);",
];

/// Each stores `$v` at `$i` in the array `$a`.
const WAYS_TO_STORE: &[&str] = &[
    "$a[$i] = $v;",
    "put($a, $i, $v);",
    "put_later($a, $i, $v, 2);",
    "held = $v; $a[$i] = held;",
    "{ struct Box one = { $v }; box = one; $a[$i] = box.item; }",
    "$a[$i] = same($v, 1);",
];

pub fn program(dice: &Dice) -> Source {
    let (ty, length) = (dice.pick(&[INT, INT, INT, INT, LONG, SHORT]), dice.pick(&[40, 100, 700, 2500]));
    let (mut source, name) = (Source::new(), ty.name);
    source.add(format!(
        "struct Box {{ {name} item; }};
        struct Box box;
        {name} first[{length}], second[{length}], third[{length}], held;
        void put({name} a[], int i, {name} value) {{ a[i] = value; }}
        void put_later({name} a[], int i, {name} value, int wait) {{
            if (wait > 0) put_later(a, i, value, wait - 1); else a[i] = value;
        }}
        {name} same({name} value, int wait) {{ while (wait > 0) wait--; return value; }}
        long scaled(long x, int k) {{ return x / 4 * k; }}
        long forked(long x, int n) {{ if (n <= 0) return x; return forked(x, n - 1) + forked(x - n, n - 2); }}
        int root(int n) {{ int r = 0; while (r * r < n) r++; return r; }}
        {name} mean({name} a[], int n) {{
            {name} total = 0;
            for (int i = 0; i < n; i++) total += a[i] / 16;
            return total / n;
        }}
        void show({name} a[]) {{
            unsigned long digest = 0;
            for (int i = 0; i < {length}; i++) digest = digest * 3 + a[i];
            {}
        }}",
        print("digest", UNSIGNED_LONG),
    ));
    let sums: Vec<_> = (0..4).map(|index| kernel(dice, &mut source, index, ty, length)).collect();
    buffer(dice, &mut source);
    source.add("int main(void) {");
    for (index, sum) in sums.into_iter().enumerate() {
        let arrays = ["first", "second", "third"];
        for array in arrays {
            fill(dice, &mut source, array, ty, length);
        }
        let [a, b, c] = if dice.chance(0.3) { arrays.map(|_| dice.pick(&arrays)) } else { arrays };
        let n = if dice.dare() { length + 1 } else { length - dice.pick(&[0, 0, 1, 13]) };
        let start = if dice.dare() { sum.spell(sum.max() - i128::from(dice.number(0..=3000))) } else { "0".into() };
        source.add(print(&format!("kernel{index}({a}, {b}, {c}, {n}, {}, {start})", dice.number(-1..=2)), sum));
        source.add(format!("show({c});"));
    }
    for _ in 0..4 {
        let reach = if dice.dare() { 1000 } else { dice.pick(&[0, 3, 32, 33, 200, 998, 999]) };
        source.add(print(&format!("buffer({}, {reach})", dice.pick(&[0, 5, 31, 32, 70, 600, 1000])), LONG));
    }
    source.add("return 0;\n}");
    source
}

/// Gives the type of its result.
fn kernel(dice: &Dice, source: &mut Source, index: usize, ty: Scalar, length: i64) -> Scalar {
    let (sum, name) = (ty.common(dice.pick(&[INT, INT, LONG])), ty.name);
    source.add(format!("{0} kernel{index}({name} a[], {name} b[], {name} c[], int n, int k, {0} sum) {{", sum.name));
    let (opening, closing, at) = dice.pick(&[
        ("for (int i = 0; i < n - 2; i++) {", "}", "i"),
        ("for (long i = 0; i != n - 2; ++i) {", "}", "i"),
        ("for (int i = n - 3; i >= 0; i--) {", "}", "i"),
        ("for (int i = 1; i + 3 <= n; i += 2) {", "}", "i"),
        ("for (int i = 0; i < n / 2 - 1; i++) {", "}", "2 * i"),
        ("for (int i = 0; i < n / 6 - 1; i++) {", "}", "6 * i"),
        ("int i = 0;\ndo {", "} while (++i < n - 2);", "i"),
    ]);
    source.add(format!("int level = k;\n{opening}"));
    for _ in 0..dice.pick(&[1, 1, 2, 3]) {
        let near = |array, offset: String| element(array, &format!("{at} + {offset}"), &length.to_string());
        let mut statement = dice.pick(STATEMENTS).replace("$w", &near("a", "d".into()));
        for (mark, array) in [("$x", "a"), ("$y", "b"), ("$z", "c")] {
            statement = statement.replace(mark, &near(array, dice.pick(&[0, 0, 1, 2]).to_string()));
        }
        source.add(statement);
    }
    source.add(format!("{closing}\nreturn sum;\n}}"));
    sum
}

fn fill(dice: &Dice, source: &mut Source, array: &str, ty: Scalar, length: i64) {
    let (step, lowest) = (dice.number(1..=60), dice.pick(&[-30, 0]));
    source.add(format!("for (int i = 0; i < {length}; i++) {array}[i] = (i * {step} + 5) % 61 + {lowest};"));
    let size = match () {
        () if dice.dare() => ty.max() - i128::from(dice.number(0..=20)),
        () if dice.chance(0.3) => ty.max().min(INT.max()) / dice.pick(&[16, 40, 3000, 20000]),
        () => return,
    };
    let (value, place) = (ty.spell(size * dice.pick(&[1, -1])), dice.number(0..=length - 1).to_string());
    source.add(dice.pick(WAYS_TO_STORE).replace("$a", array).replace("$i", &place).replace("$v", &value));
}

/// A large local array, of which a call uses some part. It dirties the stack for the next call.
fn buffer(dice: &Dice, source: &mut Source) {
    let cell = |index: &str| element("cells", index, "1000");
    source.add(format!("long buffer(int n, int reach) {{\nint cells[1000] = {{ {} }};", dice.pick(&[0, 7])));
    source.add("long total = 0;");
    for _ in 0..3 {
        source.add(match dice.below(5) {
            0 => format!("for (int i = 0; i < n; i++) {} += i + 1;", cell("i")),
            1 => format!("for (int i = reach; i >= 0; i--) total += {};", cell("i")),
            2 => format!("for (int i = 1; i < n; i *= 3) {} ^= {} + 1;", cell("i"), cell("i / 2")),
            3 => format!("for (int i = 0; i < n; i++) total ^= {} + {};", cell("reach"), cell("i")),
            _ => format!("{} += 5;", cell("reach")),
        });
    }
    source.add(format!("return total + {};\n}}", cell("reach / 2")));
}
