//! Translation, simplification, satisfiability and HOA, on random formulas and long conjunctions.

use benches::{independent_terms, random_formulas};
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use ltl::{Automaton, Formula};

fn translation(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("translation");
    group.sample_size(10);
    for size in [10, 30] {
        let formulas = random_formulas(1, 100, size);
        let id = |job| BenchmarkId::new(job, size);
        let translate = || formulas.iter().map(|f| Automaton::new(f).unwrap()).collect::<Vec<_>>();
        let hoa: String = translate().iter().map(Automaton::to_hoa).collect();
        group.bench_function(id("translate"), |b| b.iter(translate));
        group.bench_function(id("simplify"), |b| {
            b.iter(|| formulas.iter().map(Formula::simplify).collect::<Vec<_>>());
        });
        group.bench_function(id("satisfy"), |b| {
            b.iter(|| formulas.iter().filter(|f| f.is_satisfiable().unwrap()).count());
        });
        group.bench_function(id("read"), |b| b.iter(|| Automaton::from_hoa_stream(&hoa).count()));
    }
    for (name, term, count) in
        [("fairness", "GF p", 60), ("response", "G(p -> F q)", 6), ("refusal", "G(p -> F q)", 30)]
    {
        let formula = independent_terms(&term.parse().unwrap(), count);
        group
            .bench_function(BenchmarkId::new(name, count), |b| b.iter(|| Automaton::new(&formula)));
    }
    group.finish();
}

criterion_group!(benches, translation);
criterion_main!(benches);
