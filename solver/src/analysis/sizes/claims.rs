//! A claim at every size, and the least sizes at which it fails.

use std::sync::Arc;

use authlens_grammar::model::{ActorId, AssertionId, Claim};
use authlens_grammar::sizes::StandIn;

use super::counting::{Counting, Whose, at_least, minimise, pinned, terms};
use super::{Open, Sizes};
use crate::analysis::{Analysis, Counterexample, Obligation};
use crate::budget::Meter;
use crate::check::breaks;
use crate::circuit::{Circuit, Input, Node, Position, Weight};
use crate::claim::{Case, GroundClaim};
use crate::compile::Compiler;
use crate::decide::{self, Question};
use crate::error::{Error, Halt};
use crate::instance::ActorSet;
use crate::sat::Alternatives;

/// What an [`Obligation`] on the stand-ins needs to speak of the model itself.
pub(in crate::analysis) struct OpenClaim {
    counting: Arc<Counting>,
    analysis: Analysis,
    open: Arc<Open>,
}

impl Analysis {
    pub(in crate::analysis) fn open_obligation(&self, open: &Arc<Open>, id: AssertionId) -> Result<Obligation, Error> {
        let (stand_ins, counting) = self.stand_ins(open)?;
        let mut compiler = stand_ins.compiler();
        let claim =
            self.budget.timed("compile", || counting.ground(&mut compiler, id, &mut Meter::new(&self.budget)))?;
        let open = Some(OpenClaim { counting, analysis: self.with_budget(self.budget.clone()), open: open.clone() });
        let (finder, budget) = (stand_ins.finder.clone(), self.budget.clone());
        Ok(Obligation { claim, finder, budget, base: compiler.base_state(), open })
    }

    /// A formula that is satisfiable exactly if the claim fails at some size.
    pub(in crate::analysis) fn open_formula(
        &self,
        open: &Open,
        id: AssertionId,
        meter: &mut Meter,
    ) -> Result<Alternatives, Error> {
        let (stand_ins, counting) = self.stand_ins(open)?;
        let claim = counting.ground(&mut Compiler::new(stand_ins.instance.clone(), meter)?, id, meter)?;
        Ok(decide::any_of(claim.cases.iter().map(|case| counting.violation(&claim, case)), meter)?)
    }
}

impl Counting {
    fn ground(&self, compiler: &mut Compiler, id: AssertionId, meter: &mut Meter) -> Result<GroundClaim, Halt> {
        let anchor = self.anchor(compiler);
        GroundClaim::with_stand_ins(compiler, id, (self.actors(Whose::Inside), anchor), meter)
    }

    /// It has a solution exactly if the claim fails in this case, at some size. Its members are the named ones.
    fn violation(&self, claim: &GroundClaim, case: &Case) -> Question {
        let (inside, outside, set) = (self.actors(Whose::Inside), self.actors(Whose::Outside), &claim.coalition);
        let (mut circuit, roots) = case.cone.circuit.restrict(&[case.selected, case.realised, case.needed], |input| {
            let Input::Member(member) = input else { return None };
            match (case.cone.members[member.index()], claim.claim) {
                (actor, _) if inside.contains(actor) || outside.contains(actor) => Some(inside.contains(actor)),
                (actor, Claim::Can(_)) => Some(set.contains(actor)),
                (actor, Claim::Cannot(_)) if !set.contains(actor) => Some(false),
                _ => None,
            }
        });
        // A claim's set holds all the unnamed members of a class, or none.
        let can = matches!(claim.claim, Claim::Can(_));
        let misplaced = self.of_all(Whose::All).filter(|it| match it.is_inside {
            true => !set.contains(it.actor),
            false => can && set.contains(it.actor),
        });
        let last = match claim.claim {
            Claim::Needs(_) => (roots[2], false),
            Claim::Can(_) | Claim::Cannot(_) => (at_least(&mut circuit, misplaced, 1), false),
            Claim::Survives(dropouts) => self.at_most(&mut circuit, claim.claim, &self.named(case), dropouts.into()),
        };
        let realises = matches!(claim.claim, Claim::Needs(_) | Claim::Cannot(_));
        (circuit, vec![(roots[0], true), (roots[1], realises), last])
    }

    /// The positions of the members that are no stand-ins.
    fn named(&self, case: &Case) -> Vec<Position> {
        let named = case.cone.members.iter().enumerate().filter(|&(_, &actor)| !self.is_unnamed(actor));
        named.map(|(position, _)| Position::new(position)).collect()
    }

