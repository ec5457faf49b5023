//! The warnings that hold in any configuration: unused declarations, hidden names and roles without a control.

use authlens_grammar::diagnostic::Diagnostic;
use authlens_grammar::figures::Figure;
use authlens_grammar::model::{Model, Name, VariableKind};
use authlens_grammar::walk::Piece;
use authlens_grammar::{FileId, suggest};

use super::report::Report;
use super::runs;
use super::uses::Uses;
use crate::budget::Meter;
use crate::error::Halt;
use crate::instance::{ActorSet, Controls, Membership};
use crate::syntax::{all_assertions, claim_roots, coalition, system_pieces};

const ROOT: FileId = FileId(0);

pub(super) fn judge(model: &Model, report: &mut Report, meter: &mut Meter) -> Result<(), Halt> {
    hidden_names(model, report);
    empty_matches(model, report);
    let uses = uses(model, meter)?;
    // A file without outcomes is a library, whose declarations are for others to use.
    if model.outcomes.items().iter().any(|outcome| outcome.name.span.file == ROOT) {
        unused(model, &uses, report);
        runs::judge_declarations(model, report);
    }
    uncontrolled_roles(model, &uses, report, meter)
}

pub(super) fn judge_for_proofs(model: &Model, report: &mut Report, meter: &mut Meter) -> Result<(), Halt> {
    hidden_names(model, report);
    empty_matches(model, report);
    if model.classes.items().iter().any(|class| class.is_role) {
        uncontrolled_roles(model, &uses(model, meter)?, report, meter)?;
    }
    Ok(())
}

fn uses(model: &Model, meter: &mut Meter) -> Result<Uses, Halt> {
    let exprs = system_pieces(model).chain(all_assertions(model).flat_map(claim_roots).map(Piece::Expr));
    let claimed = all_assertions(model).filter_map(|assertion| coalition(assertion.claim));
    let sets = model.controls.items().iter().map(|control| control.over).chain(claimed).map(Piece::Set);
    let mut uses = Uses::of(model, exprs.chain(sets).chain(model.templates.iter().copied()).collect(), meter)?;
    if !model.figures.is_empty() {
        // A figure does not make a principal matter, so only the declarations that it reads count as used.
        let figures = Uses::of(model, model.figures.declared.iter().flat_map(Figure::pieces).collect(), meter)?;
        let pairs = [
            (&mut uses.definitions, figures.definitions),
            (&mut uses.groups, figures.groups),
            (&mut uses.tables, figures.tables),
        ];
        pairs.into_iter().flat_map(|(all, more)| all.iter_mut().zip(more)).for_each(|(used, also)| *used |= also);
    }
    // An attribute that nothing reads still sorts the outcomes for `measure --by`.
    for (attribute, _) in model.outcomes.items().iter().flat_map(|outcome| &outcome.attributes) {
        uses.variables[attribute.index()] = true;
    }
    Ok(uses)
}

fn unused(model: &Model, uses: &Uses, report: &mut Report) {
    const NAME_IT: &str = "use it in an outcome, a route, a control or a claim, or remove it";
    let mut warn = |noun: &str, name: &Name, help: &str| {
        if name.span.file == ROOT {
            report.add(name.span, |span| {
                Diagnostic::warning("unused-declaration", format!("the {noun} `{}` is never used", name.text))
                    .at(span, "no answer depends on this")
                    .help(help)
            });
        }
    };
    for class in model.classes.items() {
        if !(uses.actors.meets(&class.actors) || uses.everyone && !class.is_role) {
            warn(if class.is_role { "role" } else { "principal" }, &class.name, NAME_IT);
        }
    }
    for (_, table) in model.tables.iter().filter(|(id, table)| !uses.tables[id.index()] && table.actors.is_none()) {
        warn("table", &table.name, NAME_IT);
    }
    for (_, group) in model.groups.iter().filter(|(id, _)| !uses.groups[id.index()]) {
        warn("group", &group.name, NAME_IT);
    }
    for (_, variable) in model.variables.iter().filter(|(id, _)| !uses.variables[id.index()]) {
        let noun = match variable.kind {
            VariableKind::Setting => "setting",
            VariableKind::State => "state",
            VariableKind::Attribute => "attribute",
            VariableKind::Var => "var",
        };
        warn(noun, &variable.name, "test it in a guard or a `when`, or remove it");
    }
    for (_, definition) in model.definitions.iter().filter(|(id, _)| !uses.definitions[id.index()]) {
        warn(if definition.is_stage { "stage" } else { "condition" }, &definition.name, NAME_IT);
    }
    if model.outcomes.items().iter().all(|outcome| outcome.body.is_some()) {
        for route in model.routes.items() {
            warn("route", &route.name, "routes serve only the outcomes that have no `=`, and there is none");
        }
    }
}

/// A typo must not prove a claim.
fn empty_matches(model: &Model, report: &mut Report) {
    for &(string, field) in &model.unmatched_strings {
        report.add(string, |span| {
            let (written, column) = (model.sources.snippet(span), model.field_name(field));
            let cells = model
                .columns_of(field)
                .flat_map(|(table, column)| (0..table.rows.len()).map(|row| column.written.get(row)));
            let help = match suggest(written.trim_matches('"'), cells) {
                Some(near) => format!("did you mean \"{near}\"?"),
                None => "check its spelling, and that the export is complete".to_owned(),
            };
            Diagnostic::warning("unmatched-string", format!("no cell of the column `{column}` is {written}"))
                .at(span, "so this is equal to none")
                .at(model.fields[field].span, "it is compared with this")
                .help(help)
        });
    }
    for family in model.families.items().iter().filter(|family| family.members.is_empty() && family.is_expanded) {
        report.add(family.name.span, |span| {
            Diagnostic::warning("empty-family", format!("the family `{}` has no members", family.name.text))
                .at(span, "it stands for nothing")
                .at(model.binders[family.binders].span, "these have no binding")
                .help("check that its tables have rows, and that some meet the `when`")
        });
    }
}

fn hidden_names(model: &Model, report: &mut Report) {
    for hiding in &model.hidings {
        report.add(hiding.name, |span| {
            let name = model.sources.snippet(span).trim_matches('`');
            Diagnostic::warning("hidden-import", format!("`{name}` hides an imported name"))
                .at(span, "in this file, the name means this")
                .at(hiding.imported, "not this")
                .help("if they are one thing, remove this declaration; if they are two, rename it")
        });
    }
}

fn uncontrolled_roles(model: &Model, uses: &Uses, report: &mut Report, meter: &mut Meter) -> Result<(), Halt> {
    let controls = Controls::new(model, &Membership::new(model), meter)?;
    let matters = |name: &Name, actors| {
        model.declaration_at(name.span).is_some_and(|it| it.file == ROOT) || uses.actors.meets(actors)
    };
    for class in model.classes.items().iter().filter(|class| class.is_role && matters(&class.name, &class.actors)) {
        let free = ActorSet::from_ranges([class.actors.clone()]).difference(controls.controlled());
        let Some(first) = free.iter().next() else { continue };
        report.add(class.name.span, |span| {
            let name = if free.len() == class.actors.len() { class.name.text.clone() } else { model.actor_name(first) };
            Diagnostic::warning("uncontrolled-role", format!("nothing controls the role `{name}`"))
                .at(span, "so it never acts")
                .help("say who can act as it with `control … by …`, or make it a `principal`")
        });
    }
    Ok(())
}
