//! Closed models in which the sizes of the open classes are a part of the state.
//!
//! Each form that reads a set is written again, so that a member who need not exist counts only where it does.

use super::OpenClass;
use super::cutoff::{Cutoff, Cutoffs};
use crate::members::ActorSet;
use crate::model::*;
use crate::source::Span;
use crate::value::MAX_INTEGER;

/// An unnamed member that exists in some states, and there stands for `weight` of them.
#[derive(Clone, Copy, Debug)]
pub struct StandIn {
    pub actor: ActorId,
    pub weight: u64,
    /// The condition under which it exists, and the state variable that this reads.
    pub exists: ExprId,
    pub variable: VariableId,
    /// Those that it stands for are in the coalition. For the others, they are outside it.
    pub is_inside: bool,
    /// `some` may choose it. The later ones on its side exist only if it does.
    pub is_single: bool,
}

/// A model whose questions are about all sizes, if each stand-in is kept on its side of the coalition.
pub struct StandIns {
    pub model: Model,
    /// For each of [`Model::open`].
    pub classes: Vec<Vec<StandIn>>,
}

/// The members of one class that need not exist, and those that take their place.
struct Replacement {
    replaced: ActorSet,
    stand_ins: Vec<StandIn>,
}

/// Adds to a model. All that it makes points at one place in the text.
struct Writer<'m> {
    model: &'m mut Model,
    span: Span,
}

impl Model {
    /// The unnamed members on each side of the coalition are counted in binary, after as many single ones as `some`
    /// can choose. The cost so follows the logarithm of the cut-off.
    pub fn with_stand_ins(&self, cutoffs: &Cutoffs) -> StandIns {
        let side = |cutoff: &Cutoff, is_inside: bool| {
            let singles = if is_inside || cutoff.acts_outside { cutoff.chosen } else { 0 };
            let doublings = (0..=(cutoff.enough - u64::from(singles)).ilog2()).map(|bit| (1 << bit, false));
            (is_inside, (0..singles).map(|_| (1, true)).chain(doublings).collect::<Vec<(u64, bool)>>())
        };
        let sides = |(open, cutoff): (&OpenClass, &Cutoff)| {
            let inside = (!self.classes[open.class].is_role).then(|| side(cutoff, true));
            inside.into_iter().chain([side(cutoff, false)]).collect::<Vec<_>>()
        };
        let shapes: Vec<_> = self.open.iter().zip(&cutoffs.classes).map(sides).collect();
        let size = |(open, sides): (&OpenClass, &Vec<(_, Vec<_>)>)| {
            let stand_ins: usize = sides.iter().map(|side| side.1.len()).sum();
            (open.named.len() + stand_ins).max(self.classes[open.class].actors.len()) as u32
        };
        let mut model = self.at_sizes(&self.open.iter().zip(&shapes).map(size).collect::<Vec<_>>());
        let mut replacements = Vec::new();
        for (open, sides) in self.open.iter().zip(&shapes) {
            let (class, replaced) = (&self.classes[open.class], self.unnamed(open));
            let mut writer = Writer { model: &mut model, span: class.name.span };
            let (mut actors, mut stand_ins) = (replaced.iter(), Vec::new());
            for &(is_inside, ref side) in sides {
                let mut last_single = None;
                for (&(weight, is_single), actor) in side.iter().zip(&mut actors) {
                    let variable = writer.state(&class.name, Type::Bool);
                    let exists = writer.at_least(variable, 1);
                    last_single.into_iter().for_each(|single| writer.admit(ExprKind::Implies(exists, single)));
                    last_single = is_single.then_some(exists).or(last_single);
                    stand_ins.push(StandIn { actor, weight, exists, variable, is_inside, is_single });
                }
            }
            let items = stand_ins.iter().map(|it| Item { term: Term::Expr(it.exists), weight: it.weight });
            let least = Fixed::Literal((class.actors.len() - open.named.len()) as Value);
            writer.admit(ExprKind::Threshold(least, items.collect()));
            drop(actors);
            replacements.push(Replacement { replaced, stand_ins });
        }
        rewrite(&mut model, cutoffs, &replacements);
        StandIns { model, classes: replacements.into_iter().map(|it| it.stand_ins).collect() }
    }

    /// The closed model in which each open class has a state variable of its own name for its size, up to `sizes`.
    /// Any question can be put to it, but it grows with them.
    pub fn with_sizes_as_states(&self, cutoffs: &Cutoffs, sizes: &[u32]) -> Model {
        let mut model = self.at_sizes(sizes);
        let mut replacements = Vec::new();
        for (open, &size) in self.open.iter().zip(sizes) {
            let Class { name, actors, .. } = &self.classes[open.class];
            let mut writer = Writer { model: &mut model, span: name.span };
            let variable = writer.state(name, Type::Range(actors.len() as u64, size.into()));
            let replaced = ActorSet::from_ranges(Some(actors.end..actors.start + size));
            let stand_in = |actor: ActorId| {
                let exists = writer.at_least(variable, (actor.0 - actors.start + 1).into());
                StandIn { actor, weight: 1, exists, variable, is_inside: false, is_single: true }
            };
            replacements.push(Replacement { stand_ins: replaced.iter().map(stand_in).collect(), replaced });
        }
        rewrite(&mut model, cutoffs, &replacements);
        model
    }

