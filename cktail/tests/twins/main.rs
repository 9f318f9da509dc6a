//! Each algorithm against a naive version of its definition, on random logs.

mod dependencies;
mod ktail;
mod logs;
mod pairing;
mod sessions;
mod system;

use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
