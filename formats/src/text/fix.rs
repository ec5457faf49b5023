//! Fixes as text.

use authlens_api::resolved::fix::{Fix, Repair};
use authlens_api::words::rows::row_place;
use authlens_api::words::{counted, grouped, label, one_line};
use authlens_grammar::Model;
use authlens_grammar::model::{AssertionId, Claim, ConfigId, Name, Value, VariableId};

use super::Paint;
use crate::profile::rounded;

const MOST_NAMES: usize = 10;

/// One configuration, in which `changeable` settings were allowed to change. `None`: rows could be deleted instead.
pub fn repair(model: &Model, config: ConfigId, repair: &Repair, changeable: Option<usize>, paint: Paint) -> String {
    let mut text = match model.configs.len() {
        1 => String::new(),
        _ => format!("config {}: ", paint.strong(&label(&model.configs[config].name.text))),
    };
    text += &heading(model, repair, changeable, paint);
    text.push('\n');
    let width = repair.fixes.len().to_string().len();
    for (number, fix) in (1..).zip(&repair.fixes) {
        let changes: Vec<_> = fix.changes.iter().map(|&each| change(model, each)).collect();
        let changes = if fix.revoked.is_empty() {
            changes.join(", ")
        } else {
            format!("delete {}", counted(fix.revoked.len(), "row"))
        };
        text += &format!("  {number:>width$}. {}\n", paint.strong(&changes));
        for &(table, row) in &fix.revoked {
            let cells: Vec<_> = model.tables[table].columns.iter().map(|column| model.show_cell(column, row)).collect();
            let cells: Vec<_> = cells.iter().map(|cell| label(cell)).collect();
            let place = row_place(model, model.tables[table].rows[row as usize]);
            text += &format!("  {:width$}    {place}   {}\n", "", cells.join(", "));
        }
        for line in effects(model, repair, fix, paint) {
            text += &format!("  {:width$}  {line}\n", "");
        }
    }
    if !repair.sampled.is_empty() {
        let settings = list(repair.sampled.iter().map(|&setting| &model.variables[setting].name));
        let caveat = format!("too many values of {settings} matter to try them all: other or nearer fixes may exist");
        text += &format!("  {}\n", paint.doubtful(&caveat));
    }
    text
}

fn heading(model: &Model, repair: &Repair, changeable: Option<usize>, paint: Paint) -> String {
    let is_cut_short = repair.error.is_some();
    let verb = match repair.failing.len() {
        0 if is_cut_short => return paint.doubtful("unknown: the budget ran out"),
        0 => return paint.good("every assertion holds; nothing to fix"),
        1 => "fails",
        _ => "fail",
    };
    let found = match repair.fixes.len() {
        0 if is_cut_short || !repair.sampled.is_empty() => "no fix found".to_owned(),
        0 => paint.bad(&match changeable {
            None => "no fix among the table's rows".to_owned(),
            Some(0) => "no fix, since no setting may change".to_owned(),
            Some(settings) => format!("no fix among {}", counted(settings, "setting")),
        }),
        1 => "1 fix".to_owned(),
        count => format!("{} fixes", grouped(count)),
    };
    let failing = list(repair.failing.iter().map(|&assertion| &model.assertions[assertion].name));
    let cut = if is_cut_short { paint.doubtful(" before the budget ran out (incomplete)") } else { String::new() };
    format!("{failing} {}; {found}{cut}", paint.bad(verb))
}

fn change(model: &Model, (setting, value): (VariableId, Value)) -> String {
    let setting = &model.variables[setting];
    format!("{} = {}", label(&setting.name.text), label(&setting.ty.show(value)))
}

/// What a fix costs, a line each.
fn effects(model: &Model, repair: &Repair, fix: &Fix, paint: Paint) -> Vec<String> {
    let (before, after) = (repair.system_authority, fix.system_authority);
    let mut lines = vec![match after.partial_cmp(&before) {
        _ if after.is_none() => "System Authority is undefined".to_owned(),
        Some(order) if order.is_ne() => {
            let verb = if order.is_lt() { "falls" } else { "rises" };
            format!("System Authority {verb} from {} to {}", rounded(before), rounded(after))
        }
        _ => format!("System Authority stays {}", rounded(after)),
    }];
    if !fix.unrealizable.is_empty() {
        let outcomes = list(fix.unrealizable.iter().map(|&outcome| &model.outcomes[outcome].name));
        lines.push(paint.doubtful(&format!("makes {outcomes} unrealisable")));
    }
    if !fix.vacuous.is_empty() {
        let assertions = list(fix.vacuous.iter().map(|&assertion| &model.assertions[assertion].name));
        lines.push(paint.doubtful(&format!("makes {assertions} vacuous")));
        let is_closed = |id: &&AssertionId| matches!(model.assertions[**id].claim, Claim::Needs(_) | Claim::Cannot(_));
        let is_single = |id: &&AssertionId| model.assertions[**id].family.is_none();
        for assertion in
            fix.vacuous.iter().filter(is_closed).filter(is_single).take(MOST_NAMES).map(|&id| &model.assertions[id])
        {
            let target = assertion.target.map_or("*".into(), |outcome| label(&model.outcomes[outcome].name.text));
            let when =
                assertion.when.map(|when| format!(" when {}", one_line(model.sources.snippet(model.exprs[when].span))));
            let claim = format!("everyone cannot {target}{}", when.unwrap_or_default());
            lines.push(format!("{} must then become `{claim}`", label(&assertion.name.text)));
        }
    }
    lines
}

fn list<'m>(names: impl ExactSizeIterator<Item = &'m Name>) -> String {
    let more = names.len().saturating_sub(MOST_NAMES);
    let shown = names.take(MOST_NAMES).map(|name| label(&name.text)).collect::<Vec<_>>().join(", ");
    if more == 0 { shown } else { format!("{shown} and {} more", grouped(more)) }
}
