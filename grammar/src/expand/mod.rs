//! Turns each family into its members, and each `control … for` into its controls.
//!
//! The resolver leaves one template for each, whose first locals are its binders. A member is a copy of the template
//! with its binding put in.

mod instantiate;

use hashbrown::{HashMap, HashSet};

use crate::diagnostic::{Diagnostic, quoted};
use crate::index::{Index, Kind};
use crate::members::{Membership, Unfinished, member_name};
use crate::model::*;
use crate::table::text::folded;
use crate::walk::Piece;
use instantiate::Instantiation;

/// Where the outcomes or assertions as they were declared have come to stand.
type Moves = Vec<u32>;

/// `targets` are the outcomes that claims name by their keys. The first error ends the work, since each member of a
/// family would repeat it.
pub(crate) fn expand(
    model: &mut Model,
    targets: &HashMap<AssertionId, ExprId>,
    index: &mut Index,
) -> Result<(), Box<Diagnostic>> {
    if model.binders.is_empty() {
        return Ok(());
    }
    refuse_variables(model)?;
    let mut expansion = Expansion { membership: Membership::new(model), model };
    let moves = expansion.outcomes().and_then(|outcomes| {
        expansion.controls()?;
        Ok((expansion.assertions(targets, &outcomes)?, outcomes))
    });
    let (assertions, outcomes) = moves.map_err(|unfinished| match unfinished {
        Unfinished::Invalid(error) => error,
        Unfinished::Stopped => unreachable!("work without a budget is stopped"),
    })?;
    for declaration in &mut index.declarations {
        match &mut declaration.kind {
            Kind::Outcome(id) => *id = Id::new(outcomes[id.index()]),
            Kind::Assertion(id) => *id = Id::new(assertions[id.index()]),
            _ => {}
        }
    }
    Ok(())
}

/// Tables are constant, and so are the sets that are made from them.
fn refuse_variables(model: &Model) -> Result<(), Box<Diagnostic>> {
    let whens: Vec<ExprId> = model.binders.items().iter().filter_map(|binders| binders.when).collect();
    let read = |whens: &[ExprId]| {
        let mut pieces =
            model.pieces(whens.iter().copied().map(Piece::Expr).collect(), |piece| !matches!(piece, Piece::Set(_)));
        pieces.find_map(|piece| if let Piece::Variable(variable) = piece { Some(variable) } else { None })
    };
    let culprit = read(&whens).and_then(|_| whens.iter().find_map(|&when| Some((when, read(&[when])?))));
    let Some((when, variable)) = culprit else { return Ok(()) };
    let name = &model.variables[variable].name;
    let message = format!("the `when` of binders reads the variable {}", quoted(&name.text));
    Err(Diagnostic::error("variable-in-binders", message)
        .at(model.exprs[when].span, "this may compare only cells, literals and sets")
        .at(name.span, "declared here")
        .help("test the variable where the set is used, as in `some u in staff { amount <= u.limit }`")
        .into())
}

struct Expansion<'m> {
    model: &'m mut Model,
    membership: Membership,
}

