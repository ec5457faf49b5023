//! What the variables stand for while an expression is ground. Every equation's key holds a [`Context`], the number of
//! one environment, so one circuit can speak of the same stage under several.
//!
//! An environment gives the attributes, the [`Moment`], and the side that is read. The two sides differ only where `fix` has
//! [`Changes`]: the system then sees each changed setting as a constant or as free, while a claim's own words keep the
//! scenario's values, so that no change can pass by weakening the claim.

use std::collections::BTreeMap;
use std::sync::Arc;

use authlens_grammar::members::Known;
use authlens_grammar::model::{OutcomeId, Value, VariableId, VariableKind};
use hashbrown::HashMap;

use super::runs::GuardedSet;
use super::vary::Variation;
use crate::instance::Instance;
use crate::syntax::Side;

/// An interned environment. The default one is the system's, with every attribute at its default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Context(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct VariationId(u32);

/// A value as grounding sees it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Quantity {
    Known(Value),
    /// A state variable, or a varied attribute.
    Free(VariableId),
    /// A free setting. If it was read into another named type, the table gives that value for each of its own.
    Setting(VariableId, Option<Arc<[Value]>>),
    /// No value, but a set argument whose members the store decides.
    Members(Arc<GuardedSet>),
}

impl Known for Quantity {
    fn known(&self) -> Option<Value> {
        if let Quantity::Known(value) = *self { Some(value) } else { None }
    }
}

/// What a setting is to the system, in place of the scenario's value.
pub(crate) enum Change {
    To(Value),
    /// It is ground like a state. The circuit is right wherever it has one of these values, which are ascending.
    Among(Vec<Value>),
}

pub(crate) type Changes = BTreeMap<VariableId, Change>;

impl Change {
    pub(super) fn values(&self) -> &[Value] {
        match self {
            Change::To(value) => std::slice::from_ref(value),
            Change::Among(values) => values,
        }
    }
}

/// The store and the party that an expression is read for. It stays the same through the outcomes that one names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Moment {
    /// Inside an `eventually` the store is free, and actions are read under this context. Elsewhere it is the initial one.
    pub(super) run: Option<Context>,
    /// Inside an `unopposed`, the members are the opponents.
    pub(super) is_opposing: bool,
    /// Those outside the coalition oppose nothing, and take no routine step.
    pub(super) has_dropouts: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Environment {
    /// The attributes that are given a value, sorted. None of them is varied.
    attributes: Vec<(VariableId, Value)>,
    variation: Option<VariationId>,
    side: Side,
    moment: Moment,
}

/// Outcomes with the same attributes get the same context, and so share their stages.
pub(super) struct Environments {
    all: Vec<Environment>,
    contexts: HashMap<Environment, Context>,
    /// For each outcome, the context of its declared attributes, once it was asked for.
    declared: Vec<Option<Context>>,
    variations: Vec<Variation>,
    pub(super) changes: Changes,
}

impl Environments {
    pub(super) fn new(changes: Changes) -> Self {
        Environments {
            all: vec![Environment::default()],
            contexts: HashMap::from([(Environment::default(), Context::default())]),
            declared: Vec::new(),
            variations: Vec::new(),
            changes,
        }
    }

    fn intern(&mut self, environment: Environment) -> Context {
        *self.contexts.entry(environment).or_insert_with_key(|environment| {
            self.all.push(environment.clone());
            Context(self.all.len() as u32 - 1)
        })
    }

    fn get(&self, context: Context) -> &Environment {
        &self.all[context.0 as usize]
    }

    pub(super) fn declared(&mut self, instance: &Instance, outcome: OutcomeId) -> Context {
        self.declared.resize(instance.model().outcomes.len(), None);
        let context = self.declared[outcome.index()].unwrap_or_else(|| {
            let attributes = instance.model().outcomes[outcome].attributes.clone();
            self.intern(Environment { attributes, ..Environment::default() })
        });
        *self.declared[outcome.index()].insert(context)
    }

    pub(super) fn forget_outcomes(&mut self) {
        self.declared = Vec::new();
    }

    /// `context`, with these values for some attributes.
    pub(super) fn overridden(&mut self, context: Context, values: &[(VariableId, Value)]) -> Context {
        if values.is_empty() {
            return context;
        }
        let base = self.get(context);
        assert!(base.variation.is_none(), "an attribute is given a value where attributes are varied");
        let attributes: BTreeMap<_, _> = base.attributes.iter().chain(values).copied().collect();
        self.intern(Environment { attributes: attributes.into_iter().collect(), ..base.clone() })
    }

    /// `context`, with the attributes of `variation` free.
    pub(super) fn varied(&mut self, context: Context, variation: VariationId) -> Context {
        let mut environment = Environment { variation: Some(variation), ..self.get(context).clone() };
        let ranges = &self.variations[variation.0 as usize].ranges;
        environment.attributes.retain(|(attribute, _)| !ranges.contains_key(attribute));
        self.intern(environment)
    }

    /// `context`, as `side` reads it. Without changes the sides share their contexts, and so their stages.
    pub(super) fn read_by(&mut self, context: Context, side: Side) -> Context {
        if self.changes.is_empty() || self.get(context).side == side {
            return context;
        }
        self.intern(Environment { side, ..self.get(context).clone() })
    }

    pub(super) fn moment(&self, context: Context) -> Moment {
        self.get(context).moment
    }

    /// `context`, at another moment.
    pub(super) fn at(&mut self, context: Context, moment: Moment) -> Context {
        if self.moment(context) == moment {
            return context;
        }
        self.intern(Environment { moment, ..self.get(context).clone() })
    }

    /// `context`, at the moment of `other`.
    pub(super) fn along_with(&mut self, context: Context, other: Context) -> Context {
        self.at(context, self.moment(other))
    }

    pub(super) fn add_variation(&mut self, variation: Variation) -> VariationId {
        let known = self.variations.iter().position(|other| *other == variation);
        VariationId(known.unwrap_or_else(|| {
            self.variations.push(variation);
            self.variations.len() - 1
        }) as u32)
    }

    pub(super) fn variation(&self, context: Context) -> Option<&Variation> {
        self.get(context).variation.map(|id| &self.variations[id.0 as usize])
    }

    pub(super) fn read(&self, instance: &Instance, context: Context, variable: VariableId) -> Quantity {
        match instance.model().variables[variable].kind {
            VariableKind::State => Quantity::Free(variable),
            VariableKind::Var => Quantity::Known(instance.value(variable, None)),
            VariableKind::Setting => match (self.get(context).side, self.changes.get(&variable)) {
                (Side::System, Some(Change::To(value))) => Quantity::Known(*value),
                (Side::System, Some(Change::Among(_))) => Quantity::Setting(variable, None),
                (Side::System, None) | (Side::Claim, _) => Quantity::Known(instance.value(variable, None)),
            },
            VariableKind::Attribute if self.variation(context).is_some_and(|it| it.ranges.contains_key(&variable)) => {
                Quantity::Free(variable)
            }
            VariableKind::Attribute => Quantity::Known(instance.value_among(variable, &self.get(context).attributes)),
        }
    }
}
