//! Each stage of an audit, on simulated deployments of two sizes.

use benches::{Deployment, LOG_FORMAT, Medium, Story};
use criterion::{BatchSize, BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

fn pipeline(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("pipeline");
    group.sample_size(10);
    let format: cktail::Format = LOG_FORMAT.parse().unwrap();
    for rounds in [100, 1000] {
        let deployment = Deployment::new(1, Story::routines()).rounds(rounds);
        let (mut text, mut capture) = (Vec::new(), Vec::new());
        let events = deployment.write(Medium::Log, &mut text).unwrap();
        deployment.write(Medium::Capture, &mut capture).unwrap();
        let text = String::from_utf8(text).unwrap();
        let log = format.read_str(&text).unwrap();
        let system = cktail::learn(log.clone()).unwrap();
        let id = |stage| BenchmarkId::new(stage, events);

        group.throughput(Throughput::Elements(events));
        group.bench_function(id("read log"), |b| b.iter(|| format.read_str(&text).unwrap()));
        group.bench_function(id("read capture"), |b| {
            b.iter(|| cktail::Inputs::new().read_from("capture", &capture[..]).unwrap());
        });
        group.bench_function(id("learn"), |b| {
            b.iter_batched(
                || log.clone(),
                |log| cktail::learn(log).unwrap(),
                BatchSize::LargeInput,
            );
        });
        group.bench_function(id("audit"), |b| b.iter(|| ltl::audit::audit(&system).unwrap()));
    }
    group.finish();
}

criterion_group!(benches, pipeline);
criterion_main!(benches);