impl Expansion<'_> {
    fn bindings(&self, binders: BindersId) -> Result<Vec<u32>, Unfinished> {
        self.membership.reader(self.model, &mut |_| true).bindings(binders)
    }

    /// Settles a family's bindings, and gives the names of its members, which will stand from `start` on.
    fn member_names(&mut self, id: FamilyId, name: &Name, start: usize) -> Result<Vec<Name>, Unfinished> {
        let bindings = self.bindings(self.model.families[id].binders)?;
        let (model, binders) = (&*self.model, &self.model.binders[self.model.families[id].binders].list);
        let named = |binding: &[u32]| {
            let keys: Vec<String> =
                binders.iter().zip(binding).map(|(binder, &bound)| model.key(binder.source, bound)).collect();
            Name { text: member_name(&name.text, &keys), ..name.clone() }
        };
        let names: Vec<Name> = bindings.chunks(binders.len()).map(named).collect();
        let family = &mut self.model.families[id];
        (family.name, family.bindings, family.is_expanded) = (name.clone(), bindings, true);
        family.members = start as u32..(start + names.len()) as u32;
        Ok(names)
    }

    fn member(&mut self, family: FamilyId, position: usize) -> Instantiation<'_> {
        let (binders, binding) = (self.model.families[family].binders, self.model.binding(family, position).to_vec());
        Instantiation::new(self.model, &self.membership, Some(binders), &binding)
    }

    fn plain(&mut self) -> Instantiation<'_> {
        Instantiation::new(self.model, &self.membership, None, &[])
    }

    /// All get their names before any gets its body, since bodies name each other.
    fn outcomes(&mut self) -> Result<Moves, Unfinished> {
        let mut moves = Moves::new();
        for declared in std::mem::take(&mut self.model.outcomes).into_items() {
            moves.push(self.model.outcomes.len() as u32);
            let Some(family) = declared.family else {
                self.model.outcomes.push(declared);
                continue;
            };
            for name in self.member_names(family, &declared.name, self.model.outcomes.len())? {
                let key = folded(&name.text);
                let id =
                    self.model.outcomes.push(Outcome { name, attributes: declared.attributes.clone(), ..declared });
                self.model.families[family].outcomes.entry(key).or_default().push(id);
            }
        }
        refuse_namesakes(self.model.outcomes.items().iter().map(|outcome| &outcome.name))?;
        for expr in self.model.exprs.ids() {
            let outcome = match self.model.exprs[expr].kind {
                ExprKind::Outcome(declared) => Some(Id::new(moves[declared.index()])),
                ExprKind::Member(..) => self.plain().outcome(expr)?,
                _ => None,
            };
            outcome.into_iter().for_each(|outcome| self.model.exprs[expr].kind = ExprKind::Outcome(outcome));
        }
        for id in self.model.outcomes.ids() {
            if let Some((family, body)) = self.model.outcomes[id].family.zip(self.model.outcomes[id].body) {
                self.model.outcomes[id].body = Some(self.member(family, id.index()).expr(body)?);
            }
        }
        Ok(moves)
    }

    fn controls(&mut self) -> Result<(), Unfinished> {
        for declared in std::mem::take(&mut self.model.controls).into_items() {
            let Some((binders, _)) = declared.binding else {
                self.model.controls.push(declared);
                continue;
            };
            for binding in self.bindings(binders)?.chunks(self.model.binders[binders].list.len()) {
                let mut copy = Instantiation::new(self.model, &self.membership, Some(binders), binding);
                let (over, by) = (copy.set(declared.over)?, copy.expr(declared.by)?);
                self.model.controls.push(Control {
                    span: declared.span,
                    over,
                    by,
                    binding: Some((binders, binding.into())),
                });
            }
        }
        Ok(())
    }

    fn assertions(&mut self, targets: &HashMap<AssertionId, ExprId>, outcomes: &Moves) -> Result<Moves, Unfinished> {
        let moved = |outcome: OutcomeId| Id::new(outcomes[outcome.index()]);
        for replaced in self.model.replaced_assertions.ids() {
            let target = &mut self.model.replaced_assertions[replaced].target;
            *target = target.map(moved);
        }
        let mut moves = Moves::new();
        for (position, declared) in (0..).zip(std::mem::take(&mut self.model.assertions).into_items()) {
            moves.push(self.model.assertions.len() as u32);
            let (keyed, target) = (targets.get(&Id::new(position)).copied(), declared.target.map(moved));
            let Some(family) = declared.family else {
                let target = keyed.map_or(Ok(target), |keyed| self.plain().outcome(keyed))?;
                self.model.assertions.push(Assertion { target, ..declared });
                continue;
            };
            for name in self.member_names(family, &declared.name, self.model.assertions.len())? {
                let mut copy = self.member(family, self.model.assertions.len());
                let target = keyed.map_or(Ok(target), |keyed| copy.outcome(keyed))?;
                let (claim, when) =
                    (copy.claim(declared.claim)?, declared.when.map(|when| copy.expr(when)).transpose()?);
                self.model.assertions.push(Assertion { name, target, claim, when, ..declared });
            }
        }
        refuse_namesakes(self.model.assertions.items().iter().map(|assertion| &assertion.name))?;
        Ok(moves)
    }
}

fn refuse_namesakes<'m>(mut names: impl ExactSizeIterator<Item = &'m Name>) -> Result<(), Diagnostic> {
    let mut seen = HashSet::with_capacity(names.len());
    let Some(again) = names.find(|name| !seen.insert(name.text.as_str())) else { return Ok(()) };
    Err(Diagnostic::error(
        "duplicate-name",
        format!("two members of a family would both be called {}", quoted(&again.text)),
    )
    .at(again.span, "this family")
    .help("a row is named by the first column that its table lists: list one first that tells the rows apart"))
}
