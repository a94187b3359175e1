//! Every random choice, from one seed.

use std::cell::RefCell;
use std::ops::RangeInclusive;

pub struct Dice {
    rng: RefCell<fastrand::Rng>,
    risk: f64,
}

impl Dice {
    /// Half of all seeds never dare; the others do so with the probability `risk`.
    pub fn new(seed: u64, risk: f64) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let risk = if rng.bool() { risk } else { 0.0 };
        Self { rng: RefCell::new(rng), risk }
    }

    /// Dice for a part of the program with a risk of its own.
    pub fn with_risk(&self, risk: f64) -> Self {
        Self { rng: RefCell::new(self.rng.borrow_mut().fork()), risk }
    }

    /// Whether to write the form of an operation that may fault.
    pub fn dare(&self) -> bool {
        self.chance(self.risk)
    }

    pub fn chance(&self, probability: f64) -> bool {
        self.rng.borrow_mut().f64() < probability
    }

    pub fn number(&self, range: RangeInclusive<i64>) -> i64 {
        self.rng.borrow_mut().i64(range)
    }

    pub fn below(&self, limit: usize) -> usize {
        self.rng.borrow_mut().usize(..limit)
    }

    pub fn pick<T: Clone>(&self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn pick_any<T>(&self, choices: impl Iterator<Item = T>) -> Option<T> {
        self.rng.borrow_mut().choice(choices.collect::<Vec<_>>())
    }
}
