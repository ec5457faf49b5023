//! A band, as JSON.

use authlens_grammar::Model;
use authlens_grammar::model::Type;
use authlens_solver::Band;

use super::{Pairs, assignment, field};

/// The field `band`: an integer's `from` and `to`, or a list of values. They are written as in a state.
pub fn add_band(out: &mut Vec<u8>, model: &Model, band: &Band) {
    let shown = |value| assignment(model, (band.variable, value)).1;
    match (&model.variables[band.variable].ty, &band.ranges[..]) {
        (Type::Range(..), &[(low, high)]) => field(out, "band", &Pairs(|| [("from", shown(low)), ("to", shown(high))])),
        _ => field(out, "band", &band.values().map(shown).collect::<Vec<_>>()),
    }
}
