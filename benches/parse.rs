//! Text to syntax, and syntax to a checked model.

#![allow(clippy::unwrap_used)]

mod models;

use authlens_grammar::Extras;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

fn parse(criterion: &mut Criterion) {
    let texts =
        [("organisation-1000", models::organisation(1_000)), ("random-50-1000", models::random_choices(50, 1_000, 80))];
    for (name, text) in texts {
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Bytes(text.len() as u64));
        group.bench_function("parse", |bencher| bencher.iter(|| models::read(&text)));
        let program = models::read(&text);
        group.bench_function("check", |bencher| {
            bencher.iter(|| authlens_grammar::check(&program, &Extras::default()).unwrap());
        });
        group.finish();
    }
}

criterion_group!(benches, parse);
criterion_main!(benches);
