//! `prove --format csv`: a row for each verdict, and a column for each binder.

use authlens_api::resolved::{Decision, Verdict};
use authlens_api::words::actor_label;
use authlens_grammar::model::{ActorId, AssertionId, Binder, Column, FamilyId, Source};
use authlens_grammar::{Diagnostic, Model};

use crate::csv::records;
use crate::sets::condition;
use crate::verdicts::VerdictsFormat;

pub struct VerdictRows<'a> {
    model: &'a Model,
    /// A binder's name, and the column that is read from it, if any.
    columns: Vec<(String, Option<String>)>,
    has_header: bool,
}

fn binders(model: &Model, family: FamilyId) -> &[Binder] {
    &model.binders[model.families[family].binders].list
}

/// The column of this name in a table that a binder's rows or members may come from.
fn may_have(model: &Model, binder: &Binder, column: &str) -> bool {
    let mut tables = model.tables.iter().filter(|(id, table)| match binder.source {
        Source::Rows(own) => own == *id,
        Source::Members(_) => table.actors.is_some(),
    });
    tables.any(|(_, table)| table.column(column).is_some())
}

impl<'a> VerdictRows<'a> {
    /// Each of `cells` is `binder.column`.
    pub fn new(model: &'a Model, assertions: &[AssertionId], cells: &[&str]) -> Result<Self, Diagnostic> {
        let mut families: Vec<FamilyId> = assertions.iter().filter_map(|&id| model.assertions[id].family).collect();
        families.dedup();
        let all = || families.iter().flat_map(|&family| binders(model, family));
        let mut columns = Vec::new();
        for binder in all().map(|binder| (binder.name.clone(), None)) {
            columns.extend((!columns.contains(&binder)).then_some(binder));
        }
        for cell in cells {
            let cell = cell.replace('`', "");
            let found = all().find_map(|binder| {
                let column = cell
                    .strip_prefix(&binder.name)?
                    .strip_prefix('.')
                    .filter(|column| may_have(model, binder, column))?;
                Some((binder.name.clone(), Some(column.to_owned())))
            });
            columns.push(found.ok_or_else(|| {
                Diagnostic::error("unknown-column", format!("no family that is proved has the cell `{cell}`"))
                    .help("write a binder and a column that its table lists, as in `u.boss`")
            })?);
        }
        Ok(VerdictRows { model, columns, has_header: false })
    }

    /// Empty if the assertion has no such binder, or its member no such cell.
    fn bound(&self, assertion: AssertionId, binder: &str, column: Option<&str>) -> Option<String> {
        let (model, family) = (self.model, self.model.assertions[assertion].family?);
        let mut binding = binders(model, family).iter().zip(model.binding(family, assertion.index()));
        let (binder, &bound) = binding.find(|(each, _)| each.name == binder)?;
        let Some(column) = column else { return Some(model.key(binder.source, bound)) };
        let (table, row) = match binder.source {
            Source::Rows(table) => (table, bound),
            Source::Members(_) => model.row_of(ActorId(bound))?,
        };
        let column: &Column = &model.tables[table].columns[model.tables[table].column(column)?];
        Some(model.show_cell(column, row))
    }

    fn header(&mut self) -> Option<Vec<String>> {
        let own = self.columns.iter().map(|(binder, column)| {
            [Some(binder), column.as_ref()].into_iter().flatten().cloned().collect::<Vec<_>>().join(".")
        });
        let fixed = ["config", "assertion", "verdict", "outcome", "members", "when"].map(str::to_owned);
        (!std::mem::replace(&mut self.has_header, true)).then(|| fixed.into_iter().chain(own).collect())
    }
}

impl VerdictsFormat for VerdictRows<'_> {
    fn decision(&mut self, decision: &Decision) -> Option<Vec<u8>> {
        let (model, id) = (self.model, decision.assertion);
        let (word, found) = match &decision.verdict {
            Some(Verdict::Holds { .. }) if decision.proves_nothing => ("vacuous", None),
            Some(Verdict::Holds { .. }) => ("holds", None),
            Some(Verdict::Fails(found)) => {
                (if decision.accepted == Some(true) { "accepted" } else { "fails" }, Some(found))
            }
            None => ("unknown", None),
        };
        let mut row = vec![
            model.configs[decision.config].name.text.clone(),
            model.assertions[id].name.text.clone(),
            word.to_owned(),
        ];
        row.extend(found.map_or_else(Default::default, |found| {
            let members: Vec<_> = found.members.iter().map(|&actor| actor_label(model, actor)).collect();
            [model.outcomes[found.outcome].name.text.clone(), members.join(" "), condition(model, &found.matters)]
        }));
        row.extend(
            self.columns.iter().map(|(binder, column)| self.bound(id, binder, column.as_deref()).unwrap_or_default()),
        );
        Some(records(self.header().into_iter().chain([row])))
    }

    fn explains(&self, _: &Decision) -> bool {
        false
    }

    fn finish(mut self: Box<Self>) -> Option<Vec<u8>> {
        self.header().map(|header| records([header]))
    }
}
