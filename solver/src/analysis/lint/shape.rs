//! What the text alone says about each expression, which spares the walk most of a model.

use authlens_grammar::model::{ExprId, ExprKind, Model, VariableKind};
use authlens_grammar::walk::Piece;

use super::uses::Uses;
use crate::budget::Meter;
use crate::error::Halt;
use crate::order::Order;
use crate::syntax::{Reach, parts, reached_through};

/// A *site* is a `match`, a threshold or an `all` that may get a warning. Each list is by expression.
pub(super) struct Shape {
    sites: Vec<bool>,
    leads_to_site: Vec<bool>,
    requirements: Vec<bool>,
    /// Otherwise a control means the same for every outcome.
    pub(super) controls_read_attributes: bool,
}

impl Shape {
    pub(super) fn new(model: &Model, elsewhere: &Reach, meter: &mut Meter) -> Result<Self, Halt> {
        // An `admit` is about the states that it rules out, so no admissible state need reach its parts.
        let mut admitted = vec![false; model.exprs.len()];
        reached_through(model, model.admits.iter().chain(&model.given).copied(), |_| true)
            .for_each(|expr| admitted[expr.index()] = true);
        let sites = model.exprs.iter().map(|(id, expr)| {
            matches!(expr.kind, ExprKind::Match(_) | ExprKind::Threshold(..) | ExprKind::All(_))
                && !admitted[id.index()]
                && !elsewhere.exprs.contains(&id)
                && !model.sources.is_standard(expr.span.file)
        });
        let sites: Vec<bool> = sites.collect();

        let controls = model.controls.items().iter().map(|control| Piece::Expr(control.by)).collect();
        let read = Uses::of(model, controls, meter)?.variables;
        let controls_read_attributes =
            model.variables.iter().any(|(id, variable)| read[id.index()] && variable.kind == VariableKind::Attribute);

        let readers = readers(model, meter)?;
        let requirements = model
            .exprs
            .items()
            .iter()
            .map(|expr| parts(&expr.kind).iter().any(|part| part.asks_someone(model)))
            .collect();
        Ok(Shape {
            leads_to_site: propagate(model, sites.clone(), &readers),
            requirements: propagate(model, requirements, &readers),
            sites,
            controls_read_attributes,
        })
    }

    pub(super) fn is_site(&self, expr: ExprId) -> bool {
        self.sites[expr.index()]
    }

    pub(super) fn leads_to_site(&self, expr: ExprId) -> bool {
        self.leads_to_site[expr.index()]
    }

    pub(super) fn is_condition(&self, expr: ExprId) -> bool {
        !self.requirements[expr.index()]
    }
}

/// Each expression with one that holds or calls it, sorted.
fn readers(model: &Model, meter: &mut Meter) -> Result<Vec<(ExprId, ExprId)>, Halt> {
    let mut pairs = Vec::new();
    for (reader, expr) in model.exprs.iter() {
        meter.tick(2)?;
        pairs.extend(parts(&expr.kind).into_iter().filter_map(|part| Some((part.followed(model)?, reader))));
    }
    pairs.order();
    Ok(pairs)
}

/// Also marks whatever reads a marked expression, directly or not.
fn propagate(model: &Model, mut marked: Vec<bool>, readers: &[(ExprId, ExprId)]) -> Vec<bool> {
    let mut open: Vec<ExprId> = model.exprs.ids().filter(|expr| marked[expr.index()]).collect();
    while let Some(expr) = open.pop() {
        let from = readers.partition_point(|pair| pair.0 < expr);
        for &(_, reader) in readers[from..].iter().take_while(|pair| pair.0 == expr) {
            if !std::mem::replace(&mut marked[reader.index()], true) {
                open.push(reader);
            }
        }
    }
    marked
}
