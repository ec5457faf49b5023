//! Integer attributes that take every value of a range, in place of the one that an outcome declares.
//!
//! [`Compiler::vary`] registers a [`Variation`], and [`Compiler::context`] joins it to an outcome without `=`. Under that
//! context a varied attribute is ground like a state variable, as [`Input::State`](crate::circuit::Input) atoms. Its
//! value in an assignment is the lowest that its atoms allow. An outcome that is named keeps its declared attributes.
//! To recheck a result, give those values to [`Evaluator::varying`](crate::check::Evaluator::varying).
//!
//! A comparison with a constant is exact. A comparison with a state or with another varied attribute, and a count,
//! split into a case for each *cut point*. That loses nothing. A model sees only how its integers are ordered among
//! each other and among its constants and sums, and it never compares two states. So `k` attributes, with a state
//! between each two, can be moved to within `2k` of a constant without the model seeing it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use authlens_grammar::model::{ExprId, ExprKind, Item, Model, Term, Type, Value, VariableId, VariableKind};
use authlens_grammar::walk::Piece;

use crate::budget::Meter;
use crate::error::Halt;
use crate::instance::{ActorSet, Instance};
use crate::integers::{IntegerUses, Source, sums};
use crate::order::Order;
use crate::syntax::is_condition;

pub(crate) type Ranges = BTreeMap<VariableId, RangeInclusive<Value>>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variation {
    /// A range may differ from its attribute's type.
    pub(crate) ranges: Ranges,
    /// Ascending. Empty if the attributes are compared with constants alone.
    cuts: Vec<Value>,
}

/// One model's part in a question about varied attributes.
pub(crate) struct Reader<'a> {
    pub(crate) instance: &'a Instance,
    pub(crate) ranges: Ranges,
    /// What the question reads besides the routes, outcomes, controls and `admit`s.
    pub(crate) claim: &'a [ExprId],
}

/// What a question asks of the thresholds whose count is varied.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Counts {
    /// It wants them all met, or all missed, so the worst count lies at a constant.
    OneSided,
    /// It wants some met and others missed, so each sum of their weights is a cut point.
    TwoSided,
}

impl Variation {
    /// A variation for each reader, all with the same cut points, so that their atoms can stand in one circuit.
    /// `also` are the values that changed settings can have.
    pub(crate) fn shared<const N: usize>(
        readers: [Reader; N],
        counts: Counts,
        also: &[Value],
        meter: &mut Meter,
    ) -> Result<[Variation; N], Halt> {
        let (mut constants, mut needs_cuts) = (also.to_vec(), false);
        let mut thresholds = Vec::new();
        for reader in &readers {
            let mut counted = Vec::new();
            needs_cuts |= reader.gather(&mut constants, &mut counted, meter)?;
            counted.retain(|items| counts == Counts::TwoSided || can_be_negated(reader.instance.model(), items));
            for items in counted {
                thresholds.push((reader, items, plain_weights(reader.instance, items, meter)?));
            }
        }
        // One sum need not be a cut point: the attributes below it can move down, and those above it up.
        let spared = thresholds.iter().filter_map(|each| each.2.as_ref()).max_by_key(|weights| distinct(weights));
        for (reader, items, _) in thresholds.iter().filter(|each| spared.is_none() || each.2.as_ref() != spared) {
            let highest = reader.ranges.values().map(|range| *range.end()).max().unwrap_or(0);
            constants.extend(sums(reader.instance, items, highest, usize::MAX, meter)?.0);
        }
        let mut cuts: Vec<Value> = Vec::new();
        if needs_cuts {
            constants.order();
            let radius = 2 * readers.iter().map(|reader| reader.ranges.len() as Value).max().unwrap_or(0);
            for constant in constants {
                meter.tick(radius as usize)?;
                let next = cuts.last().map_or(0, |last| last + 1);
                cuts.extend(next.max(constant.saturating_sub(radius))..=constant + radius);
            }
        }
        Ok(readers.map(|reader| Variation { ranges: reader.ranges, cuts: cuts.clone() }))
    }

