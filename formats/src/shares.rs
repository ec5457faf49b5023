//! The principals of a compromise or a loss, ranked by their share of it.

use authlens_api::resolved::{Importance, Likelihood, Risk};
use authlens_api::words::{actor_label, label};
use authlens_grammar::Model;
use authlens_grammar::figures::{Decimal, FigureKind};

/// A principal, or neighbours in a class who have the same values.
pub(crate) struct Share<'r> {
    members: &'r [Importance],
    pub(crate) figure: Decimal,
    /// Of each member, from 0 to 1.
    pub(crate) share: f64,
}

impl Share<'_> {
    pub(crate) fn each(&self) -> &Importance {
        &self.members[0]
    }

    pub(crate) fn principals(&self) -> usize {
        self.members.len()
    }

    /// `cfo`, `teller[2]` or `each of teller[1..4]`.
    pub(crate) fn label(&self, model: &Model) -> String {
        let (first, class) = (self.each().principal, &model.classes[model.class_of(self.each().principal)]);
        let number = (first.0 - class.actors.start) as usize + 1;
        match self.members.len() {
            1 => actor_label(model, first),
            count => format!("each of {}[{number}..{}]", label(&class.name.text), number + count - 1),
        }
    }

    /// Only none and all of the risk show as 0% and 100%.
    pub(crate) fn percent(&self) -> String {
        match self.share {
            0.0 => "0%".to_owned(),
            _ if self.each().without.is_zero() => "100%".to_owned(),
            ..0.001 => "<0.1%".to_owned(),
            0.999.. => ">99.9%".to_owned(),
            share => format!("{:.1}%", 100.0 * share),
        }
    }
}

/// The two events, each with its name and the kind of figure that it rests on.
pub(crate) fn events(risk: &Risk) -> [(&'static str, FigureKind, Option<&Likelihood>); 2] {
    [("compromise", FigureKind::Chance, risk.compromise.as_ref()), ("loss", FigureKind::Absence, risk.loss.as_ref())]
}

/// The largest share first, and then in declaration order.
pub(crate) fn ranked<'r>(model: &Model, kind: FigureKind, likelihood: &'r Likelihood) -> Vec<Share<'r>> {
    let figure = |each: &Importance| {
        model.figures.of(kind, each.principal).unwrap_or_else(|| unreachable!("one who matters has no figure"))
    };
    let are_alike = |a: &Importance, b: &Importance| {
        a.principal.0 + 1 == b.principal.0
            && model.class_of(a.principal) == model.class_of(b.principal)
            && figure(a) == figure(b)
            && a.has_values_of(b)
    };
    let share = |members: &'r [Importance]| Share {
        members,
        figure: figure(&members[0]),
        share: likelihood.share(&members[0]),
    };
    let mut shares: Vec<Share> = likelihood.principals.chunk_by(are_alike).map(share).collect();
    shares.sort_by(|a, b| b.share.total_cmp(&a.share));
    shares
}
