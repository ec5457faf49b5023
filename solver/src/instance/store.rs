//! A scenario at some point of a run.

use std::collections::BTreeMap;

use authlens_grammar::model::{GroupId, Value, VariableId};

use super::{ActorSet, Instance};

/// The vars and var groups that a step has set. The others are as they were at first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    pub(crate) values: BTreeMap<VariableId, Value>,
    pub(crate) groups: BTreeMap<GroupId, ActorSet>,
}

impl Instance {
    /// It is for the plain evaluator: its cells still are those of the initial store.
    pub(crate) fn in_store(&self, store: &Store) -> Instance {
        let values: BTreeMap<_, _> = self.settings.iter().copied().chain(store.values.clone()).collect();
        Instance {
            structure: self.structure.clone(),
            config: self.config,
            settings: values.into_iter().collect(),
            stored: Some((self.membership.in_store(&store.groups), store.groups.values().cloned().collect())),
        }
    }

    pub(crate) fn is_in_a_run(&self) -> bool {
        self.stored.is_some()
    }

    /// The var groups that have been set, which tell more members apart than the cells do.
    pub(crate) fn stored_groups(&self) -> &[ActorSet] {
        self.stored.as_ref().map_or(&[], |stored| &stored.1)
    }
}
