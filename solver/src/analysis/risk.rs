//! What an outcome costs to bring about, and how likely it is to be brought about or lost.

use std::sync::Arc;

use authlens_grammar::Diagnostic;
use authlens_grammar::figures::{Decimal, FigureKind};
use authlens_grammar::model::{ActorId, OutcomeId};
use hashbrown::HashMap;

use super::Analysis;
use super::ranked::{Ranked, Total, figures_of};
use super::search::{Query, Search};
use crate::budget::Meter;
use crate::compile::Cone;
use crate::error::{Error, Stopped};
use crate::instance::Instance;
use crate::plan::{self, Goal};
use crate::probability::{Probability, Sides};
use crate::reduce::Quantifier;

/// Each part is `None` if the model has no figure of its kind, or if a budget ran out first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Risk {
    /// `Some(None)` if the outcome is unrealisable.
    pub cheapest: Option<Option<Cheapest>>,
    /// That those who join are sufficient in some admissible state.
    pub compromise: Option<Likelihood>,
    /// That in some admissible state those who remain are not.
    pub loss: Option<Likelihood>,
    pub stopped: Option<Stopped>,
    /// From [`RiskSearch::answer_in_part`]: who lacks a figure, for each part that is `None` for that reason.
    pub missing: Vec<String>,
}

/// The first minimal coalition by cost, then by size and then by members.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cheapest {
    pub cost: Decimal,
    pub coalition: Vec<ActorId>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Likelihood {
    pub probability: Probability,
    /// Those who can change the event, ascending.
    pub principals: Vec<Importance>,
}

/// The event's probability if one principal surely does, and surely does not, join or drop out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Importance {
    pub principal: ActorId,
    pub with: Probability,
    pub without: Probability,
}

/// Whether two results differ by no more than rounding does.
fn is_close(a: Probability, b: Probability) -> bool {
    let margin = Probability::new(1.0 + 1e-11);
    a <= b * margin && b <= a * margin
}

impl Importance {
    pub fn has_values_of(&self, other: &Importance) -> bool {
        is_close(self.with, other.with) && is_close(self.without, other.without)
    }
}

impl Likelihood {
    /// The part of the probability that goes if the principal is made perfect, to nine places: its Fussell-Vesely
    /// importance. It is 0 if the event cannot occur.
    pub fn share(&self, principal: &Importance) -> f64 {
        if principal.without >= self.probability {
            return 0.0;
        }
        ((1.0 - (principal.without / self.probability).to_f64()) * 1e9).round() / 1e9
    }

    fn agrees_with(&self, other: &Likelihood) -> bool {
        let is_same = |(a, b): (&Importance, &Importance)| a.principal == b.principal && a.has_values_of(b);
        is_close(self.probability, other.probability)
            && self.principals.len() == other.principals.len()
            && self.principals.iter().zip(&other.principals).all(is_same)
    }
}

impl Risk {
    pub fn unfinished(stopped: Stopped) -> Self {
        Risk { stopped: Some(stopped), ..Risk::default() }
    }

    /// Whether the two are whole and the same but for rounding, which `==` counts as a difference.
    pub fn agrees_with(&self, other: &Risk) -> bool {
        let agree = |a: &Option<Likelihood>, b: &Option<Likelihood>| match (a, b) {
            (Some(a), Some(b)) => a.agrees_with(b),
            _ => a == b,
        };
        self.stopped.or(other.stopped).is_none()
            && self.cheapest == other.cheapest
            && agree(&self.compromise, &other.compromise)
            && agree(&self.loss, &other.loss)
    }
}

/// One outcome, compiled for the kinds of figure that the model has.
pub struct RiskSearch {
    instance: Arc<Instance>,
    outcome: OutcomeId,
    /// The sets that are sufficient in some state.
    attacks: Option<Search>,
    /// The sets without which it fails in some state.
    losses: Option<Search>,
}

impl Analysis {
    /// Both steps at once. A budget that runs out is noted in the answer.
    pub fn risk(&self, outcome: OutcomeId) -> Result<Risk, Error> {
        match self.risk_search(outcome) {
            Err(Error::Stopped(stopped)) => Ok(Risk::unfinished(stopped)),
            search => search?.answer(),
        }
    }

