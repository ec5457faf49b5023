//! Who may ever be in a set, whatever steps are taken. It may name too many, and never too few.

use hashbrown::HashMap;

use super::{ActorSet, Bound, Membership, NO_LOCALS, Reader, Unfinished};
use crate::model::{Action, ExprKind, GroupId, Local, Operation, SetId, SetKind, Source, Update};
use crate::walk::Piece;

impl<'r> Reader<'r> {
    /// A reader for which a varying set has all who may ever be in it. Its locals may have too many as well.
    pub fn possible(&mut self) -> Result<Reader<'_>, Unfinished> {
        let exact = self.exact.unwrap_or(self.known);
        let known = match exact.fullest.get() {
            Some(known) => known,
            None => {
                let fullest = self.fullest(exact)?;
                exact.fullest.get_or_init(|| Box::new(fullest))
            }
        };
        Ok(Reader { known, exact: Some(exact), model: self.model, tick: self.tick })
    }

    fn fullest(&mut self, exact: &Membership) -> Result<Membership, Unfinished> {
        let model = self.model;
        let mut groups: HashMap<GroupId, ActorSet> = HashMap::new();
        for (id, _) in model.groups.iter().filter(|(_, group)| group.is_var) {
            groups.insert(id, exact.reader(model, self.tick).group(id)?);
        }
        // Each action, with the var groups that it reads. It is looked at again when one of them has grown.
        let reads = |action: &'r Action| {
            let pieces = model.pieces(action.pieces(), |piece| !matches!(piece, Piece::Definition(_)));
            (action, pieces.filter_map(|it| if let Piece::Group(group) = it { Some(group) } else { None }).collect())
        };
        let actions: Vec<(&Action, Vec<GroupId>)> = model.actions.items().iter().map(reads).collect();
        let mut has_grown: Option<Vec<bool>> = None;
        loop {
            let known = exact.in_store(groups.iter().map(|(&group, members)| (group, members.clone())));
            let mut reader = Reader { known: &known, exact: Some(exact), model, tick: self.tick };
            let mut grows = vec![false; model.groups.len()];
            reader.tick(groups.len() + actions.len())?;
            let is_due =
                |read: &[GroupId]| has_grown.as_ref().is_none_or(|grown| read.iter().any(|it| grown[it.index()]));
            for (action, _) in actions.iter().filter(|(_, read)| is_due(read)) {
                for effect in &action.effects {
                    if let Update::Members(group, Operation::Assign | Operation::Add, set) = effect.update {
                        let more = reader.added(action, set)?.union(&groups[&group]);
                        grows[group.index()] |= groups.insert(group, more.clone()) != Some(more);
                    }
                }
            }
            if !grows.contains(&true) {
                return Ok(known);
            }
            has_grown = Some(grows);
        }
    }

    /// All whom the right side of an effect may hold.
    fn added(&mut self, action: &Action, set: SetId) -> Result<ActorSet, Unfinished> {
        let model = self.model;
        let Some(id) = action.binders.filter(|_| !model.free_locals(Piece::Set(set)).is_empty()) else {
            let unread = action.binders.map_or(0, |binders| model.binders[binders].list.len());
            return self.set(set, &vec![Bound::Value(0); unread]);
        };
        let (binders, is_parameter) =
            (&model.binders[id], |set: SetId| matches!(model.sets[set].kind, SetKind::Local(Local(0))));
        if let ([only], None, true) = (&binders.list[..], binders.when, is_parameter(set))
            && let Source::Members(source) = only.source
        {
            // Role policies are made of this: `(u in s) when u in a and … then { g += u }`.
            let (mut members, mut open) = (self.set(source, NO_LOCALS)?, Vec::from_iter(action.when));
            while let Some(condition) = open.pop() {
                match model.exprs[condition].kind {
                    ExprKind::And(ref operands) => open.extend(operands),
                    ExprKind::Subset(part, whole)
                        if is_parameter(part) && model.free_locals(Piece::Set(whole)).is_empty() =>
                    {
                        members = members.intersection(&self.set(whole, &[Bound::Value(0)])?);
                    }
                    _ => {}
                }
            }
            return Ok(members);
        }
        let mut ranges = Vec::new();
        self.each_binding(id, Vec::new(), None, &mut |this, locals| {
            ranges.extend_from_slice(this.set(set, locals)?.ranges());
            Ok(true)
        })?;
        Ok(ActorSet::from_ranges(ranges))
    }
}
