//! Fault trees and components as scopes, and what a name means in each.

use hashbrown::{HashMap, HashSet};

/// A lookup climbs the containers, and a private name spells them all out.
pub(super) const MAX_CONTAINER_DEPTH: usize = 500;

/// A fault tree, a component, or the model as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ContainerId(usize);

pub(super) const MODEL: ContainerId = ContainerId(0);

struct Container {
    parent: Option<ContainerId>,
    /// Its path with a final dot; empty for the model.
    prefix: String,
    depth: usize,
}

pub(super) struct Containers<'a> {
    all: Vec<Container>,
    inner: HashMap<(ContainerId, &'a str), ContainerId>,
}

impl Default for Containers<'_> {
    fn default() -> Self {
        Self { all: vec![Container { parent: None, prefix: String::new(), depth: 0 }], inner: HashMap::new() }
    }
}

impl<'a> Containers<'a> {
    /// `None` if it would lie too deep.
    pub(super) fn enter(&mut self, parent: ContainerId, name: &'a str) -> Option<ContainerId> {
        let outer = &self.all[parent.0];
        if outer.depth == MAX_CONTAINER_DEPTH {
            return None;
        }
        let inner =
            Container { parent: Some(parent), prefix: format!("{}{name}.", outer.prefix), depth: outer.depth + 1 };
        Some(*self.inner.entry((parent, name)).or_insert_with(|| {
            self.all.push(inner);
            ContainerId(self.all.len() - 1)
        }))
    }

    pub(super) fn path(&self, container: ContainerId, name: &str) -> String {
        format!("{}{name}", self.all[container.0].prefix)
    }

    fn outwards(&self, start: ContainerId) -> impl Iterator<Item = ContainerId> {
        std::iter::successors(Some(start), |inner| self.all[inner.0].parent)
    }
}

/// Events have one, and parameters another.
pub(super) struct Namespace<'a, Id> {
    public: HashMap<&'a str, (Id, ContainerId)>,
    private: HashMap<(ContainerId, &'a str), Id>,
    private_names: HashSet<&'a str>,
}

impl<Id> Default for Namespace<'_, Id> {
    fn default() -> Self {
        Self { public: HashMap::new(), private: HashMap::new(), private_names: HashSet::new() }
    }
}

impl<'a, Id: Copy> Namespace<'a, Id> {
    /// The error is what has the name already.
    pub(super) fn define(&mut self, container: ContainerId, name: &'a str, is_private: bool, id: Id) -> Result<(), Id> {
        let public_rival = || self.public.get(name).filter(|_| !is_private).map(|rival| rival.0);
        if let Some(rival) = self.member(container, name).or_else(public_rival) {
            return Err(rival);
        }
        if is_private {
            self.private.insert((container, name), id);
            self.private_names.insert(name);
        } else {
            self.public.insert(name, (id, container));
        }
        Ok(())
    }

    pub(super) fn is_private_somewhere(&self, name: &str) -> bool {
        self.private_names.contains(name)
    }

    /// What a name or a path means inside `container`.
    pub(super) fn lookup(&self, containers: &Containers<'a>, container: ContainerId, name: &'a str) -> Option<Id> {
        let outwards = || containers.outwards(container);
        let nearest = self.is_private_somewhere(name).then(|| outwards().find_map(|at| self.member(at, name)));
        nearest.flatten().or_else(|| self.public.get(name).map(|found| found.0)).or_else(|| {
            let (path, last) = name.rsplit_once('.')?;
            outwards().find_map(|start| {
                let end = path.split('.').try_fold(start, |at, step| containers.inner.get(&(at, step)).copied());
                self.member(end?, last)
            })
        })
    }

    fn member(&self, container: ContainerId, name: &'a str) -> Option<Id> {
        let public = || self.public.get(name).filter(|found| found.1 == container).map(|found| found.0);
        self.private.get(&(container, name)).copied().or_else(public)
    }
}