    /// The values that stand for all those of a varied attribute, ascending from its lowest.
    pub(super) fn cuts_of(&self, attribute: VariableId) -> &[Value] {
        let range = &self.ranges[&attribute];
        let [start, end] = [*range.start(), range.end() + 1].map(|edge| self.cuts.partition_point(|&cut| cut < edge));
        assert_eq!(self.cuts.get(start), Some(range.start()), "a varied attribute has no cut points");
        &self.cuts[start..end]
    }
}

impl<'a> Reader<'a> {
    /// Adds the model's constants, and the items of each threshold whose count is varied. Returns whether there is
    /// one, or a varied attribute is compared with a free integer.
    fn gather(
        &self,
        constants: &mut Vec<Value>,
        counted: &mut Vec<&'a [Item]>,
        meter: &mut Meter,
    ) -> Result<bool, Halt> {
        let (model, uses) = (self.instance.model(), IntegerUses::new(self.instance.model(), self.claim, meter)?);
        let is_varied = |source: &Source| matches!(source, Source::Variable(id) if self.ranges.contains_key(id));
        let is_state = |source: &Source| matches!(*source, Source::Variable(id) if model.variables[id].kind == VariableKind::State);
        let mut needs_cuts = false;
        for sides in &uses.comparisons {
            let [left, right] = sides.map(|side| uses.sources(side));
            meter.tick(left.len() + right.len())?;
            needs_cuts |= right.iter().any(is_varied) && left.iter().any(|left| is_varied(left) || is_state(left));
            constants.extend(left.iter().chain(&right).filter_map(Source::literal));
        }
        for &(need, items) in &uses.counts {
            if uses.sources(need).iter().any(is_varied) {
                needs_cuts = true;
                counted.push(items);
            }
        }

        let is_integer = |id: VariableId| matches!(model.variables[id].ty, Type::Range(..));
        for id in model.variables.ids().filter(|&id| is_integer(id)) {
            let (low, high) = model.variables[id].ty.bounds();
            constants.extend([low, high].into_iter().chain(self.instance.fixed_value(id)));
        }
        let declared = model.outcomes.items().iter().flat_map(|outcome| &outcome.attributes);
        constants.extend(declared.filter(|(id, _)| is_integer(*id)).map(|&(_, value)| value));
        constants.extend(self.ranges.values().flat_map(|range| [*range.start(), *range.end()]));
        Ok(needs_cuts)
    }
}

fn can_be_negated(model: &Model, items: &[Item]) -> bool {
    items.iter().all(|item| matches!(item.term, Term::Expr(expr) if is_condition(model, expr)))
}

/// Each principal's weight, by name, if the sum depends on nothing but who takes part.
fn plain_weights(
    instance: &Instance,
    items: &[Item],
    meter: &mut Meter,
) -> Result<Option<BTreeMap<String, u128>>, Halt> {
    let (model, mut weights) = (instance.model(), BTreeMap::new());
    for item in items {
        let members = match item.term {
            Term::Each(set) if model.free_locals(Piece::Set(set)).into_iter().next().is_none() => {
                instance.closed_members(set, meter)?
            }
            Term::Expr(expr) if let ExprKind::Actor(actor) = model.exprs[expr].kind => ActorSet::single(actor),
            Term::Each(_) | Term::Expr(_) => return Ok(None),
        };
        if !members.intersection(instance.indirect()).is_empty() {
            return Ok(None);
        }
        meter.tick(4 * members.len())?;
        members
            .iter()
            .for_each(|actor| *weights.entry(model.actor_name(actor)).or_default() += u128::from(item.weight));
    }
    Ok(Some(weights))
}

/// What the number of a threshold's sums grows with.
fn distinct(weights: &BTreeMap<String, u128>) -> (usize, usize) {
    (weights.values().collect::<BTreeSet<_>>().len(), weights.len())
}
