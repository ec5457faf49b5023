//! The smallest changes of settings that make the assertions hold.

use authlens_grammar::Model;
use authlens_grammar::model::{AssertionId, ConfigId, Value, VariableId};
use authlens_solver::{Stopped, fix};

use crate::json::{self, Document};

/// Which settings [`Analysis::fix`](crate::Analysis::fix) may change. By default, all.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct FixOptions {
    pub(crate) only: Vec<String>,
    pub(crate) keep: Vec<String>,
    pub(crate) revoke: Option<String>,
}

impl FixOptions {
    /// Changes only the settings that are named in this way.
    pub fn only(mut self, setting: impl Into<String>) -> Self {
        self.only.push(setting.into());
        self
    }

    /// Does not change this setting.
    pub fn keep(mut self, setting: impl Into<String>) -> Self {
        self.keep.push(setting.into());
        self
    }

    /// Looks for the fewest rows of this table to delete, and changes no setting.
    pub fn revoke(mut self, table: impl Into<String>) -> Self {
        self.revoke = Some(table.into());
        self
    }
}

/// The assertions that fail in one configuration, and the ways to make them all hold.
#[derive(Clone, Debug)]
pub struct Repair {
    failing: Vec<String>,
    fixes: Vec<Fix>,
    is_complete: bool,
    json: String,
}

/// Changes of settings that make every assertion hold, and of which none can be left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    changes: Vec<(String, String)>,
    revoked: Vec<(String, usize)>,
    system_authority: Option<f64>,
    vacuous: Vec<String>,
    unrealizable: Vec<String>,
}

impl Repair {
    pub(crate) fn new(model: &Model, config: ConfigId, repair: &fix::Repair, stopped: Option<Stopped>) -> Self {
        let assertions = |ids: &[AssertionId]| ids.iter().map(|&id| model.assertions[id].name.text.clone()).collect();
        let change = |&(id, value): &(VariableId, Value)| {
            let setting = &model.variables[id];
            (setting.name.text.clone(), setting.ty.show(value))
        };
        let fixes = repair.fixes.iter().map(|fix| Fix {
            changes: fix.changes.iter().map(change).collect(),
            revoked: json::fix::revoked(model, fix).map(|(table, line)| (table.to_owned(), line)).collect(),
            system_authority: fix.system_authority,
            vacuous: assertions(&fix.vacuous),
            unrealizable: fix.unrealizable.iter().map(|&id| model.outcomes[id].name.text.clone()).collect(),
        });
        let mut document = Document::listing("fixes");
        document.add_field("configs", vec![json::fix::summary(model, config, repair)].into());
        Self {
            failing: assertions(&repair.failing),
            fixes: fixes.collect(),
            is_complete: stopped.is_none() && repair.sampled.is_empty(),
            json: document.with_results(repair.fixes.iter().map(|fix| json::fix::fix(model, config, fix)), stopped),
        }
    }

    /// The assertions that fail before any change.
    pub fn failing(&self) -> impl Iterator<Item = &str> {
        self.failing.iter().map(String::as_str)
    }

    /// Fewest changes first, then in declaration order. There is none if nothing fails, or if nothing helps.
    pub fn fixes(&self) -> &[Fix] {
        &self.fixes
    }

    /// False if a fix may be missing, as when an integer setting has too many cut points to try them all.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    /// What `fix --format json` prints.
    pub fn to_json(&self) -> String {
        self.json.clone()
    }
}

impl Fix {
    /// Each setting with its new value, as [`Scenario::set`](crate::Scenario::set) takes them.
    pub fn changes(&self) -> impl Iterator<Item = (&str, &str)> {
        self.changes.iter().map(|(setting, value)| (setting.as_str(), value.as_str()))
    }

    /// Each row to delete: its table, and its line in that table's file.
    pub fn revoked(&self) -> impl Iterator<Item = (&str, usize)> {
        self.revoked.iter().map(|(table, line)| (table.as_str(), *line))
    }

    /// The System Authority after the changes.
    pub fn system_authority(&self) -> Option<f64> {
        self.system_authority
    }

    /// The assertions that become vacuous.
    pub fn vacuous(&self) -> impl Iterator<Item = &str> {
        self.vacuous.iter().map(String::as_str)
    }

    /// The outcomes of positive weight that nobody can realise any more.
    pub fn unrealizable(&self) -> impl Iterator<Item = &str> {
        self.unrealizable.iter().map(String::as_str)
    }
}
