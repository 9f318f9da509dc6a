//! Captures built byte by byte, read through the public reader.
#![cfg(feature = "pcap")]

mod build;
mod damage;
mod datagrams;
mod files;
mod seen;
mod streams;
mod tshark;
mod twins;
mod web;

use proptest::test_runner::{Config, RngSeed};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
