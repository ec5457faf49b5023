//! Listing every minimal set on one thread, with each engine that suits the model.

#![allow(clippy::unwrap_used)]

mod models;

use std::hint::black_box;

use authlens_grammar::model::Id;
use authlens_solver::Engine::{Auto, Bitset, Sat, Zdd};
use authlens_solver::{Engine, Kind, Query, Search};
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};

/// Returns the number of sets.
fn list(search: &Search) -> u64 {
    let mut sets = 0;
    let render = |set: &[u32], out: &mut Vec<u8>| out.push(black_box(set).len() as u8);
    let listing = search.stream(&render, &mut |bytes| {
        sets += bytes.len() as u64;
        true
    });
    assert!(listing.complete);
    sets
}

fn enumerate(criterion: &mut Criterion) {
    let workloads: [(_, _, _, &[Engine]); _] = [
        ("random-16-20", models::random_choices(16, 20, 30), Kind::Coalitions, &[Auto, Bitset, Zdd, Sat]),
        ("random-30-40", models::random_choices(30, 40, 30), Kind::Coalitions, &[Auto, Bitset, Zdd]),
        ("random-50-1000", models::random_choices(50, 1_000, 80), Kind::Coalitions, &[Auto, Bitset]),
        // These need no search, so the engine makes no difference: they time the streaming.
        ("5-of-30", models::threshold(5, 30), Kind::Coalitions, &[Auto]),
        ("5-of-30-blockers", models::threshold(5, 30), Kind::Blockers, &[Auto]),
        ("matching-40", models::matching(20), Kind::Coalitions, &[Auto]),
    ];
    for (name, text, kind, engines) in workloads {
        let analysis = models::analysis(&models::model(&text));
        let search = |engine| analysis.search(Id::new(0), &Query { kind, engine, ..Query::default() }).unwrap();
        let sets = list(&search(Bitset));
        let mut group = criterion.benchmark_group(name);
        group.throughput(Throughput::Elements(sets)).sample_size(10);
        for &engine in engines {
            let id = BenchmarkId::from_parameter(format!("{engine:?}").to_lowercase());
            group.bench_function(id, |bencher| bencher.iter(|| assert_eq!(list(&search(engine)), sets)));
        }
        group.finish();
    }
}

criterion_group!(benches, enumerate);
criterion_main!(benches);
