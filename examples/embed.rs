//! Runs Toy inside a Rust program: `cargo run --example embed`.

const SCRIPT: &str = "
void log_step(int step, double value)

// Replaces each sample by the mean of a window that starts there.
void smooth(double samples[], int window) {
    for (int i = 0; i + window <= len(samples); i++) {
        double sum = 0
        for (int j = 0; j < window; j++) sum += samples[i + j]
        samples[i] = sum / window
        log_step(i, samples[i])
    }
}
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let compiler = toyc::Compiler::new()
        .name("smooth.toy")
        .host("log_step", |step: i32, value: f64| println!("step {step}: {value}"));
    let program = compiler.compile(SCRIPT)?;
    let smooth = program.function::<(&mut [f64], i32), ()>("smooth")?;

    let mut samples = [1.0, 3.0, 8.0, 4.0];
    smooth.call((&mut samples, 2))?;
    println!("{samples:?}");

    // A window of 0 makes the script go one element too far. The host is told, and goes on.
    let error = smooth.call((&mut [], 0)).unwrap_err();
    println!("{error}");
    Ok(())
}
