//! The counterexample-guided search for minimal changes.
//!
//! A SAT solver proposes settings that admit a state, fewest changes first. A counterexample to a proposal
//! rules out all settings under which it would be one too. Changes that work rule out their supersets. Every
//! smaller set that works is thus ruled out before a larger is proposed, so a proposal that works is minimal,
//! even though more changes can break a claim again.

use std::collections::BTreeMap;

use authlens_grammar::model::{Value, VariableId};

use super::Changes;
use super::formula::Problem;
use crate::budget::Meter;
use crate::circuit::{Atom, Circuit, Node, Weight};
use crate::error::{Error, Halt};
use crate::order::Order;
use crate::sat::Solver;

/// A value for every changeable setting.
type Settings = BTreeMap<VariableId, Value>;

/// Hands `take` the minimal changes that work, fewest first. Of those that differ only in the new values of
/// integers, it gets the nearest.
pub(super) fn minimal_changes(
    problem: &Problem,
    meter: &mut Meter,
    mut take: impl FnMut(Changes) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut search = Search::new(problem, meter)?;
    let changed: Vec<_> = problem.candidates.domains.keys().map(|&setting| (search.changed(setting), 1)).collect();
    for size in 1..=changed.len() {
        let too_many = search.circuit.threshold(size as Weight + 1, changed.clone());
        while let Some(settings) = search.propose(&[(too_many, false)], meter)? {
            if !search.refute(&settings, meter)? {
                take(search.settle(settings, too_many, meter)?)?;
            }
        }
        if search.propose(&[], meter)?.is_none() {
            break;
        }
    }
    Ok(())
}

struct Search<'p, 'b> {
    problem: &'p Problem,
    circuit: Circuit,
    solver: Solver<'b>,
}

impl<'p, 'b> Search<'p, 'b> {
    fn new(problem: &'p Problem, meter: &mut Meter<'b>) -> Result<Self, Halt> {
        let (mut circuit, mut solver) = (Circuit::default(), Solver::new(meter));
        for (&variable, domain) in &problem.candidates.domains {
            let mut atom = |at_least, holds| problem.candidates.atom(&mut circuit, Atom { variable, at_least }, holds);
            let steps: Vec<_> =
                domain.values.windows(2).map(|pair| [atom(pair[0], true), atom(pair[1], false)]).collect();
            for step in steps {
                let literals = step.into_iter().map(|node| solver.literal(&circuit, node, meter));
                let ordered = literals.collect::<Result<Vec<_>, _>>()?;
                solver.add(ordered);
            }
        }
        let admissible = problem.admissible.condition(&mut circuit);
        solver.require(&circuit, admissible, true, meter)?;
        Ok(Search { problem, circuit, solver })
    }

    fn has(&mut self, setting: VariableId, value: Value) -> Node {
        self.problem.candidates.between(&mut self.circuit, setting, value, value)
    }

    fn changed(&mut self, setting: VariableId) -> Node {
        let kept = self.has(setting, self.problem.candidates.domains[&setting].original);
        self.circuit.dual(kept)
    }

    /// Settings that nothing has ruled out, and under which each node has the value paired with it.
    fn propose(&mut self, goals: &[(Node, bool)], meter: &mut Meter) -> Result<Option<Settings>, Halt> {
        let literal = |&(node, value): &(Node, bool)| Ok(self.solver.literal(&self.circuit, node, meter)?.is(value));
        let assumptions = goals.iter().map(literal).collect::<Result<Vec<_>, Halt>>()?;
        let Some(found) = self.solver.solve(&assumptions, meter)? else { return Ok(None) };
        let domains = &self.problem.candidates.domains;
        let mut settings: Settings = domains.iter().map(|(&setting, domain)| (setting, domain.values[0])).collect();
        for (atom, _) in found.atoms.into_iter().filter(|&(_, holds)| holds) {
            settings.entry(atom.variable).and_modify(|value| *value = atom.at_least.max(*value));
        }
        Ok(Some(settings))
    }

