//! The trusted base: the plain evaluator, which rechecks what the search finds, and the DRAT checker.
//!
//! Of [`instance`](crate::instance) it uses membership and the scenario's values. It uses no symmetry, no circuit and
//! nothing of the compiler or the SAT solver, so that it cannot share a fault with them. It searches for no run: it
//! replays the one that a [`Guide`] offers, and takes its word only that there is none.

mod dimacs;
mod drat;
mod evaluate;
mod flaw;
mod propagate;
mod replay;
mod runs;
mod scope;

pub(crate) use dimacs::formula as read_formula;
pub(crate) use drat::check as check_drat;
pub use drat::check_refutation;
pub(crate) use evaluate::Evaluator;
pub use flaw::{Flaw, Part};
pub(crate) use replay::{Evidence, breaks};
pub(crate) use runs::{Guide, Quest, Replayed, Taken};
pub(crate) use scope::{Fact, Request, Scope, Situation, Valuation};

#[cfg(test)]
mod tests {
    #[test]
    fn the_trusted_base_uses_no_search_and_no_symmetry() {
        const ALLOWED: [&str; 6] = ["budget", "deeper", "error", "instance", "state", "syntax"];
        for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/check")).unwrap() {
            let path = file.unwrap().path();
            let text = std::fs::read_to_string(&path).unwrap();
            let code = text.split("#[cfg(test)]").next().unwrap();
            for used in code.split("crate::").skip(1) {
                let module = used.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
                assert!(ALLOWED.contains(&module), "{} uses `{module}`", path.display());
            }
            assert!(!code.contains(".cells"), "{} uses cells", path.display());
        }
    }
}
