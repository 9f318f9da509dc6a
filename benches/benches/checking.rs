//! Checking properties that hold: alone, under fairness, and many at once.
#![allow(missing_docs, reason = "criterion's macros make undocumented items")]

use benches::checking::{PROPERTIES, server};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use ltl::{BatchChecker, Checker, Fairness, Formula};

fn parse(text: &str) -> Formula {
    text.parse().expect("the formula is well formed")
}

fn one_property(criterion: &mut Criterion) {
    let checker = |text| Checker::new(&parse(text)).unwrap();
    let response = || checker("G(request -> F reply)");
    let justice = Fairness::new().justice(&parse("progress")).unwrap();
    let compassion = Fairness::new().compassion(&parse("retry"), &parse("progress")).unwrap();
    let mut checkers = PROPERTIES.map(|(kind, text)| (kind, checker(text))).to_vec();
    checkers.push(("justice", response().fairness(justice)));
    checkers.push(("compassion", response().fairness(compassion)));

    let mut group = criterion.benchmark_group("check");
    for states in [10_000, 100_000] {
        let model = server(states, 7);
        group.sample_size(10).throughput(Throughput::Elements(states as u64));
        for (kind, checker) in &checkers {
            group.bench_function(BenchmarkId::new(*kind, states), |bencher| {
                bencher.iter(|| assert!(checker.check(&model).unwrap().holds()));
            });
        }
    }
}

fn many_properties(criterion: &mut Criterion) {
    let (model, names) = (server(10_000, 7), ["request", "reply", "progress", "retry"]);
    let shapes = |(a, b)| {
        [format!("G({a} -> F({b} | retry))"), format!("G !({a} & {b})"), format!("{a} W !{b}")]
    };
    let pairs = names.into_iter().flat_map(|a| names.map(|b| (a, b)));
    let formulas: Vec<Formula> = pairs.flat_map(shapes).map(|text| parse(&text)).collect();

    let mut group = criterion.benchmark_group("48 formulas");
    group.sample_size(10).bench_function("one at a time", |bencher| {
        bencher.iter(|| Vec::from_iter(formulas.iter().map(|formula| ltl::check(&model, formula))));
    });
    group.bench_function("as a batch", |bencher| {
        bencher.iter(|| BatchChecker::new(&formulas).check(&model));
    });
}

criterion_group!(benches, one_property, many_properties);
criterion_main!(benches);
