//! The declarations that stand between an outcome and the principals, as the model writes them.

use authlens_grammar::members::{Membership, NO_LOCALS};
use authlens_grammar::model::{
    ActionId, ActorId, Argument, CellKind, ClassId, Column, ControlId, DefinitionId, ExprId, ExprKind, GroupId, Model,
    NOBODY, OutcomeId, RouteId, SetId, SetKind, Table, Term,
};
use authlens_grammar::walk;
use hashbrown::{HashMap, HashSet};

use crate::analysis::Analysis;
use crate::budget::Meter;
use crate::error::{Error, Halt};
use crate::instance::ActorSet;
use crate::{decide, syntax};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Vertex {
    Outcome(OutcomeId),
    Route(RouteId),
    Stage(DefinitionId),
    Control(ControlId),
    Action(ActionId),
    Group(GroupId),
    Everyone,
    Class(ClassId),
}

/// The vertex at position `from` rests on the one at `to`.
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// It leads to a route by which nobody can realise the outcome in this scenario.
    pub is_closed: bool,
}

pub struct Graph {
    /// Breadth first, from the outcome.
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
}

impl Analysis {
    pub fn graph(&self, outcome: OutcomeId) -> Result<Graph, Error> {
        self.require_sizes("`export`")?;
        let meter = &mut Meter::new(&self.budget);
        let mut graph = Graph { vertices: vec![Vertex::Outcome(outcome)], edges: Vec::new() };
        let mut positions: HashMap<_, _> = HashMap::from([(Vertex::Outcome(outcome), 0)]);
        let mut from = 0;
        while let Some(&vertex) = graph.vertices.get(from) {
            let open = match vertex {
                Vertex::Outcome(id) if self.model().outcomes[id].body.is_none() => self.open_routes(id, meter)?,
                _ => HashSet::new(),
            };
            let (targets, mut seen) = (self.targets(vertex, meter)?, HashSet::new());
            meter.tick(8 + 4 * targets.len())?;
            for target in targets.into_iter().filter(|&target| seen.insert(target)) {
                let to = *positions.entry(target).or_insert_with(|| {
                    graph.vertices.push(target);
                    graph.vertices.len() - 1
                });
                let is_closed = matches!(target, Vertex::Route(route) if !open.contains(&route));
                graph.edges.push(Edge { from, to, is_closed });
            }
            from += 1;
        }
        Ok(graph)
    }

    fn open_routes(&self, outcome: OutcomeId, meter: &mut Meter) -> Result<HashSet<RouteId>, Halt> {
        let mut compiler = self.compiler();
        let mut open = HashSet::new();
        for (route, way) in compiler.ways(outcome, meter)? {
            let cone = compiler.cone(&[way], meter)?;
            let (circuit, roots) = cone.for_coalition(&[cone.roots[0], cone.admissible], |_| true);
            if decide::satisfy(&circuit, &[(roots[0], true), (roots[1], true)], meter)?.is_some() {
                open.extend(route);
            }
        }
        Ok(open)
    }

    fn targets(&self, vertex: Vertex, meter: &mut Meter) -> Result<Vec<Vertex>, Halt> {
        let (model, instance) = (self.model(), &*self.instance);
        let named_in = |part| mentions(model, part);
        Ok(match vertex {
            Vertex::Outcome(id) => match model.outcomes[id].body {
                Some(body) => named_in(Piece::Expr(body)),
                None => model.routes.ids().map(Vertex::Route).collect(),
            },
            Vertex::Route(id) => named_in(Piece::Expr(model.routes[id].body)),
            Vertex::Stage(id) => named_in(Piece::Expr(model.definitions[id].body)),
            Vertex::Control(id) => named_in(Piece::Expr(model.controls[id].by)),
            Vertex::Action(id) => model.actions[id].requirement.map(Piece::Expr).map(named_in).unwrap_or_default(),
            Vertex::Group(id) if model.groups[id].is_var => {
                let possible = instance.read(false, meter, |reader| reader.possible()?.group(id))?;
                possible.iter().map(|actor| Vertex::Class(model.class_of(actor))).collect()
            }
            Vertex::Group(id) => named_in(Piece::Set(model.groups[id].set)),
            Vertex::Everyone => {
                model.classes.ids().filter(|&id| !model.classes[id].is_role).map(Vertex::Class).collect()
            }
            Vertex::Class(id) => {
                let actors = ActorSet::from_ranges([model.classes[id].actors.clone()]);
                let controls =
                    instance.cells.split(&actors).flat_map(|cell| instance.controls.over(ActorId(cell.start)));
                controls.copied().map(Vertex::Control).collect()
            }
        })
    }
}

