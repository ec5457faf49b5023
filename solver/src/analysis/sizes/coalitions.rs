//! The coalitions that are enough at some size.

use std::sync::Arc;

use authlens_grammar::model::{ActorId, OutcomeId, Value, VariableId};

use super::counting::{Counting, Whose, at_least, pinned, terms, too_large};
use super::{Open, Sizes};
use crate::analysis::explain::{Account, Detail};
use crate::analysis::{Analysis, Kind, Query, Witness, Witnesses};
use crate::budget::Meter;
use crate::circuit::{Input, Node, Position, Weight};
use crate::compile::Cone;
use crate::decide;
use crate::error::{Error, Halt};
use crate::instance::ActorSet;

/// With no more of a class than this, its count is left to the engines.
const FEW_MEMBERS: u64 = 4;

/// What [`Witnesses`] on the stand-ins need to speak of the model itself.
pub(in crate::analysis) struct OpenWitnesses(Arc<Counting>);

impl Analysis {
    /// A cone whose root holds if its members are enough at some size, and those of them that stand for any number
    /// of others. It has as many unnamed members as a minimal coalition can hold, besides those that the query names.
    pub(in crate::analysis) fn open_cone(
        &self,
        open: &Open,
        (outcome, attributes): (OutcomeId, &[(VariableId, Value)]),
        query: &Query,
        meter: &mut Meter,
    ) -> Result<(Cone, ActorSet), Error> {
        if query.kind != Kind::Coalitions {
            self.require_sizes("`blockers`")?;
        }
        let (stand_ins, counting) = self.stand_ins(open)?;
        let mut compiler = stand_ins.compiler();
        let context = compiler.context_with(outcome, attributes);
        let realised = compiler.request(outcome, context, meter)?;
        let (read, inside) = (compiler.support(realised), counting.actors(Whose::Inside));
        let all = counting.actors(Whose::All);
        let side = |input| match input {
            Input::Member(actor) if all.contains(actor) => Some(inside.contains(actor)),
            _ => None,
        };
        let (realised, anchor) = (compiler.gates().assign(realised, side), counting.anchor(&mut compiler));
        let is_read = |class: usize| counting.of(class, Whose::Inside).any(|it| read.contains(it.actor));
        let large: Vec<usize> = (0..counting.classes.len())
            .filter(|&class| is_read(class) && counting.cutoffs[class].enough > FEW_MEMBERS)
            .collect();
        let tipping = counting.tipping_counts(&large, compiler.cone(&[realised, anchor], meter)?, meter)?;

        let (mut members, mut interchangeable) = (Vec::new(), ActorSet::default());
        for (class, open) in counting.model.open.iter().enumerate() {
            let most = match large.binary_search(&class) {
                Ok(at) => tipping.iter().map(|counts| counts[at]).max().unwrap_or(0),
                Err(_) if is_read(class) => counting.cutoffs[class].enough,
                Err(_) => 0,
            };
            let unnamed = counting.model.unnamed(open);
            let filters = query.with.iter().chain([&query.without, &query.assumed]);
            let singled_out = filters.filter(|set| !unnamed.difference(set).is_empty());
            let singled_out = singled_out.fold(ActorSet::default(), |all, set| all.union(&set.intersection(&unnamed)));
            let others = unnamed.difference(&singled_out);
            let others: ActorSet = others.iter().take(most.try_into().unwrap_or(usize::MAX)).collect();
            if (others.len() as u64) < most {
                return Err(too_large(&counting.model, open.class, most));
            }
            interchangeable = interchangeable.union(&others);
            members.push(singled_out.union(&others));
        }
        let circuit = compiler.gates();
        let each: Vec<Node> = members.iter().flat_map(ActorSet::iter).map(|actor| circuit.member(actor)).collect();
        let anyone = circuit.or(each);
        let mut cone = compiler.cone(&[realised, anchor, anyone], meter)?;
        let root = counting.enough_of(&mut cone, &members, (&large, &tipping), meter)?;
        Ok((Cone { roots: vec![root], admissible: Node::TRUE, ..cone }, interchangeable))
    }

    pub(in crate::analysis) fn open_witnesses(
        &self,
        open: &Open,
        outcome: OutcomeId,
        attributes: &[(VariableId, Value)],
        kind: Kind,
    ) -> Result<Witnesses, Error> {
        if kind != Kind::Coalitions {
            self.require_sizes("`blockers`")?;
        }
        let (stand_ins, counting) = self.stand_ins(open)?;
        let anchor = counting.anchor(&mut stand_ins.compiler());
        let witnesses = stand_ins.anchored_witnesses(outcome, attributes, kind, Some(anchor))?;
        Ok(Witnesses { open: Some(OpenWitnesses(counting)), ..witnesses.without_runs() })
    }

    /// Explains at the least sizes at which the coalition is enough, or else is with the fewest others.
    pub(in crate::analysis) fn explain_open(
        &self,
        open: &Open,
        (outcome, attributes): (OutcomeId, &[(VariableId, Value)]),
        coalition: Option<&ActorSet>,
        detail: Detail,
    ) -> Result<Account, Error> {
        let given = coalition.cloned().unwrap_or_default();
        let witnesses = self.open_witnesses(open, outcome, attributes, Kind::Coalitions)?;
        let sizes_for =
            |set: &ActorSet| Ok::<_, Error>(witnesses.of(&set.iter().collect::<Vec<_>>())?.map(|it| it.sizes));
        let mut sizes = sizes_for(&given)?;
        if sizes.is_none() {
            let listing =
                self.search_with(outcome, attributes, &Query { assumed: given.clone(), ..Query::default() })?.first(1);
            listing.stopped.map_or(Ok(()), Err)?;
            if let Some(added) = listing.sets.first() {
                sizes = sizes_for(&given.union(&added.iter().copied().collect()))?;
            }
        }
        let (_, counting) = self.stand_ins(open)?;
        let sizes = sizes.unwrap_or_else(|| counting.sizes_to_hold(&given));
        let closed = self.at_sizes(open, &sizes)?;
        let existing = coalition.map(|members| members.intersection(closed.instance.everyone()));
        Ok(Account { sizes, ..closed.explain(outcome, attributes, existing.as_ref(), detail)? })
    }
}