    /// Fails as invalid if the model has no figures, or an open class.
    pub fn risk_search(&self, outcome: OutcomeId) -> Result<RiskSearch, Error> {
        self.require_sizes("`risk`")?;
        let figures = &self.model().figures;
        if figures.is_empty() {
            let error = Diagnostic::error("no-figures", "the model has no `cost`, `chance` or `absence`");
            return Err(Error::Invalid(vec![error.help("add a line such as `chance everyone = 0.01`")]));
        }
        let has_attacks = figures.has(FigureKind::Cost) || figures.has(FigureKind::Chance);
        Ok(RiskSearch {
            instance: self.instance.clone(),
            outcome,
            attacks: has_attacks.then(|| self.search(outcome, &Query::default())).transpose()?,
            losses: figures.has(FigureKind::Absence).then(|| self.losses(outcome)).transpose()?,
        })
    }

    /// The sets that would break a claim of `survives`.
    fn losses(&self, outcome: OutcomeId) -> Result<Search, Error> {
        let meter = &mut Meter::new(&self.budget);
        let Cone { mut circuit, roots, admissible, members } = self.budget.timed("compile", || {
            let mut compiler = self.compiler();
            let context = compiler.context(outcome, None);
            let context = compiler.with_dropouts(context);
            let requirement = compiler.request(outcome, context, meter)?;
            compiler.cone(&[requirement], meter)
        })?;
        let fails = circuit.dual(roots[0]);
        let root = circuit.and([fails, admissible]);
        Ok(Search::new(&self.budget, circuit, root, members, Quantifier::Exists))
    }
}

impl RiskSearch {
    /// Fails as invalid if a principal who matters has no figure. A budget that runs out is noted in the answer.
    pub fn answer(&self) -> Result<Risk, Error> {
        let mut risk = Risk::default();
        FigureKind::ALL.into_iter().try_for_each(|kind| self.add(kind, &mut risk))?;
        Ok(risk)
    }

    /// Like [`Self::answer`], but a missing figure spoils only its own part.
    pub fn answer_in_part(&self) -> Result<Risk, Error> {
        let mut risk = Risk::default();
        for kind in FigureKind::ALL {
            match self.add(kind, &mut risk) {
                Err(Error::Invalid(errors)) => risk.missing.extend(errors.into_iter().map(|error| error.message)),
                added => added?,
            }
        }
        Ok(risk)
    }

    /// Adds to `risk` the part for one kind of figure, if the model has that kind.
    fn add(&self, kind: FigureKind, risk: &mut Risk) -> Result<(), Error> {
        let search = if kind == FigureKind::Absence { &self.losses } else { &self.attacks };
        let Some(search) = search.as_ref().filter(|_| self.instance.model().figures.has(kind)) else { return Ok(()) };
        let added = match kind {
            FigureKind::Cost => self.cheapest(search).map(|found| risk.cheapest = Some(found)),
            FigureKind::Chance => self.likelihood(search, kind).map(|found| risk.compromise = Some(found)),
            FigureKind::Absence => self.likelihood(search, kind).map(|found| risk.loss = Some(found)),
        };
        let Err(Error::Stopped(stopped)) = added else { return added };
        risk.stopped.get_or_insert(stopped);
        Ok(())
    }

    fn name(&self) -> String {
        format!("`{}`", self.instance.model().outcomes[self.outcome].name.text)
    }

    fn cheapest(&self, search: &Search) -> Result<Option<Cheapest>, Error> {
        let (mut ranked, meter) = (Ranked::default(), &mut Meter::new(&search.budget));
        let (mut families, family) = search.solve(search.plan, Goal::Anything, meter)?;
        let order = (self.instance.model(), FigureKind::Cost, &*self.name());
        search.rank((&mut families, family), order, 1, &mut ranked, meter)?;
        Ok(ranked.listing.sets.pop().zip(ranked.totals.pop()).map(|(coalition, total)| match total {
            Total::Cost(cost) => Cheapest { cost, coalition },
            Total::Probability(_) => unreachable!("costs add up to a probability"),
        }))
    }

    fn likelihood(&self, search: &Search, kind: FigureKind) -> Result<Likelihood, Error> {
        let meter = &mut Meter::new(&search.budget);
        let (events, root) = plan::events(&search.circuit, search.root, search.members.len(), meter)?;
        let principals = search.members.iter().copied().zip(events.matters(root));
        let figures = figures_of(self.instance.model(), kind, principals.clone(), &self.name())?;
        let mut known = HashMap::new();
        let sides = figures.into_iter().map(|figure| *known.entry(figure).or_insert_with(|| Sides::from(figure)));
        let (probability, given) = search.budget.timed("weigh", || events.probability(root, sides, meter))?;
        let importance = |((principal, matters), Sides { no, yes }): ((ActorId, bool), Sides)| {
            matters.then(|| Importance { principal, with: yes.at_most_one(), without: no.at_most_one() })
        };
        let principals = principals.zip(given).filter_map(importance).collect();
        Ok(Likelihood { probability: probability.at_most_one(), principals })
    }
}
