//! How a member comes to be in a set.

use hashbrown::HashSet;

use super::{Bound, Reader, Unfinished};
use crate::model::*;
use crate::nested;
use crate::walk::Piece;

/// One step on the way from a set to its member.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Link {
    Group(GroupId, Vec<Bound>),
    Row(TableId, u32),
}

impl Reader<'_> {
    /// Adds the groups and rows of one way in which the set holds the actor. Says whether there is one.
    pub fn derive(
        &mut self,
        set: SetId,
        locals: &[Bound],
        actor: ActorId,
        links: &mut Vec<Link>,
    ) -> Result<bool, Unfinished> {
        let (model, start) = (self.model, links.len());
        // Groups and unions are searched without being evaluated, which would be quadratic on a chain.
        let (mut open, mut seen) = (vec![(set, start)], HashSet::new());
        while let Some((set, depth)) = open.pop() {
            self.tick(2)?;
            links.truncate(depth);
            let is_found = match &model.sets[set].kind {
                SetKind::Union { actors, parts } => {
                    open.extend(parts.iter().rev().map(|&part| (part, depth)));
                    actors.iter().any(|run| run.contains(&actor.0))
                }
                SetKind::Group(group) => {
                    links.push(Link::Group(*group, Vec::new()));
                    open.extend(seen.insert(*group).then_some((model.groups[*group].set, depth + 1)));
                    false
                }
                kind => {
                    self.set(set, locals)?.contains(actor) && nested(|| self.derive_held(kind, locals, actor, links))?
                }
            };
            if is_found {
                return Ok(true);
            }
        }
        links.truncate(start);
        Ok(false)
    }

    /// For a set that is known to hold the actor.
    fn derive_held(
        &mut self,
        kind: &SetKind,
        locals: &[Bound],
        actor: ActorId,
        links: &mut Vec<Link>,
    ) -> Result<bool, Unfinished> {
        match kind {
            SetKind::Except(base, _) => return self.derive(*base, locals, actor, links),
            SetKind::Within(first, others) => {
                for &set in [first].into_iter().chain(others) {
                    self.derive(set, locals, actor, links)?;
                }
            }
            SetKind::Derived(Derived::Cell(cell) | Derived::BareCell(cell)) => {
                let (table, _, row) = self.locate(*cell, locals)?;
                cite(links, table, row);
            }
            SetKind::Derived(Derived::Call(group, arguments)) => {
                let bound = self.arguments(arguments, locals)?;
                links.push(Link::Group(*group, bound.clone()));
                let inside = links.len();
                self.derive(self.model.groups[*group].set, &bound, actor, links)?;
                // The group may have taken the actor, or someone whose row it read, from an argument.
                let rows = links[inside..]
                    .iter()
                    .filter_map(|link| if let Link::Row(table, row) = *link { Some((table, row)) } else { None });
                let owners = rows
                    .filter_map(|(table, row)| Some(ActorId(self.model.tables[table].actors.as_ref()?.start + row)));
                for member in owners.chain([actor]).collect::<Vec<_>>() {
                    for argument in arguments {
                        if let Argument::Set(set) = argument {
                            self.derive(*set, locals, member, links)?;
                        }
                    }
                }
            }
            SetKind::Derived(Derived::Comprehension(element, binders)) => {
                self.each_binding(*binders, locals.to_vec(), Some((*element, actor)), &mut |this, locals| {
                    let is_it = this.set(*element, locals)?.contains(actor);
                    if is_it {
                        this.derive_binding(*binders, locals, links)?;
                        this.derive(*element, locals, actor, links)?;
                    }
                    Ok(!is_it)
                })?;
            }
            SetKind::Everyone | SetKind::Local(_) | SetKind::Derived(Derived::Table(_)) => {}
            SetKind::Union { .. } | SetKind::Group(_) => unreachable!("a union or a group is evaluated to be searched"),
        }
        Ok(true)
    }

    /// Adds the rows that a binding rests on.
    pub fn derive_binding(&mut self, id: BindersId, locals: &[Bound], links: &mut Vec<Link>) -> Result<(), Unfinished> {
        let (model, binders) = (self.model, &self.model.binders[id]);
        let tested = model.pieces(binders.when.map(Piece::Expr).into_iter().collect(), |piece| !piece.is_named());
        let reads_cells = tested.into_iter().any(|piece| matches!(piece, Piece::Field(_)));
        for (binder, bound) in binders.list.iter().zip(&locals[binders.first.0 as usize..]) {
            match (binder.source, bound) {
                (Source::Rows(table), Bound::Value(row)) => cite(links, table, *row as u32),
                (Source::Members(set), Bound::Set(member)) => {
                    let member = ActorId(member.ranges()[0].start);
                    self.derive(set, locals, member, links)?;
                    model
                        .row_of(member)
                        .filter(|_| reads_cells)
                        .into_iter()
                        .for_each(|(table, row)| cite(links, table, row));
                }
                _ => unreachable!("a binder is bound to another kind of thing"),
            }
        }
        Ok(())
    }
}

fn cite(links: &mut Vec<Link>, table: TableId, row: u32) {
    if !links.contains(&Link::Row(table, row)) {
        links.push(Link::Row(table, row));
    }
}
