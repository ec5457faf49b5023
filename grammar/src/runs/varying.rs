//! The sets that a `var group` decides, and the places that take only a constant one.

use hashbrown::{HashMap, HashSet};

use super::readers::Readers;
use crate::diagnostic::{Diagnostic, Errors};
use crate::model::*;
use crate::source::Span;
use crate::walk::Piece;

/// The sets, each with the place of a var group that decides it. So too the conditions and binders that read one.
type Varying = HashMap<Piece, Span>;

pub(super) fn judge(model: &Model, readers: &Readers, errors: &mut Errors) -> Vec<bool> {
    let vars = model.groups.iter().filter(|(_, group)| group.is_var);
    let mut varying = readers.reaching(vars.map(|(id, group)| (Piece::Group(id), group.name.span)), |it| it.is_some());
    if varying.is_empty() {
        return Vec::new();
    }
    let mut misplaced = follow_arguments(model, readers, &mut varying);
    let whole = |piece, span, what| varying.get(&piece).map(|&source| (span, what, source));
    let set = |set: SetId, what| whole(Piece::Set(set), model.sets[set].span, what);
    for control in model.controls.items() {
        misplaced.extend(set(control.over, IN_A_CONTROL));
        misplaced
            .extend(control.binding.as_ref().and_then(|it| whole(Piece::Binders(it.0), control.span, IN_A_CONTROL)));
    }
    for figure in &model.figures.declared {
        misplaced.extend(figure.pieces().into_iter().find_map(|piece| whole(piece, figure.span, "in a figure")));
    }
    for group in model.groups.items().iter().filter(|group| group.is_var) {
        misplaced.extend(set(group.set, "in an initial value"));
    }
    for when in model.binders.items().iter().filter_map(|binders| binders.when) {
        misplaced.extend(whole(Piece::Expr(when), model.exprs[when].span, "in the `when` of binders"));
    }
    let effects = model.actions.items().iter().flat_map(|action| &action.effects);
    let assigned =
        effects.filter_map(|it| if let Update::Value(_, value) = &it.update { Some((value, it.span)) } else { None });
    for (value, span) in assigned {
        misplaced.extend(value.pieces().into_iter().find_map(|piece| whole(piece, span, BEFORE_A_COLUMN)));
    }
    for piece in model.exprs.ids().map(Piece::Expr).chain(model.sets.ids().map(Piece::Set)) {
        let one = |(owner, span, what)| whole(owner, span, what);
        misplaced.extend(single_members(model, piece).into_iter().filter_map(one));
    }
    misplaced.sort_by_key(|found| found.0);
    misplaced.dedup_by_key(|found| found.0);
    for (span, what, source) in misplaced {
        errors.report(|| {
            Diagnostic::error("var-group-not-allowed", format!("a var group may not stand {what}"))
                .at(span, "its members change during a run")
                .at(source, "this var group decides them")
                .help("choose a member with `some p in g { … }`, or test `p in g` in a requirement or in an action's `when`")
        });
    }
    model.sets.ids().map(|set| varying.contains_key(&Piece::Set(set))).collect()
}

const IN_A_CONTROL: &str = "in the set of a `control`";
const BEFORE_A_COLUMN: &str = "before `.column`";

type Misplaced = Vec<(Span, &'static str, Span)>;

/// What stands for exactly one member directly in a piece: each with its place, and the words for that place.
fn single_members(model: &Model, piece: Piece) -> Vec<(Piece, Span, &'static str)> {
    let mut inside = Vec::new();
    model.pieces_inside(piece, &mut inside);
    // A cell's owner directly follows its field.
    let owner = |pair: &[Piece]| match *pair {
        [Piece::Field(field), owner @ (Piece::Local(_) | Piece::Group(_))] => {
            Some((owner, model.fields[field].span, BEFORE_A_COLUMN))
        }
        _ => None,
    };
    let mut found: Vec<_> = inside.windows(2).filter_map(owner).collect();
    if let Piece::Expr(expr) = piece {
        match &model.exprs[expr].kind {
            ExprKind::Bare(local) => found.push((Piece::Local(*local), model.exprs[expr].span, "bare")),
            ExprKind::Member(_, keys) => found.extend(keys.iter().filter_map(|key| match *key {
                Key::Member(set) => Some((Piece::Set(set), model.sets[set].span, "as the key of an outcome")),
                _ => None,
            })),
            _ => {}
        }
    }
    found
}

/// The group or definition that a piece calls, and the sets that it gives, each with its parameter.
fn given_sets(model: &Model, piece: Piece) -> Vec<(Piece, Local, SetId)> {
    let (callee, arguments) = match piece {
        Piece::Expr(expr) if let ExprKind::Call(id, given) = &model.exprs[expr].kind => (Piece::Definition(*id), given),
        Piece::Set(set) if let SetKind::Derived(Derived::Call(id, given)) = &model.sets[set].kind => {
            (Piece::Group(*id), given)
        }
        _ => return Vec::new(),
    };
    let set = |(position, argument): (u32, &Argument)| match *argument {
        Argument::Set(set) => Some((callee, Local(position), set)),
        Argument::Value(_) => None,
    };
    (0..).zip(arguments).filter_map(set).collect()
}

/// Adds what reads a parameter that some call gives a varying set. Gives the places where that must be one member.
fn follow_arguments(model: &Model, readers: &Readers, varying: &mut Varying) -> Misplaced {
    let (mut misplaced, mut params) = (Vec::new(), HashSet::new());
    let mut callers: Vec<Piece> = model.exprs.ids().map(Piece::Expr).chain(model.sets.ids().map(Piece::Set)).collect();
    while let Some(caller) = callers.pop() {
        for (callee, param, set) in given_sets(model, caller) {
            let Some(&source) = varying.get(&Piece::Set(set)).filter(|_| params.insert((callee, param))) else {
                continue;
            };
            let (mut body, mut direct) = (Vec::new(), Vec::new());
            model.pieces_inside(callee, &mut body);
            for piece in model.pieces(body, |piece| !piece.is_named()).filter(|piece| !piece.is_named()) {
                let singles = single_members(model, piece).into_iter().filter(|one| one.0 == Piece::Local(param));
                misplaced.extend(singles.map(|(_, span, what)| (span, what, source)));
                let is_param = matches!(piece, Piece::Set(set) if matches!(model.sets[set].kind, SetKind::Local(it) if it == param));
                direct.extend(is_param.then_some((piece, source)));
                callers.push(piece);
            }
            // Other calls of the callee may give it constant sets, so its own callers gain nothing.
            varying.extend(readers.reaching(direct.into_iter(), |reader| reader.is_some_and(|it| !it.is_named())));
        }
    }
    misplaced
}
