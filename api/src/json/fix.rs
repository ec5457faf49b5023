//! Fixes as JSON.

use authlens_grammar::Model;
use authlens_grammar::model::{AssertionId, ConfigId};
use authlens_solver::fix::{Fix, Repair};
use serde_json::{Value as Json, json};

use super::{Pairs, assignment, field, object};

pub fn fix(model: &Model, config: ConfigId, fix: &Fix) -> Vec<u8> {
    let mut out = object("config", &model.configs[config].name.text);
    field(&mut out, "changes", &Pairs(|| fix.changes.iter().map(|&change| assignment(model, change))));
    if !fix.revoked.is_empty() {
        let rows = revoked(model, fix).map(|(table, line)| json!({"table": table, "line": line}));
        field(&mut out, "revoke", &rows.collect::<Vec<_>>());
    }
    field(&mut out, "system_authority", &fix.system_authority);
    field(&mut out, "vacuous", &assertion_names(model, &fix.vacuous));
    let unrealizable: Vec<_> = fix.unrealizable.iter().map(|&outcome| &model.outcomes[outcome].name.text).collect();
    field(&mut out, "unrealizable", &unrealizable);
    out.push(b'}');
    out
}

/// Each row's table and line.
pub(crate) fn revoked<'m>(model: &'m Model, fix: &'m Fix) -> impl Iterator<Item = (&'m str, usize)> {
    fix.revoked.iter().map(|&(table, row)| {
        let table = &model.tables[table];
        (table.name.text.as_str(), model.sources.line(table.rows[row as usize]).0)
    })
}

/// Tells a configuration that needs no fix from one that has none.
pub fn summary(model: &Model, config: ConfigId, repair: &Repair) -> Json {
    json!({
        "config": model.configs[config].name.text,
        "failing": assertion_names(model, &repair.failing),
        "system_authority": repair.system_authority,
        "complete": repair.error.is_none() && repair.sampled.is_empty(),
    })
}

fn assertion_names<'m>(model: &'m Model, assertions: &[AssertionId]) -> Vec<&'m str> {
    assertions.iter().map(|&assertion| model.assertions[assertion].name.text.as_str()).collect()
}
