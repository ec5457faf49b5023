//! Which configurations to answer for, and under which settings and conditions.

use std::sync::Arc;

use authlens_grammar::model::{Arena, Id, Value, Variable, VariableId, VariableKind};
use authlens_grammar::{Diagnostic, Extras};
use authlens_solver::{Budget, Scenario, Vacuity};

use super::names::Directory;
use crate::words::Premises;

#[derive(Clone, Copy)]
pub struct Selection<'a> {
    /// None stands for all.
    pub configs: &'a [String],
    pub settings: &'a [(String, String)],
    pub given: &'a [String],
    /// For open classes.
    pub sizes: &'a [(String, u64)],
}

impl Selection<'_> {
    pub fn extras(&self) -> Extras {
        Extras { given: self.given.to_vec(), sizes: self.sizes.to_vec(), ..Extras::default() }
    }

    /// What every heading of an answer about these models must name: each `--given`, and the last `--set` and
    /// `--size` of each setting and class that one of them has.
    pub fn premises(&self, models: &[&Directory]) -> Premises {
        let mut set: Vec<(String, String)> = Vec::new();
        for (name, value) in self.settings {
            set.extend(models.iter().find_map(|names| {
                let setting = names.variable(name, VariableKind::Setting).ok()?;
                let Variable { name, ty, .. } = &names.model.variables[setting];
                Some((name.text.clone(), ty.show(names.value(setting, value).ok()?)))
            }));
        }
        let sized = |(name, size): &(String, u64)| {
            let class = models.iter().find_map(|names| Some(&names.model.classes[names.open_class(name).ok()?]))?;
            Some((class.name.text.clone(), size.to_string()))
        };
        let sizes = last_of_each(self.sizes.iter().filter_map(sized).collect());
        Premises { set: last_of_each(set), sizes, given: self.given.to_vec(), assumed: Vec::new() }
    }

    /// Tells which claims prove nothing under these settings and conditions, whichever configurations are chosen.
    pub fn vacuity(&self, names: &Directory, budget: &Arc<Budget>) -> Result<Vacuity, Diagnostic> {
        Ok(Vacuity::new(Arc::clone(&names.model), self.overrides(names)?, Arc::clone(budget)))
    }

    /// The last value of each setting.
    pub fn overrides(&self, names: &Directory) -> Result<Vec<(VariableId, Value)>, Diagnostic> {
        Ok(self.scenarios(names)?.into_iter().take(1).flat_map(|scenario| scenario.overrides).collect())
    }

    pub fn scenarios(&self, names: &Directory) -> Result<Vec<Scenario>, Diagnostic> {
        Ok(self.resolve(&[names])?.into_iter().flatten().collect())
    }

    /// The scenarios of each model. A configuration or setting applies to the models that have it, and one must.
    pub fn resolve(&self, models: &[&Directory]) -> Result<Vec<Vec<Scenario>>, Diagnostic> {
        let mut configs = vec![Vec::new(); models.len()];
        for name in self.configs {
            for (model, config) in find_in_any(models, |names| names.config(name))? {
                configs[model].push(config);
            }
        }
        self.sizes.iter().try_for_each(|(name, _)| find_in_any(models, |names| names.open_class(name)).map(drop))?;
        let mut overrides = vec![Vec::new(); models.len()];
        for (name, value) in self.settings {
            for (model, setting) in find_in_any(models, |names| names.variable(name, VariableKind::Setting))? {
                overrides[model].retain(|(earlier, _)| *earlier != setting);
                overrides[model].push((setting, models[model].value(setting, value)?));
            }
        }
        let scenarios = models.iter().zip(configs).zip(overrides).map(|((names, named), overrides)| {
            let chosen =
                if self.configs.is_empty() { names.model.configs.ids().collect() } else { in_declaration_order(named) };
            chosen.into_iter().map(|config| Scenario { config, overrides: overrides.clone() }).collect()
        });
        Ok(scenarios.collect())
    }
}

/// The named declarations, each once and in declaration order; with no names, all of the table.
pub fn select<T>(
    table: &Arena<T>,
    names: &[String],
    find: impl Fn(&str) -> Result<Vec<Id<T>>, Diagnostic>,
) -> Result<Vec<Id<T>>, Diagnostic> {
    if names.is_empty() {
        return Ok(table.ids().collect());
    }
    names.iter().map(|name| find(name)).collect::<Result<Vec<_>, _>>().map(|ids| in_declaration_order(ids.concat()))
}

fn last_of_each(values: Vec<(String, String)>) -> Vec<(String, String)> {
    let is_last = |at: usize| values[at + 1..].iter().all(|(later, _)| *later != values[at].0);
    (0..values.len()).filter(|&at| is_last(at)).map(|at| values[at].clone()).collect()
}

fn in_declaration_order<T>(mut ids: Vec<Id<T>>) -> Vec<Id<T>> {
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// What `find` gives in each model that has it, with the model's position. If none has, the most helpful error.
fn find_in_any<T>(
    models: &[&Directory],
    find: impl Fn(&Directory) -> Result<T, Diagnostic>,
) -> Result<Vec<(usize, T)>, Diagnostic> {
    let (mut found, mut errors) = (Vec::new(), Vec::new());
    for (position, names) in models.iter().enumerate() {
        match find(names) {
            Ok(item) => found.push((position, item)),
            Err(error) => errors.push(error),
        }
    }
    let suggests = |error: &Diagnostic| error.help.as_ref().is_some_and(|help| help.ends_with('?'));
    match errors.into_iter().min_by_key(|error| !suggests(error)) {
        Some(error) if found.is_empty() => Err(error),
        _ => Ok(found),
    }
}