    /// Whether a claim fails under the settings. If so, they are ruled out.
    fn refute(&mut self, settings: &Settings, meter: &mut Meter) -> Result<bool, Halt> {
        let (problem, mut is_refuted) = (self.problem, false);
        for violation in &problem.violations {
            let mut here = violation.under(|variable| settings.get(&variable).copied(), meter)?;
            if let Some(example) = problem.example(&mut here, meter)? {
                let failing = problem.settings_of(violation, &example, &mut self.circuit);
                self.solver.require(&self.circuit, failing, false, meter)?;
                is_refuted = true;
            }
        }
        Ok(is_refuted)
    }

    /// Takes settings that work. Among those that differ only in the values of the changed integers, gives the
    /// nearest minimal changes, and rules out the supersets of all that work.
    fn settle(&mut self, mut settings: Settings, too_many: Node, meter: &mut Meter) -> Result<Changes, Halt> {
        let domains = &self.problem.candidates.domains;
        let changed: Vec<VariableId> =
            domains.keys().copied().filter(|id| settings[id] != domains[id].original).collect();
        let integers: Vec<VariableId> = changed.iter().copied().filter(|id| domains[id].is_integer).collect();
        let part =
            |&id: &VariableId| if domains[&id].is_integer { self.changed(id) } else { self.has(id, settings[&id]) };
        let mut parts: Vec<Node> = changed.iter().map(part).collect();
        if !integers.is_empty() {
            parts.push(self.working_values(&settings, &integers, meter)?);
        }
        let supersets = self.circuit.and(parts);

        let mut goals = vec![(supersets, true), (too_many, false)];
        for setting in integers {
            settings = self.nearest(setting, settings, &goals, meter)?;
            goals.push((self.has(setting, settings[&setting]), true));
        }
        self.solver.require(&self.circuit, supersets, false, meter)?;
        Ok(changed.into_iter().map(|setting| (setting, settings[&setting])).collect())
    }

    /// Exactly the values of `integers` that work while the other settings stay as they are.
    fn working_values(
        &mut self,
        settings: &Settings,
        integers: &[VariableId],
        meter: &mut Meter,
    ) -> Result<Node, Halt> {
        let problem = self.problem;
        let fixed = |variable| settings.get(&variable).copied().filter(|_| integers.binary_search(&variable).is_err());
        let mut parts = vec![problem.project(problem.admissible.under(fixed, meter)?, &mut self.circuit, meter)?];
        for violation in &problem.violations {
            let failing = problem.project(violation.under(fixed, meter)?, &mut self.circuit, meter)?;
            parts.push(self.circuit.dual(failing));
        }
        Ok(self.circuit.and(parts))
    }

    /// Settings that meet the goals, as `best` does, with `setting` nearest to its original value. Of two
    /// values that are equally near, the lower.
    fn nearest(
        &mut self,
        setting: VariableId,
        mut best: Settings,
        goals: &[(Node, bool)],
        meter: &mut Meter,
    ) -> Result<Settings, Halt> {
        let candidates = &self.problem.candidates;
        let domain = &candidates.domains[&setting];
        let distance = |value: Value| (value.abs_diff(domain.original), value);
        let mut values = domain.values.clone();
        values.order_by_key(|&value| distance(value));
        // INVARIANT: none of `values[..failed]` meets the goals. The first few values always form a range.
        let mut failed = 1;
        loop {
            let nearer = values.partition_point(|&value| distance(value) < distance(best[&setting]));
            if nearer <= failed {
                return Ok(best);
            }
            let tried = &values[..(failed + nearer).div_ceil(2)];
            let (low, high) = tried.iter().fold((Value::MAX, 0), |(low, high), &at| (low.min(at), high.max(at)));
            let within = candidates.between(&mut self.circuit, setting, low, high);
            match self.propose(&[goals, &[(within, true)]].concat(), meter)? {
                Some(found) => best = found,
                None => failed = tried.len(),
            }
        }
    }
}
