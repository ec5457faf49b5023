//! Reviews each configuration of a model through the library.
//!
//! ```sh
//! cargo run --example review -- examples/bank.auth
//! ```

use authlens::{Budget, Error, Model, Query, Scenario, Verdict};

fn main() -> Result<(), Error> {
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "examples/bank.auth".into());
    let model = Model::load(path)?;

    for config in model.configs() {
        println!("config {config}");
        let analysis = model.analyze(&Scenario::config(config), &Budget::default())?;

        for outcome in model.outcomes() {
            println!("  {outcome} has {} minimal coalitions", analysis.count(outcome, &Query::new())?);
            for coalition in analysis.coalitions(outcome, &Query::new().limit(3))? {
                println!("    {coalition}");
            }
        }

        for assertion in model.assertions() {
            match analysis.prove(assertion)? {
                Verdict::Fails(found) => println!("  {assertion} fails for {}: {}", found.outcome(), found.members()),
                Verdict::Vacuous => println!("  {assertion} covers no case"),
                _ => println!("  {assertion} holds"),
            }
        }
    }
    Ok(())
}
