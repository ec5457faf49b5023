//! How many unnamed members a state stands for, and the search for the least sizes.

use std::sync::Arc;

use authlens_grammar::Diagnostic;
use authlens_grammar::model::{ActorId, ClassId, Model};
use authlens_grammar::sizes::{Cutoff, StandIn};

use super::Sizes;
use crate::budget::Meter;
use crate::circuit::{Atom, Circuit, Input, Member, Node, Weight};
use crate::compile::Compiler;
use crate::constraint::Constraint;
use crate::decide::{self, Question};
use crate::error::{Error, Halt};
use crate::instance::ActorSet;

/// A class is known here by its position in [`Model::open`].
pub(in crate::analysis) struct Counting {
    /// The model with the open classes.
    pub(super) model: Arc<Model>,
    pub(super) classes: Vec<Vec<StandIn>>,
    pub(super) cutoffs: Vec<Cutoff>,
}

/// Which of a class's unnamed members are meant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Whose {
    Inside,
    Outside,
    All,
}

impl Counting {
    pub(super) fn of(&self, class: usize, whose: Whose) -> impl Iterator<Item = &StandIn> {
        self.classes[class].iter().filter(move |it| whose == Whose::All || it.is_inside == (whose == Whose::Inside))
    }

    pub(super) fn of_all(&self, whose: Whose) -> impl Iterator<Item = &StandIn> {
        (0..self.classes.len()).flat_map(move |class| self.of(class, whose))
    }

    pub(super) fn actors(&self, whose: Whose) -> ActorSet {
        self.of_all(whose).map(|it| it.actor).collect()
    }

    /// A root that brings into a cone all that the `admit`s say of the stand-ins.
    pub(super) fn anchor(&self, compiler: &mut Compiler) -> Node {
        let each = terms(compiler.gates(), self.of_all(Whose::All), true);
        compiler.gates().or(each.into_iter().map(|term| term.0))
    }

    /// Keeps the questions that have a solution at the least sizes, and pins them there. `None`: none has one.
    pub(super) fn least_sizes<T>(
        &self,
        questions: &mut Vec<(T, Question)>,
        meter: &mut Meter,
    ) -> Result<Option<Sizes>, Halt> {
        let total = |circuit: &mut Circuit, most| (at_least(circuit, self.of_all(Whose::All), most + 1), false);
        let Some(mut left) = minimise(questions, total, meter)? else { return Ok(None) };
        let mut sizes = Sizes::new();
        for (class, open) in self.model.open.iter().enumerate() {
            let own = |circuit: &mut Circuit, most| (at_least(circuit, self.of(class, Whose::All), most + 1), false);
            let is_last = class + 1 == self.classes.len();
            let unnamed = if is_last { left } else { minimise(questions, own, meter)?.expect("a solution is lost") };
            left -= unnamed;
            sizes.push((open.class, unnamed as u64 + open.named.len() as u64));
        }
        Ok(Some(sizes))
    }

    /// Whether a stand-in exists, where an atom that a solution leaves out is false.
    pub(super) fn exists(stand_in: &StandIn, atoms: &[(Atom, bool)]) -> bool {
        atoms.contains(&(atom(stand_in), true))
    }

    /// The first unnamed members of each class, as many as these stand for.
    pub(super) fn members(&self, stand_ins: &[&StandIn], atoms: &[(Atom, bool)]) -> Result<ActorSet, Error> {
        let mut members = ActorSet::default();
        for open in &self.model.open {
            let unnamed = self.model.unnamed(open);
            let existing = stand_ins.iter().filter(|it| unnamed.contains(it.actor) && Self::exists(it, atoms));
            let count: u64 = existing.map(|it| it.weight).sum();
            if count > unnamed.len() as u64 {
                return Err(too_large(&self.model, open.class, count));
            }
            members = members.union(&unnamed.iter().take(count as usize).collect());
        }
        Ok(members)
    }

    /// Whether the actor is one of an open class that the model does not name.
    pub(super) fn is_unnamed(&self, actor: ActorId) -> bool {
        self.model.open_class(self.model.class_of(actor)).is_some_and(|open| !open.named.contains(actor))
    }

    /// Leaves what is said of the model's own variables.
    pub(super) fn strip(&self, matters: &mut Vec<Constraint>) {
        matters.retain(|constraint| constraint.variable.index() < self.model.variables.len());
    }
}

fn atom(stand_in: &StandIn) -> Atom {
    Atom { variable: stand_in.variable, at_least: 1 }
}

/// For each, the node which says that it exists, or that it does not, with its weight.
pub(super) fn terms<'s, M: Member>(
    circuit: &mut Circuit<M>,
    stand_ins: impl Iterator<Item = &'s StandIn>,
    exists: bool,
) -> Vec<(Node, Weight)> {
    stand_ins.map(|it| (circuit.input(Input::State(atom(it), exists)), it.weight.into())).collect()
}

pub(super) fn at_least<'s>(circuit: &mut Circuit, stand_ins: impl Iterator<Item = &'s StandIn>, count: Weight) -> Node {
    let terms = terms(circuit, stand_ins, true);
    circuit.threshold(count, terms)
}

/// The node that holds if the stand-ins exist just as in a solution.
pub(super) fn pinned(circuit: &mut Circuit, counting: &Counting, atoms: &[(Atom, bool)]) -> Node {
    let literal = |it| circuit.input(Input::State(atom(it), Counting::exists(it, atoms)));
    let literals: Vec<Node> = counting.of_all(Whose::All).map(literal).collect();
    circuit.and(literals)
}

/// The least bound under which one of the questions has a solution, found by bisection. Those that have
/// one there are kept, with the bound among their goals. `None`: none has a solution at all.
pub(super) fn minimise<T>(
    questions: &mut Vec<(T, Question)>,
    at_most: impl Fn(&mut Circuit, Weight) -> (Node, bool),
    meter: &mut Meter,
) -> Result<Option<Weight>, Halt> {
    let mut best: Option<Weight> = None;
    let mut kept = Vec::new();
    for (label, (mut circuit, mut goals)) in std::mem::take(questions) {
        let mut is_possible = |bound: Option<Weight>| {
            let goals: Vec<_> = goals.iter().copied().chain(bound.map(|it| at_most(&mut circuit, it))).collect();
            decide::satisfy(&circuit, &goals, meter).map(|found| found.is_some())
        };
        if !is_possible(best)? {
            continue;
        }
        // The answer is in `low..=high`.
        let (mut low, mut high) = (0, 0);
        while !is_possible(Some(high))? {
            (low, high) = (high + 1, 4 * high + 3);
        }
        while low < high {
            let middle = low + (high - low) / 2;
            if is_possible(Some(middle))? { high = middle } else { low = middle + 1 }
        }
        if best.replace(high) != Some(high) {
            kept.clear();
        }
        goals.push(at_most(&mut circuit, high));
        kept.push((label, (circuit, goals)));
    }
    *questions = kept;
    Ok(best)
}

pub(super) fn too_large(model: &Model, class: ClassId, count: u64) -> Error {
    let name = &model.classes[class].name;
    let message = format!("the answer spells out {count} members of `{}`, which is past the limit", name.text);
    let error = Diagnostic::error("too-many-principals", message).at(name.span, "this class");
    Error::Invalid(vec![error.help("the open classes may have 4,000,000 such members between them")])
}
