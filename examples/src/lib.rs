//! The programs are in `examples/`. This library compiles the code in the manual as tests.

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;