#[derive(Clone, Copy)]
enum Piece {
    Expr(ExprId),
    Set(SetId),
}

/// What a piece of text asks to act. Conditions ask nobody, and nor does the right side of `except`.
fn mentions(model: &Model, start: Piece) -> Vec<Vertex> {
    let class = |actor| Vertex::Class(model.class_of(actor));
    let (mut found, mut open) = (Vec::new(), vec![start]);
    while let Some(piece) = open.pop() {
        let first = open.len();
        match piece {
            Piece::Set(set) => match &model.sets[set].kind {
                SetKind::Everyone => found.push(Vertex::Everyone),
                SetKind::Group(group) => found.push(Vertex::Group(*group)),
                SetKind::Local(_) => {}
                SetKind::Except(whole, _) | SetKind::Within(whole, _) => open.push(Piece::Set(*whole)),
                SetKind::Derived(_) => found.extend(possible_members(model, set).iter().map(class)),
                SetKind::Union { actors, parts } => {
                    for run in actors.iter().filter(|run| !run.is_empty()) {
                        let [low, high] = [run.start, run.end - 1].map(|actor| model.class_of(ActorId(actor)).index());
                        found.extend((low..=high).map(|index| Vertex::Class(ClassId::new(index as u32))));
                    }
                    open.extend(parts.iter().copied().map(Piece::Set));
                }
            },
            Piece::Expr(expr) => {
                let kind = &model.exprs[expr].kind;
                match kind {
                    ExprKind::Actor(actor) => found.push(class(*actor)),
                    ExprKind::Outcome(outcome) => found.push(Vertex::Outcome(*outcome)),
                    ExprKind::Member(family, _) => found
                        .extend(model.families[*family].members.clone().map(|at| Vertex::Outcome(OutcomeId::new(at)))),
                    ExprKind::Call(stage, arguments) if model.definitions[*stage].is_stage => {
                        found.push(Vertex::Stage(*stage));
                        open.extend(arguments.iter().filter_map(|argument| match argument {
                            Argument::Set(set) => Some(Piece::Set(*set)),
                            Argument::Value(_) => None,
                        }));
                    }
                    ExprKind::Any(set) | ExprKind::All(set) | ExprKind::Some(set, _) => open.push(Piece::Set(*set)),
                    ExprKind::Threshold(_, items) => open.extend(items.iter().filter_map(|item| match item.term {
                        Term::Each(set) => Some(Piece::Set(set)),
                        Term::Expr(_) => None,
                    })),
                    ExprKind::Eventually(_) => found.extend(model.actions.ids().map(Vertex::Action)),
                    ExprKind::Constant(_)
                    | ExprKind::Unopposed(_)
                    | ExprKind::Bare(_)
                    | ExprKind::Call(..)
                    | ExprKind::Not(_)
                    | ExprKind::And(_)
                    | ExprKind::Or(_)
                    | ExprKind::Implies(..)
                    | ExprKind::Compare(..)
                    | ExprKind::OneOf(..)
                    | ExprKind::Subset(..)
                    | ExprKind::Match(_) => {}
                }
                open.extend(syntax::operands(kind).into_iter().map(Piece::Expr));
            }
        }
        open[first..].reverse();
    }
    found
}

/// The members of a derived set. If they depend on a parameter, all whom its tables name.
fn possible_members(model: &Model, set: SetId) -> ActorSet {
    let piece = walk::Piece::Set(set);
    let known = || Membership::new(model).reader(model, &mut |_| true).set(set, NO_LOCALS).ok();
    model.free_locals(piece).is_empty().then(known).flatten().unwrap_or_else(|| {
        let field = |piece| if let walk::Piece::Field(field) = piece { Some(field) } else { None };
        let columns = model.pieces(vec![piece], |_| true).filter_map(field).flat_map(|field| model.columns_of(field));
        let named = |(table, column): (&'_ Table, &'_ Column)| {
            let cells = column.values.iter().filter(|&&cell| column.kind == CellKind::Member && cell != NOBODY);
            cells.map(|&cell| cell as u32).chain(table.actors.clone().unwrap_or_default()).collect::<Vec<_>>()
        };
        columns.flat_map(named).map(ActorId).collect()
    })
}
