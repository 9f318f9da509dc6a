//! Files of models and operations on them, against naive twins and outside tools.

mod coverage;
mod formats;
mod naive;
mod reduction;
mod tools;
mod views;

use proptest::test_runner::{Config, RngSeed};

fn config() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        cases: 1000,
        ..Config::default()
    }
}