impl Counting {
    /// The node that holds if the cone's first root does in an admissible state, whose stand-ins inside the coalition
    /// stand for no more than it has of each class's `members`. For the `large` classes, only the `tipping` counts are tried.
    fn enough_of(
        &self,
        cone: &mut Cone,
        members: &[ActorSet],
        (large, tipping): (&[usize], &[Vec<u64>]),
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        let Cone { circuit, roots, admissible, members: actors } = cone;
        let mut counted = vec![Vec::new(); members.len()];
        for (position, &actor) in actors.iter().enumerate() {
            let class = members.iter().position(|set| set.contains(actor));
            class.into_iter().for_each(|class| counted[class].push((circuit.member(Position::new(position)), 1)));
        }
        let mut demands = vec![roots[0], *admissible];
        for class in (0..members.len()).filter(|class| !large.contains(class)) {
            let absent = terms(circuit, self.of(class, Whose::Inside), false);
            let all: Weight = absent.iter().map(|term| term.1).sum();
            demands.push(circuit.threshold(all, [&absent[..], &counted[class]].concat()));
        }
        let (holds, mut ways) = (circuit.and(demands), Vec::new());
        for counts in tipping {
            let (mut way, mut demands) = (holds, Vec::new());
            for (&class, &count) in large.iter().zip(counts) {
                meter.tick(counted[class].len())?;
                way = self.with_count(circuit, way, class, count);
                demands.push(circuit.threshold(count.into(), counted[class].clone()));
            }
            ways.push(circuit.and(demands.into_iter().chain([way])));
        }
        Ok(circuit.or(ways))
    }

    /// The least sizes at which all the members exist. A whole class is as large as it happens to be.
    fn sizes_to_hold(&self, coalition: &ActorSet) -> Sizes {
        let size = |class| {
            let (actors, possible) = (&self.model.classes[class].actors, self.model.possible_actors(class));
            let own = possible.intersection(coalition);
            let end = own.ranges().last().filter(|_| own != possible).map_or(0, |run| run.end).max(actors.end);
            (class, u64::from(end - actors.start))
        };
        self.model.open.iter().map(|open| size(open.class)).collect()
    }
}

impl OpenWitnesses {
    /// A witness at the least sizes that have one.
    pub(in crate::analysis) fn of(
        &self,
        own: &Witnesses,
        coalition: &ActorSet,
        meter: &mut Meter,
    ) -> Result<Option<Witness>, Error> {
        let (counting, inside) = (&*self.0, self.0.actors(Whose::Inside));
        let is_in = |actor: ActorId| {
            if counting.is_unnamed(actor) { inside.contains(actor) } else { coalition.contains(actor) }
        };
        let mut cone = own.cone.clone();
        let mut demands = vec![cone.admissible];
        for ((class, open), (_, size)) in counting.model.open.iter().enumerate().zip(counting.sizes_to_hold(coalition))
        {
            let circuit = &mut cone.circuit;
            let unnamed = counting.model.unnamed(open);
            let members = unnamed.intersection(coalition).len();
            // More members than the stand-ins can count change nothing.
            let most = |count: u64| Weight::from(count.min(counting.cutoffs[class].enough));
            let (whose, exactly) =
                if members == unnamed.len() { (Whose::Outside, 0) } else { (Whose::Inside, members as u64) };
            let too_many = at_least(circuit, counting.of(class, whose), most(exactly) + 1);
            let others = (size - open.named.len() as u64).saturating_sub(members as u64);
            demands.extend([
                at_least(circuit, counting.of(class, whose), most(exactly)),
                circuit.dual(too_many),
                at_least(circuit, counting.of(class, Whose::Outside), most(others)),
            ]);
        }
        cone.admissible = cone.circuit.and(demands);
        let any_way = cone.circuit.or(cone.roots.iter().copied());
        let (circuit, roots) = cone.for_coalition(&[any_way, cone.admissible], is_in);
        let mut questions = vec![((), (circuit, roots.into_iter().map(|root: Node| (root, true)).collect()))];
        let Some(least) = counting.least_sizes(&mut questions, meter)? else { return Ok(None) };
        let (circuit, goals) = &questions[0].1;
        let atoms = decide::satisfy(circuit, goals, meter)?.expect("a solution is lost").atoms;
        let exists = pinned(&mut cone.circuit, counting, &atoms);
        cone.admissible = cone.circuit.and([cone.admissible, exists]);

        let mut witness = own.find(&cone, is_in, meter)?.expect("a witness is lost");
        counting.strip(&mut witness.matters);
        let larger = |(least, held): (&(_, u64), (_, u64))| (least.0, least.1.max(held.1));
        witness.sizes = least.iter().zip(counting.sizes_to_hold(coalition)).map(larger).collect();
        Ok(Some(witness))
    }
}
