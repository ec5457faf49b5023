//! The fewest rows of one table to delete, so that every claim holds.
//!
//! Each counterexample shows what any fix must do, which is most often to delete one of the rows that it rests on.
//! The fewest rows that meet all such demands are tried next, until nothing fails (implicit hitting sets).

use std::collections::{BTreeMap, BTreeSet};

use authlens_grammar::Diagnostic;
use authlens_grammar::members::{Deleted, Link};
use authlens_grammar::model::{AssertionId, Claim, TableId};
use petgraph::unionfind::UnionFind;

use super::polarity::{adds_controls, only_grants};
use super::{Fix, Repair, authority};
use crate::analysis::explain::Reason;
use crate::analysis::{Analysis, Counterexample, Verdict};
use crate::budget::Meter;
use crate::check::breaks;
use crate::circuit::{Circuit, Node, Position, Weight};

use crate::error::{Error, Halt};
use crate::sat::Solver;

type Rows = BTreeSet<u32>;

/// A fix deletes one of the first rows, or keeps one of the second.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Demand {
    delete: Rows,
    keep: Rows,
}

/// How the assertions stand with some rows deleted.
#[derive(Default)]
struct Verdicts {
    failures: Vec<(AssertionId, Counterexample)>,
    vacuous: Vec<AssertionId>,
}

impl Analysis {
    /// Gives at most one fix. Families keep their members, and a claim's own sets keep theirs.
    pub fn revoke(&self, table: TableId) -> Repair {
        let mut repair = Repair::default();
        repair.error = self.find_revocation(table, &mut repair).err();
        repair
    }

    fn find_revocation(&self, table: TableId, repair: &mut Repair) -> Result<(), Error> {
        if let Some(closed) = self.over_sizes("`fix`")? {
            return closed.find_revocation(table, repair);
        }
        let (model, meter) = (self.model(), &mut Meter::new(&self.budget));
        refuse_unfit(self, table)?;
        let everything = Vec::from_iter(model.assertions.ids());
        let mut now = self.verdicts(&everything)?;
        repair.failing = now.failures.iter().map(|failure| failure.0).collect();
        if now.failures.is_empty() {
            return Ok(());
        }
        let (was_vacuous, (system_authority, unrealizable)) =
            (now.vacuous.clone(), authority(&mut self.compiler(), meter)?);
        repair.system_authority = system_authority;

        let (is_monotone, mut demands, mut solved) = (only_grants(model, table), BTreeSet::new(), BTreeMap::new());
        let (mut deleted, mut changed) = (Rows::new(), self.with_budget(self.budget.clone()));
        while !now.failures.is_empty() {
            if is_monotone {
                for (assertion, found) in &now.failures {
                    demands.insert(self.demand(&changed, *assertion, found, table, &deleted, meter)?);
                }
            } else {
                let others = (0..model.tables[table].rows.len() as u32).filter(|row| !deleted.contains(row));
                demands.insert(Demand { delete: others.collect(), keep: deleted });
            }
            let Some(next) = fewest_rows(&demands, model.tables[table].rows.len(), &mut solved, meter)? else {
                return Ok(());
            };
            deleted = next;
            changed = self.without(Deleted { table, rows: deleted.iter().copied().collect() })?;
            now = changed.verdicts(&Vec::from_iter(now.failures.iter().map(|failure| failure.0)))?;
            if now.failures.is_empty() {
                now = changed.verdicts(&everything)?;
            }
        }
        let (system_authority, mut lost) = authority(&mut changed.compiler(), meter)?;
        now.vacuous.retain(|assertion| was_vacuous.binary_search(assertion).is_err());
        lost.retain(|outcome| unrealizable.binary_search(outcome).is_err());
        let revoked = deleted.into_iter().map(|row| (table, row)).collect();
        repair.fixes.push(Fix {
            changes: Vec::new(),
            revoked,
            system_authority,
            vacuous: now.vacuous,
            unrealizable: lost,
        });
        Ok(())
    }

    fn verdicts(&self, assertions: &[AssertionId]) -> Result<Verdicts, Error> {
        let mut verdicts = Verdicts::default();
        for &assertion in assertions {
            match self.obligation(assertion)?.decide()? {
                Verdict::Fails(found) => verdicts.failures.push((assertion, found)),
                Verdict::Holds { vacuous } => verdicts.vacuous.extend(vacuous.then_some(assertion)),
            }
        }
        Ok(verdicts)
    }

