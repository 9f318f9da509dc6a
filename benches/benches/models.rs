//! Operations on models, at the usual size and at ten times that.

use std::time::Duration;

use benches::models::{Sessions, chain, guesser, redundant, ring};
use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use lts::{Actions, Budget, Coverage, Equivalence, Lts};

/// Times `job` on the input that `make` gives for each size. Only what is selected is made.
fn measure<I, O>(c: &mut Criterion, name: &str, make: impl Fn(usize) -> I, job: impl Fn(&I) -> O) {
    // Without `--bench` this is a test run, which only shows that the jobs work.
    let is_timed = std::env::args().any(|argument| argument == "--bench");
    let mut group = c.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(100)).measurement_time(Duration::from_secs(1));
    for &size in if is_timed { &[100_000, 1_000_000][..] } else { &[1000] } {
        let input = std::cell::LazyCell::new(|| make(size));
        group.bench_function(size.to_string(), |bencher| {
            let input = &*input;
            bencher.iter(|| job(input));
        });
    }
}

fn files(c: &mut Criterion) {
    let model = |states| redundant(1, states, true);
    measure(c, "write aut", model, Lts::to_aut);
    measure(c, "write dot", model, Lts::to_dot);
    measure(c, "read aut", |n| model(n).to_aut(), |text| Lts::from_aut(text).unwrap());
    measure(c, "read dot", |n| model(n).to_dot(), |text| Lts::from_dot(text).unwrap());
}

fn operations(c: &mut Criterion) {
    let budget = &Budget::new();
    let rings = |states: usize| ["left", "right"].map(|name| ring(states.isqrt(), name));
    measure(c, "compose", rings, |[a, b]| {
        a.parallel(b).hide(["tick"]).unwrap().to_lts(budget).unwrap()
    });
    measure(c, "determinise", guesser, |model| model.determinise(budget).unwrap());

    let strong = |model: &Lts| model.minimise(Equivalence::Strong, budget).unwrap();
    let branching = |model: &Lts| model.minimise(Equivalence::Branching, budget).unwrap();
    measure(c, "strong random", |n| redundant(1, n, false), strong);
    measure(c, "strong chain", |n| chain(n, &["a"]), strong);
    measure(c, "branching random", |n| redundant(1, n, true), branching);
    measure(c, "branching chain", |n| chain(n, &["a", "tau"]), branching);

    let with_minimal = |states| {
        let model = redundant(1, states, true);
        (branching(&model), model)
    };
    measure(c, "equivalence", with_minimal, |(a, b)| {
        assert_eq!(a.distinguishing_trace(b, budget), Ok(None))
    });
    let chains = |states| (chain(states + 1, &["a"]), chain(states, &["a"]));
    measure(c, "inclusion", chains, |(a, b)| a.trace_not_in(b, budget).unwrap().unwrap());

    for (name, coverage) in [
        ("cover states", Coverage::States),
        ("cover transitions", Coverage::Transitions),
        ("cover pairs", Coverage::TransitionPairs),
    ] {
        measure(
            c,
            name,
            |n| redundant(1, n, false),
            |m| m.test_sequences(coverage, budget).unwrap(),
        );
    }
}

fn learning(c: &mut Criterion) {
    let sessions = |count| Sessions::new(1, count, 8);
    measure(c, "ktail", sessions, |s| cktail::ktail(s.words(), 2, &Budget::new()).unwrap());
}

criterion_group!(all, files, operations, learning);
criterion_main!(all);
