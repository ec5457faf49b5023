//! Some values of a state variable, over which an answer is the same.

use std::fmt;
use std::ops::RangeInclusive;

use authlens_grammar::model::{Type, Value, VariableKind};
use authlens_grammar::{Diagnostic, Model};
use authlens_solver as solver;

use crate::resolved::Directory;
use crate::words::band_label;

/// Some values of one state variable. It displays as `age <= 143`, `shift in {day, night}` or `any age`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Band {
    variable: String,
    ranges: Vec<(Value, Value)>,
    /// Empty for an integer.
    values: Vec<String>,
    condition: String,
    label: String,
}

impl Band {
    pub(crate) fn new(model: &Model, band: &solver::Band) -> Self {
        let variable = &model.variables[band.variable];
        Self {
            variable: variable.name.text.clone(),
            ranges: band.ranges.clone(),
            values: match variable.ty {
                Type::Range(..) => Vec::new(),
                _ => band.values().map(|value| variable.ty.show(value)).collect(),
            },
            condition: band.condition(model).unwrap_or_else(|| "true".to_owned()),
            label: band_label(model, band),
        }
    }

    /// It may have come from another model, where the same numbers stand for other values.
    pub(crate) fn resolve(&self, names: &Directory) -> Result<solver::Band, Diagnostic> {
        let variable = names.variable(&self.variable, VariableKind::State)?;
        let (band, ty) = (solver::Band { variable, ranges: self.ranges.clone() }, &names.model.variables[variable].ty);
        let fits = self.ranges.iter().all(|&(low, high)| ty.bounds().0 <= low && high <= ty.bounds().1);
        match fits && Self::new(&names.model, &band).values == self.values {
            true => Ok(band),
            false => Err(Diagnostic::error("invalid-value", format!("`{self}` is a band of another model"))),
        }
    }

    /// The state variable's name.
    pub fn variable(&self) -> &str {
        &self.variable
    }

    /// The values of an integer. `None` for another type.
    pub fn range(&self) -> Option<RangeInclusive<u64>> {
        self.ranges.first().filter(|_| self.values.is_empty()).map(|&(low, high)| low..=high)
    }

    /// The values of a `bool` or of a named type, such as `true` or `night`. Empty for an integer.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &str> {
        self.values.iter().map(String::as_str)
    }

    /// The band as a condition for [`Scenario::given`](crate::Scenario::given), by which any question can be put to it.
    pub fn condition(&self) -> &str {
        &self.condition
    }
}

impl fmt::Display for Band {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.label)
    }
}
