//! Checks each file named on the command line, and says how long reading and checking took.

use std::time::Instant;

use authlens_grammar::{DiskLoader, Extras, Root, check, read};

fn main() {
    let loader = DiskLoader::new(|_| None, &[]);
    for path in std::env::args().skip(1) {
        let start = Instant::now();
        let program = read(Root::Path(path.clone().into()), &loader);
        let reading = start.elapsed();
        let checked = check(&program, &Extras::default());
        let total = start.elapsed();
        let bytes: usize = program.sources().ids().map(|file| program.sources().text(file).len()).sum();
        let speed = bytes as f64 / 1e6 / total.as_secs_f64();
        match checked {
            Ok(_) => println!("{path}: read {reading:.1?}, check {:.1?}, {speed:.0} MB/s", total - reading),
            Err(failure) => println!("{failure}"),
        }
    }
}
