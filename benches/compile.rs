//! A checked model to a circuit for each of its outcomes.

#![allow(clippy::unwrap_used)]

mod models;

use std::hint::black_box;

use authlens_solver::Query;
use criterion::{Criterion, criterion_group, criterion_main};

fn compile(criterion: &mut Criterion) {
    let texts = [
        ("organisation-100", models::organisation(100)),
        ("organisation-1000", models::organisation(1_000)),
        ("ring-1000", models::ring(1_000)),
        ("random-50-1000", models::random_choices(50, 1_000, 80)),
    ];
    let mut group = criterion.benchmark_group("compile");
    for (name, text) in texts {
        let model = models::model(&text);
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let analysis = models::analysis(&model);
                for outcome in model.outcomes.ids() {
                    black_box(analysis.search(outcome, &Query::default()).unwrap());
                }
            });
        });
    }
    group.finish();
}

criterion_group!(benches, compile);
criterion_main!(benches);