    /// The goal that the coalition, or for `survives` the dropouts, number at most `most`.
    fn at_most(&self, circuit: &mut Circuit, claim: Claim, named: &[Position], most: Weight) -> (Node, bool) {
        let mut counted: Vec<(Node, Weight)> = named.iter().map(|&member| (circuit.member(member), 1)).collect();
        if !matches!(claim, Claim::Survives(_)) {
            counted.extend(terms(circuit, self.of_all(Whose::Inside), true));
            return (circuit.threshold(most + 1, counted), false);
        }
        counted.extend(terms(circuit, self.dropouts(), false));
        (circuit.threshold(counted.iter().map(|term| term.1).sum::<Weight>().saturating_sub(most), counted), true)
    }

    /// Roles are outside every coalition, and do not drop out.
    fn dropouts(&self) -> impl Iterator<Item = &StandIn> {
        self.of_all(Whose::Outside).filter(|it| !self.model.classes[self.model.class_of(it.actor)].is_role)
    }
}

impl OpenClaim {
    pub(in crate::analysis) fn fails(&self, claim: &GroundClaim, meter: &mut Meter) -> Result<bool, Halt> {
        for (circuit, goals) in claim.cases.iter().map(|case| self.counting.violation(claim, case)) {
            if decide::satisfy(&circuit, &goals, meter)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The claim at the least sizes at which it fails, as one of a closed model. `None`: it holds.
    pub(in crate::analysis) fn where_it_fails(&self, own: &Obligation) -> Result<Option<(Obligation, Sizes)>, Error> {
        let (claim, meter) = (&own.claim, &mut Meter::new(&own.budget));
        let Some(sizes) = self.counting.least_sizes(&mut self.questions(claim), meter)? else { return Ok(None) };
        Ok(Some((self.analysis.at_sizes(&self.open, &sizes)?.obligation(claim.assertion)?, sizes)))
    }

    pub(in crate::analysis) fn refuse(&self, what: &str) -> Error {
        Error::Invalid(vec![self.open.model.needs_sizes(what)])
    }

    fn questions<'c>(&self, claim: &'c GroundClaim) -> Vec<(&'c Case, Question)> {
        claim.cases.iter().map(|case| (case, self.counting.violation(claim, case))).collect()
    }

    /// A smallest counterexample at the least sizes.
    pub(in crate::analysis) fn counterexample(&self, own: &Obligation) -> Result<Option<Counterexample>, Error> {
        let (counting, claim, meter) = (&*self.counting, &own.claim, &mut Meter::new(&own.budget));
        let mut questions = self.questions(claim);
        let Some(sizes) = counting.least_sizes(&mut questions, meter)? else { return Ok(None) };
        let mut smallest: Option<(Weight, &Case, Question)> = None;
        for (case, question) in questions {
            let (named, mut one) = (counting.named(case), vec![((), question)]);
            let size = minimise(&mut one, |circuit, most| counting.at_most(circuit, claim.claim, &named, most), meter)?;
            let found = size.zip(one.pop()).map(|(size, (_, question))| (size, case, question));
            smallest = smallest.into_iter().chain(found).min_by_key(|it| it.0);
        }
        let (_, case, (circuit, goals)) = smallest.ok_or_else(|| own.failed_recheck())?;
        let solution = decide::satisfy(&circuit, &goals, meter)?.ok_or_else(|| own.failed_recheck())?;

        let drops_out = matches!(claim.claim, Claim::Survives(_));
        let named = counting.named(case).into_iter().filter(|it| solution.members.contains(it) != drops_out);
        let named: ActorSet = match claim.claim {
            Claim::Can(_) => claim.coalition.iter().filter(|&actor| !counting.is_unnamed(actor)).collect(),
            _ => named.map(|member| case.cone.members[member.index()]).collect(),
        };
        let shown: Vec<_> =
            if drops_out { counting.dropouts().collect() } else { counting.of_all(Whose::Inside).collect() };
        let existing = shown.iter().filter(|it| Counting::exists(it, &solution.atoms));
        let members: Vec<ActorId> = match claim.claim {
            Claim::Can(_) => claim.coalition.iter().collect(),
            _ => named.union(&existing.map(|it| it.actor).collect()).iter().collect(),
        };
        let mut case = case.clone();
        let exists = pinned(&mut case.cone.circuit, counting, &solution.atoms);
        case.selected = case.cone.circuit.and([case.selected, exists]);
        let mut found = own.example(&case, &case.outcomes, members, meter)?;

        counting.strip(&mut found.matters);
        found.members = named.union(&counting.members(&shown, &solution.atoms)?).iter().collect();
        if let Some(closed) = self.analysis.at_small_sizes(&self.open, &sizes)?
            && !breaks(&*closed.finder, claim.assertion, found.evidence(), meter)?
        {
            return Err(own.failed_recheck());
        }
        Ok(Some(Counterexample { sizes, ..found }))
    }
}
