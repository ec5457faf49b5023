//! How a member who acts comes to be in the set that asks for it.

use authlens_grammar::members::{Link, Reader};
use authlens_grammar::model::{ActorId, ControlId, SetId, SetKind};

use super::outline::NodeId;
use super::reasons::Reasons;
use super::step::Reason;
use crate::check::Scope;
use crate::error::Halt;
use crate::instance::{ActorSet, Bound};

impl<'e: 'm, 'm> Reasons<'e, 'm, '_> {
    /// A step for each of `acting` that rows or nested groups put in the set. Where something fails, it would add nothing.
    pub(super) fn memberships(
        &mut self,
        parent: NodeId,
        set: SetId,
        acting: &ActorSet,
        scope: &Scope,
    ) -> Result<(), Halt> {
        match &self.model.sets[set].kind {
            SetKind::Except(whole, _) => return crate::deeper(|| self.memberships(parent, *whole, acting, scope)),
            SetKind::Within(first, others) => {
                let mut parts = [first].into_iter().chain(others);
                return parts.try_for_each(|&part| crate::deeper(|| self.memberships(parent, part, acting, scope)));
            }
            // The run says who has joined.
            _ if self.instance.is_in_a_run() && self.model.is_varying(set) => return Ok(()),
            _ => {}
        }
        let (instance, span, holds) = (self.instance, self.model.sets[set].span, self.graph.holds);
        for run in instance.cells.split(acting).take_while(|_| holds) {
            let (members, mut links) = (ActorSet::from_ranges([run.clone()]), Vec::new());
            let derive = |reader: &mut Reader| reader.derive(set, &scope.locals, ActorId(run.start), &mut links);
            instance.read(scope.in_person, self.evaluator.meter(), derive)?;
            if links.len() > 1 || links.iter().any(|link| matches!(link, Link::Row(..))) {
                self.graph.add(parent, Reason::Membership { members, links }, span);
            }
        }
        Ok(())
    }

    /// The same for a set that is passed to a stage, where it no longer knows its groups.
    pub(super) fn passed_memberships(&mut self, parent: NodeId, set: SetId, scope: &Scope) -> Result<(), Halt> {
        if self.model.tables.is_empty() || !self.graph.holds {
            return Ok(());
        }
        let members = self.instance.members_for(scope.in_person, set, &scope.locals, self.evaluator.meter())?;
        let acting = self.evaluator.who_acts(&members, scope)?;
        self.memberships(parent, set, &acting, scope)
    }

    /// The groups and rows that a control comes from.
    pub(super) fn origin_of(&mut self, control: ControlId) -> Result<Vec<Link>, Halt> {
        let (model, mut links) = (self.model, Vec::new());
        if let Some((binders, binding)) = &model.controls[control].binding {
            let sources = model.binders[*binders].list.iter().map(|binder| binder.source);
            let locals: Vec<Bound> = sources.zip(binding).map(|(source, &bound)| source.bound(bound)).collect();
            self.instance
                .read(false, self.evaluator.meter(), |reader| reader.derive_binding(*binders, &locals, &mut links))?;
        }
        Ok(links)
    }
}