    /// For a table whose rows only grant. `changed` lacks the `deleted` rows, and has this counterexample.
    fn demand(
        &self,
        changed: &Analysis,
        assertion: AssertionId,
        found: &Counterexample,
        table: TableId,
        deleted: &Rows,
        meter: &mut Meter,
    ) -> Result<Demand, Error> {
        let is_old = deleted.is_empty() || breaks(&*self.finder, assertion, found.evidence(), meter)?;
        let mut demand = Demand { keep: if is_old { Rows::new() } else { deleted.clone() }, ..Demand::default() };
        if let Claim::Needs(_) | Claim::Cannot(_) = self.model().assertions[assertion].claim {
            for step in changed.realisation(found)?.steps {
                if let Reason::Membership { links, .. } | Reason::Control(links) = step.reason {
                    let row = |link| if let Link::Row(of, row) = link { (of == table).then_some(row) } else { None };
                    demand.delete.extend(links.into_iter().filter_map(row));
                }
            }
        }
        Ok(demand)
    }
}

fn refuse_unfit(analysis: &Analysis, table: TableId) -> Result<(), Error> {
    let (model, name) = (analysis.model(), &analysis.model().tables[table].name);
    let refusal = |why: &str| {
        Diagnostic::error("cannot-revoke", format!("no row of `{}` can be revoked, since {why}", name.text))
    };
    let error = match adds_controls(model, table) {
        _ if model.tables[table].actors.is_some() => refusal("its rows declare principals or roles")
            .at(name.span, "other rows and the claims name those")
            .help("name a table of grants, such as one with a `member` column"),
        Some(span) => refusal("deleting one could add a control")
            .at(span, "these binders leave out whom its rows name")
            .help("move the test after `by`, or into the set that is controlled"),
        None => return Ok(()),
    };
    Err(Error::Invalid(vec![error]))
}

/// Demands that share no row are met apart, and `solved` remembers how. `None`: no rows meet them all.
fn fewest_rows(
    demands: &BTreeSet<Demand>,
    rows: usize,
    solved: &mut BTreeMap<Vec<Demand>, Option<Rows>>,
    meter: &mut Meter,
) -> Result<Option<Rows>, Halt> {
    let named = |demand: &Demand| Vec::from_iter(demand.delete.iter().chain(&demand.keep).map(|&row| row as usize));
    let (mut linked, mut parts) = (UnionFind::<usize>::new(rows), BTreeMap::<_, Vec<Demand>>::new());
    for demand in demands {
        named(demand).windows(2).for_each(|pair| _ = linked.union(pair[0], pair[1]));
    }
    for demand in demands {
        parts.entry(named(demand).first().map(|&row| linked.find_mut(row))).or_default().push(demand.clone());
    }
    let mut all = Rows::new();
    for part in parts.into_values() {
        if !solved.contains_key(&part) {
            solved.insert(part.clone(), fewest_for(&part, meter)?);
        }
        let Some(rows) = &solved[&part] else { return Ok(None) };
        all.extend(rows);
    }
    Ok(Some(all))
}

fn fewest_for(demands: &[Demand], meter: &mut Meter) -> Result<Option<Rows>, Halt> {
    let rows = Vec::from_iter(demands.iter().flat_map(|it| it.delete.union(&it.keep).copied()).collect::<Rows>());
    let mut circuit: Circuit = Circuit::default();
    let is_deleted: BTreeMap<u32, Node> =
        rows.iter().zip(0..).map(|(&row, at)| (row, circuit.member(Position::new(at)))).collect();
    let mut goals = Vec::new();
    for Demand { delete, keep } in demands {
        let [delete, keep] = [delete, keep].map(|rows| rows.iter().map(|row| is_deleted[row]).collect::<Vec<_>>());
        goals.push((circuit.or(delete), circuit.and(keep)));
    }
    let mut solver = Solver::new(meter);
    for (any_deleted, all_deleted) in goals {
        let clause = [solver.literal(&circuit, any_deleted, meter)?, !solver.literal(&circuit, all_deleted, meter)?];
        solver.add(clause.to_vec());
    }
    let Some(mut best) = solver.solve(&[], meter)? else { return Ok(None) };
    for size in 0..best.members.len() {
        let too_many = circuit.threshold(size as Weight + 1, is_deleted.values().map(|&node| (node, 1)).collect());
        let bound = !solver.literal(&circuit, too_many, meter)?;
        if let Some(found) = solver.solve(&[bound], meter)? {
            best = found;
            break;
        }
    }
    Ok(Some(best.members.iter().map(|member| rows[member.index()]).collect()))
}
