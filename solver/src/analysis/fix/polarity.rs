//! Whether deleting a table's row can only take authority away.

use authlens_grammar::Span;
use authlens_grammar::model::{Argument, Derived, ExprKind, Model, SetKind, Source, TableId};
use authlens_grammar::walk::Piece;
use hashbrown::HashSet;

use crate::syntax::system_roots;

/// Whether the rows only add members to sets, of which any may act, and an explanation cites each row that it needs.
pub(super) fn only_grants(model: &Model, table: TableId) -> bool {
    // More members may mean more opponents, and an explanation does not cite the rows behind a run.
    if model.has_runs_or_vetoes {
        return false;
    }
    let whens = model.assertions.items().iter().filter_map(|assertion| assertion.when);
    let mut roots: Vec<Piece> = system_roots(model).chain(whens).map(Piece::Expr).collect();
    roots.extend(model.controls.items().iter().map(|control| Piece::Set(control.over)));
    let loops: HashSet<_> =
        model.controls.items().iter().filter_map(|control| Some(control.binding.as_ref()?.0)).collect();
    roots.extend(loops.into_iter().map(Piece::Binders));
    !reads(model, adverse(model, roots), table)
}

/// The binders of a `control … for` that could gain a binding when a row is deleted.
pub(super) fn adds_controls(model: &Model, table: TableId) -> Option<Span> {
    let own: HashSet<_> = model.families.items().iter().map(|family| family.binders).collect();
    let mut loops =
        model.templates.iter().filter_map(|&piece| if let Piece::Binders(id) = piece { Some(id) } else { None });
    let found = loops.find(|&id| !own.contains(&id) && reads(model, adverse(model, vec![Piece::Binders(id)]), table));
    found.map(|id| model.binders[id].span)
}

fn reads(model: &Model, pieces: Vec<Piece>, table: TableId) -> bool {
    model.pieces(pieces, |_| true).any(|piece| piece == Piece::Table(table))
}

/// What is read such that fewer members in it could let more happen.
fn adverse(model: &Model, roots: Vec<Piece>) -> Vec<Piece> {
    let (mut found, mut arguments) = (Vec::new(), Vec::new());
    for piece in model.pieces(roots, |_| true) {
        let (sets, given) = directly(model, piece);
        found.extend(sets);
        arguments.extend(given);
    }
    // An argument is as adverse as its parameter, which may in turn be an argument.
    let mut params = HashSet::new();
    loop {
        let known = params.len();
        for &(callee, position, _) in &arguments {
            if !params.contains(&(callee, position)) && uses_adversely(model, callee, position, &params) {
                params.insert((callee, position));
            }
        }
        if params.len() == known {
            let is_adverse = |&(callee, position, _): &Given| params.contains(&(callee, position));
            return found.into_iter().chain(arguments.into_iter().filter(is_adverse).map(|given| given.2)).collect();
        }
    }
}

/// A group or a definition, a parameter's position, and the set that it is given.
type Given = (Piece, usize, Piece);

fn uses_adversely(model: &Model, callee: Piece, position: usize, known: &HashSet<(Piece, usize)>) -> bool {
    let mut body = Vec::new();
    model.pieces_inside(callee, &mut body);
    model.pieces(body, |piece| !piece.is_named()).any(|piece| {
        let (sets, given) = directly(model, piece);
        let passed_on = given.into_iter().filter(|given| known.contains(&(given.0, given.1))).map(|given| given.2);
        sets.into_iter()
            .chain(passed_on)
            .any(|set| model.free_locals(set).iter().any(|local| local.0 as usize == position))
    })
}

/// The adverse sets and the arguments that stand directly in a piece.
fn directly(model: &Model, piece: Piece) -> (Vec<Piece>, Vec<Given>) {
    let given = |callee, arguments: &[Argument]| {
        let set = |(position, argument): (usize, &Argument)| match *argument {
            Argument::Set(set) => Some((callee, position, Piece::Set(set))),
            Argument::Value(_) => None,
        };
        (Vec::new(), arguments.iter().enumerate().filter_map(set).collect())
    };
    let sets = match piece {
        Piece::Expr(expr) => match &model.exprs[expr].kind {
            ExprKind::Call(definition, arguments) => return given(Piece::Definition(*definition), arguments),
            ExprKind::All(set) => vec![*set],
            ExprKind::Subset(part, whole) => vec![*part, *whole],
            ExprKind::Bare(local) => return (vec![Piece::Local(*local)], Vec::new()),
            ExprKind::Member(..) => return (vec![piece], Vec::new()),
            _ => Vec::new(),
        },
        Piece::Set(set) => match &model.sets[set].kind {
            SetKind::Derived(Derived::Call(group, arguments)) => return given(Piece::Group(*group), arguments),
            SetKind::Derived(Derived::Cell(_) | Derived::BareCell(_)) => return (vec![piece], Vec::new()),
            SetKind::Except(_, others) => others.to_vec(),
            _ => Vec::new(),
        },
        // An explanation does not follow a binder into a parameter's members.
        Piece::Binders(binders) => {
            let sources = model.binders[binders]
                .list
                .iter()
                .filter_map(|it| if let Source::Members(set) = it.source { Some(set) } else { None });
            return (
                sources.flat_map(|set| model.free_locals(Piece::Set(set))).map(Piece::Local).collect(),
                Vec::new(),
            );
        }
        _ => Vec::new(),
    };
    (sets.into_iter().map(Piece::Set).collect(), Vec::new())
}
