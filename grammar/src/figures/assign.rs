//! Gives each principal the figure of the first line that covers it.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Amount, Decimal, Figure, FigureKind};
use crate::diagnostic::{Diagnostic, Errors, quoted};
use crate::members::{ActorSet, Bound, Membership, Reader, Unfinished};
use crate::model::{ActorId, Model, Source};

/// The figures of one kind so far.
struct Assignment {
    runs: Vec<(Range<u32>, Decimal)>,
    /// The start of each run that has no figure yet, by its end.
    uncovered: BTreeMap<u32, u32>,
}

impl Assignment {
    fn cover(&mut self, range: &Range<u32>, value: Decimal) {
        while let Some((&end, &start)) = self.uncovered.range(range.start + 1..).next().filter(|run| *run.1 < range.end)
        {
            let covered = start.max(range.start)..end.min(range.end);
            self.uncovered.remove(&end);
            let rest = [(covered.start, start), (end, covered.end)];
            self.uncovered.extend(rest.into_iter().filter(|(end, start)| start < end));
            self.runs.push((covered, value));
        }
    }
}

/// For a model that has no other error.
pub(crate) fn assign(model: &mut Model, errors: &mut Errors) {
    if model.figures.is_empty() {
        return;
    }
    let mut assignments =
        FigureKind::ALL.map(|_| Assignment { runs: Vec::new(), uncovered: BTreeMap::from([(u32::MAX, 0)]) });
    let roles = model.classes.items().iter().filter(|class| class.is_role).map(|class| class.actors.clone());
    let (roles, membership, tick) = (ActorSet::from_ranges(roles), Membership::new(model), &mut |_| true);
    let mut lines = Lines { model, roles, reader: membership.reader(model, tick) };
    for figure in &model.figures.declared {
        match lines.read(figure, &mut assignments[figure.kind as usize]) {
            Ok(()) => {}
            Err(Unfinished::Invalid(error)) => errors.report(|| *error),
            Err(Unfinished::Stopped) => unreachable!("work without a budget is stopped"),
        }
    }
    model.figures.runs = assignments.map(|Assignment { mut runs, .. }| {
        runs.sort_unstable_by_key(|(run, _)| run.start);
        runs
    });
}

struct Lines<'m> {
    model: &'m Model,
    roles: ActorSet,
    reader: Reader<'m>,
}

impl Lines<'_> {
    fn read(&mut self, figure: &Figure, assignment: &mut Assignment) -> Result<(), Unfinished> {
        let Some(id) = figure.binders else { return self.apply(figure, &[], assignment) };
        let binders = &self.model.binders[id].list;
        for binding in self.reader.bindings(id)?.chunks(binders.len()) {
            let locals = binders.iter().zip(binding).map(|(binder, &bound)| match binder.source {
                Source::Rows(_) => Bound::Value(bound.into()),
                Source::Members(_) => Bound::Set(ActorSet::single(ActorId(bound))),
            });
            self.apply(figure, &locals.collect::<Vec<_>>(), assignment)?;
        }
        Ok(())
    }

    fn apply(&mut self, figure: &Figure, locals: &[Bound], assignment: &mut Assignment) -> Result<(), Unfinished> {
        let (model, members) = (self.model, self.reader.set(figure.over, locals)?);
        if let Some(role) = members.intersection(&self.roles).iter().next() {
            let message = format!("the role {} cannot have a figure", quoted(&model.actor_name(role)));
            return Err(Diagnostic::error("figure-for-role", message)
                .at(model.sets[figure.over].span, "this set holds it")
                .at(model.classes[model.class_of(role)].name.span, "declared here")
                .help("give the figure to those who control it; a shared cause is a `principal` with a `control`")
                .into());
        }
        let value = match figure.amount {
            Amount::Number(value) => value,
            Amount::Cell(cell) => {
                let value = Decimal::from(self.reader.cell(cell, locals)?);
                if !figure.kind.allows(value) {
                    let (table, _, row) = self.reader.locate(cell, locals)?;
                    let error = figure.kind.above_one(value, model.tables[table].rows[row as usize]);
                    return Err(error.at(model.fields[cell.field].span, "read here").into());
                }
                value
            }
        };
        members.ranges().iter().for_each(|range| assignment.cover(range, value));
        Ok(())
    }
}
