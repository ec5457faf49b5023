//! No bytes crash the proof checker, and no proof refutes a formula that has a model.
//!
//! An input is a formula, `|`, and a proof.

#![no_main]

use authlens_solver::Budget;
use authlens_solver::certificate::check_refutation;

const MOST_VARIABLES: u32 = 8;

/// By trying every assignment. False for a formula that is too large for that.
fn surely_has_model(formula: &[u8]) -> bool {
    let text = String::from_utf8_lossy(formula);
    let lines = text.split(['\n', '\r']).filter(|line| !line.trim_start().starts_with(['c', 'p']));
    let small = |word: &str| word.parse::<i32>().ok().filter(|literal| literal.unsigned_abs() <= MOST_VARIABLES);
    let Some(literals) = lines.flat_map(str::split_whitespace).map(small).collect::<Option<Vec<i32>>>() else {
        return false;
    };
    (0..2_u32 << MOST_VARIABLES).any(|assignment| {
        let holds = |&literal: &i32| literal != 0 && (assignment >> literal.unsigned_abs() & 1 == 1) == (literal > 0);
        literals.split_inclusive(|&literal| literal == 0).all(|clause| clause.iter().any(holds))
    })
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |&byte| byte == b'|');
    let (formula, proof) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    if let Ok(Ok(())) = check_refutation(formula, proof, &Budget::default()) {
        assert!(!surely_has_model(formula), "a formula with a model was refuted");
    }
});
