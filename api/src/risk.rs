//! What an outcome costs, and how likely it is to be brought about or lost.

use authlens_grammar::Model;
use authlens_grammar::model::{ConfigId, OutcomeId};
use authlens_solver as solver;

use crate::json::{self, Document};
use crate::sets::Coalition;

/// The answer of [`Analysis::risk`](crate::Analysis::risk): a part for each kind of figure that the model has.
#[derive(Clone, Debug, PartialEq)]
pub struct Risk {
    cheapest: Option<(Coalition, f64)>,
    compromise: Option<Likelihood>,
    loss: Option<Likelihood>,
    json: String,
}

impl Risk {
    pub(crate) fn new(
        model: &Model,
        subject: (ConfigId, OutcomeId, Option<&solver::Band>),
        risk: &solver::Risk,
    ) -> Self {
        let cheapest = risk.cheapest.iter().flatten().next();
        Self {
            cheapest: cheapest.map(|found| (Coalition::new(model, &found.coalition), found.cost.to_f64())),
            compromise: risk.compromise.as_ref().map(|found| Likelihood::new(model, found)),
            loss: risk.loss.as_ref().map(|found| Likelihood::new(model, found)),
            json: Document::listing("results")
                .with_results([json::risk::result_for(model, subject, risk)], risk.stopped),
        }
    }

    /// A minimal coalition of least total cost, and that cost. `None` if the model has no `cost`, or if the outcome is
    /// unrealisable.
    pub fn cheapest(&self) -> Option<(&Coalition, f64)> {
        self.cheapest.as_ref().map(|(coalition, cost)| (coalition, *cost))
    }

    /// That those who join an attack are sufficient in some admissible state. `None` if the model has no `chance`.
    pub fn compromise(&self) -> Option<&Likelihood> {
        self.compromise.as_ref()
    }

    /// That in some admissible state those who remain cannot realise the outcome. `None` if the model has no `absence`.
    pub fn loss(&self) -> Option<&Likelihood> {
        self.loss.as_ref()
    }

    /// What `risk --format json` prints of this outcome.
    pub fn to_json(&self) -> String {
        self.json.clone()
    }
}

/// The probability of a compromise or of a loss, and what each principal adds to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Likelihood {
    probability: solver::Probability,
    principals: Vec<Importance>,
}

impl Likelihood {
    fn new(model: &Model, found: &solver::Likelihood) -> Self {
        let importance = |each: &solver::Importance| Importance {
            principal: model.actor_name(each.principal),
            with: each.with.to_f64(),
            without: each.without.to_f64(),
            share: found.share(each),
        };
        Self { probability: found.probability, principals: found.principals.iter().map(importance).collect() }
    }

    /// Exact to a relative 10^-9, down to the 10^-308 that an `f64` can hold.
    pub fn probability(&self) -> f64 {
        self.probability.to_f64()
    }

    /// The probability's logarithm, which holds a smaller one too. It is minus infinity only if that is 0.
    pub fn log10(&self) -> f64 {
        self.probability.log10()
    }

    /// The principals who can change the event, in declaration order.
    pub fn principals(&self) -> &[Importance] {
        &self.principals
    }
}

/// How one principal bears on a [`Likelihood`].
#[derive(Clone, Debug, PartialEq)]
pub struct Importance {
    principal: String,
    with: f64,
    without: f64,
    share: f64,
}

impl Importance {
    /// Its name, such as `cfo` or `teller[1]`.
    pub fn principal(&self) -> &str {
        &self.principal
    }

    /// The probability if it surely joins, or for a loss if it surely drops out.
    pub fn with(&self) -> f64 {
        self.with
    }

    /// The probability if it surely does not.
    pub fn without(&self) -> f64 {
        self.without
    }

    /// The part of the probability, from 0 to 1, that goes if it is made perfect.
    pub fn share(&self) -> f64 {
        self.share
    }
}
