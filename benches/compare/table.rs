//! Markdown tables, printed a row at a time, and the figures in their cells.

pub fn table(caption: &str, columns: &[&str]) {
    println!("\n{caption}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(name: &str, cells: &[String]) {
    println!("| {name} | {} |", cells.join(" | "));
}

pub fn time(seconds: f64) -> String {
    if seconds >= 1.0 { figure(seconds, 2, " s") } else { figure(seconds * 1000.0, 1, " ms") }
}

pub fn memory(mebibytes: f64) -> String {
    figure(mebibytes, 0, " MiB")
}

pub fn ratio(value: f64) -> String {
    figure(value, 2, "×")
}

pub fn at_least(value: f64, goal: f64) -> String {
    verdict(value, value >= goal, &format!("≥ {goal}"))
}

pub fn at_most(value: f64, goal: f64) -> String {
    verdict(value, value <= goal, &format!("≤ {goal}"))
}

fn verdict(value: f64, is_met: bool, goal: &str) -> String {
    let word = match is_met {
        true => "met",
        false if value.is_nan() => "not measured",
        false => "**missed**",
    };
    format!("{} (goal {goal}: {word})", ratio(value))
}

fn figure(value: f64, decimals: usize, unit: &str) -> String {
    if value.is_nan() { "–".into() } else { format!("{value:.decimals$}{unit}") }
}

pub fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    (values.map(f64::ln).sum::<f64>() / count).exp()
}
