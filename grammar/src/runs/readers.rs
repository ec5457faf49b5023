//! What reads each piece of a model, whatever the guards.

use hashbrown::HashMap;

use crate::model::{ExprKind, FamilyId, Model, OutcomeId};
use crate::source::Span;
use crate::walk::Piece;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Vertex {
    Piece(Piece),
    Outcome(OutcomeId),
    Family(FamilyId),
    AnyRoute,
}

pub(super) struct Readers(HashMap<Vertex, Vec<Vertex>>);

impl Readers {
    pub(super) fn new(model: &Model) -> Self {
        let mut readers = HashMap::<_, Vec<_>>::new();
        let mut link = |read: Vertex, reader: Vertex| readers.entry(read).or_default().push(reader);
        let pieces = (model.exprs.ids().map(Piece::Expr).chain(model.sets.ids().map(Piece::Set)))
            .chain(model.binders.ids().map(Piece::Binders))
            .chain(model.groups.ids().map(Piece::Group))
            .chain(model.definitions.ids().map(Piece::Definition));
        let mut inside = Vec::new();
        for piece in pieces {
            model.pieces_inside(piece, &mut inside);
            inside.drain(..).for_each(|read| link(Vertex::Piece(read), Vertex::Piece(piece)));
        }
        let expr = |id| Vertex::Piece(Piece::Expr(id));
        for (id, written) in model.exprs.iter() {
            match written.kind {
                ExprKind::Outcome(outcome) => link(Vertex::Outcome(outcome), expr(id)),
                ExprKind::Member(family, _) => link(Vertex::Family(family), expr(id)),
                _ => {}
            }
        }
        for (id, outcome) in model.outcomes.iter() {
            link(outcome.body.map_or(Vertex::AnyRoute, expr), Vertex::Outcome(id));
            outcome.family.into_iter().for_each(|family| link(Vertex::Outcome(id), Vertex::Family(family)));
        }
        model.routes.items().iter().for_each(|route| link(expr(route.body), Vertex::AnyRoute));
        Readers(readers)
    }

    /// `sources` and all that reads one of them, each with the place of that source. `is_followed` says which
    /// readers count.
    pub(super) fn reaching(
        &self,
        sources: impl Iterator<Item = (Piece, Span)>,
        is_followed: impl Fn(Option<Piece>) -> bool,
    ) -> HashMap<Piece, Span> {
        let piece = |vertex| if let Vertex::Piece(piece) = vertex { Some(piece) } else { None };
        let mut open: Vec<_> = sources.map(|(piece, span)| (Vertex::Piece(piece), span)).collect();
        let mut found = HashMap::new();
        while let Some((vertex, source)) = open.pop() {
            if found.try_insert(vertex, source).is_ok() {
                let readers = self.0.get(&vertex).into_iter().flatten().filter(|&&reader| is_followed(piece(reader)));
                open.extend(readers.map(|&reader| (reader, source)));
            }
        }
        found.into_iter().filter_map(|(vertex, source)| Some((piece(vertex)?, source))).collect()
    }
}