    /// Whether [`Self::with_sizes_as_states`] gave the actor's class a variable.
    pub fn has_size_as_state(&self, actor: ActorId) -> bool {
        let class = &self.classes[self.class_of(actor)];
        class.least.is_some() && self.variables.items().iter().any(|variable| variable.name.span == class.name.span)
    }
}

fn rewrite(model: &mut Model, cutoffs: &Cutoffs, replacements: &[Replacement]) {
    for (&reader, classes) in &cutoffs.readers {
        let read = classes.iter().map(|&class| &replacements[class]);
        let Expr { kind, span } = model.exprs[reader].clone();
        let replacement = Replacement {
            replaced: read.clone().fold(ActorSet::default(), |all, it| all.union(&it.replaced)),
            stand_ins: read.flat_map(|it| &it.stand_ins).copied().collect(),
        };
        model.exprs[reader].kind = Writer { model, span }.reader(kind, &replacement);
    }
}

impl Writer<'_> {
    fn reader(&mut self, kind: ExprKind, with: &Replacement) -> ExprKind {
        match kind {
            ExprKind::Any(set) => self.for_one(set, with, |_| true, ExprKind::Any),
            ExprKind::Some(set, body) => self.for_one(set, with, |it| it.is_single, |set| ExprKind::Some(set, body)),
            ExprKind::All(set) => self.for_each(set, with, ExprKind::All),
            ExprKind::Subset(set, whole) => self.for_each(set, with, |set| ExprKind::Subset(set, whole)),
            ExprKind::Threshold(need, items) => {
                ExprKind::Threshold(need, items.iter().flat_map(|&item| self.items(item, with)).collect())
            }
            _ => unreachable!("an expression that reads no set is written again"),
        }
    }

    fn for_one(
        &mut self,
        set: SetId,
        with: &Replacement,
        may_be: impl Fn(&StandIn) -> bool,
        form: impl Fn(SetId) -> ExprKind,
    ) -> ExprKind {
        let rest = form(self.rest(set, with));
        let mut ways = vec![self.expr(rest)];
        ways.extend(with.stand_ins.iter().filter(|it| may_be(it)).map(|it| self.exists_and(set, it, &form)));
        ExprKind::Or(ways.into())
    }

    fn for_each(&mut self, set: SetId, with: &Replacement, form: impl Fn(SetId) -> ExprKind) -> ExprKind {
        let rest = form(self.rest(set, with));
        let mut parts = vec![self.expr(rest)];
        for stand_in in &with.stand_ins {
            let alone = self.alone(set, stand_in, &form);
            parts.push(self.expr(ExprKind::Implies(stand_in.exists, alone)));
        }
        ExprKind::And(parts.into())
    }

    fn items(&mut self, item: Item, with: &Replacement) -> Vec<Item> {
        let Term::Each(set) = item.term else { return vec![item] };
        let mut items = vec![Item { term: Term::Each(self.rest(set, with)), ..item }];
        for stand_in in &with.stand_ins {
            // No count is larger, so a heavier item would do no more.
            let weight = item.weight.saturating_mul(stand_in.weight).min(MAX_INTEGER);
            items.push(Item { term: Term::Expr(self.exists_and(set, stand_in, ExprKind::Any)), weight });
        }
        items
    }

    fn exists_and(&mut self, set: SetId, stand_in: &StandIn, form: impl Fn(SetId) -> ExprKind) -> ExprId {
        let alone = self.alone(set, stand_in, form);
        self.expr(ExprKind::And(Box::new([stand_in.exists, alone])))
    }

    /// `form` of the stand-in if the set holds it, and else of nobody.
    fn alone(&mut self, set: SetId, stand_in: &StandIn, form: impl Fn(SetId) -> ExprKind) -> ExprId {
        let single = self.actors(&ActorSet::single(stand_in.actor));
        let kind = form(self.set(SetKind::Within(single, Box::new([set]))));
        self.expr(kind)
    }

    fn rest(&mut self, set: SetId, with: &Replacement) -> SetId {
        let end = self.model.actor_count();
        let replaced = self.actors(&with.replaced.intersection(&ActorSet::from_ranges(Some(0..end))));
        self.set(SetKind::Except(set, Box::new([replaced])))
    }

    fn state(&mut self, class: &Name, ty: Type) -> VariableId {
        let name = Name { doc: None, ..class.clone() };
        self.model.variables.push(Variable { name, kind: VariableKind::State, ty, default: None })
    }

    fn at_least(&mut self, variable: VariableId, value: Value) -> ExprId {
        self.expr(ExprKind::Compare(Operand::Variable(variable), Comparison::GreaterOrEqual, Fixed::Literal(value)))
    }

    fn admit(&mut self, condition: ExprKind) {
        let condition = self.expr(condition);
        self.model.admits.push(condition);
    }

    fn actors(&mut self, actors: &ActorSet) -> SetId {
        self.set(SetKind::Union { actors: actors.ranges().into(), parts: Box::default() })
    }

    fn set(&mut self, kind: SetKind) -> SetId {
        self.model.sets.push(Set { kind, span: self.span })
    }

    fn expr(&mut self, kind: ExprKind) -> ExprId {
        self.model.exprs.push(Expr { kind, span: self.span })
    }
}
