//! The numbers of unnamed members that a minimal coalition may hold.

use authlens_grammar::model::VariableId;
use authlens_grammar::sizes::StandIn;

use super::counting::{Counting, Whose, at_least, terms};
use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Input, Node, Weight};
use crate::compile::Cone;
use crate::decide;
use crate::error::Halt;

/// With more, it is as cheap to try every count.
const MOST_COUNTS: usize = 24;

impl Counting {
    /// Counts for these classes, among which are those of each minimal coalition of the cone's first root.
    pub(super) fn tipping_counts(
        &self,
        classes: &[usize],
        cone: Cone,
        meter: &mut Meter,
    ) -> Result<Vec<Vec<u64>>, Halt> {
        let Cone { mut circuit, roots, admissible, .. } = cone;
        let mut found = vec![(Vec::new(), circuit.and([roots[0], admissible]))];
        for &class in classes {
            for (earlier, holds) in std::mem::take(&mut found) {
                let (own, roots) = circuit.restrict(&[holds], |_| None);
                let few = self.tipping_for(class, own, roots[0], meter)?;
                let all = (1..=self.cutoffs[class].enough).take(if few.is_some() { 0 } else { usize::MAX });
                for count in [0].into_iter().chain(few.into_iter().flatten()).chain(all) {
                    meter.tick(self.classes[class].len())?;
                    let rest = self.with_count(&mut circuit, holds, class, count);
                    found.extend((rest != Node::FALSE).then(|| ([&earlier[..], &[count]].concat(), rest)));
                }
            }
        }
        Ok(found.into_iter().map(|(counts, _)| counts).collect())
    }

    /// `root`, where the class's stand-ins inside the coalition stand for `count` members.
    pub(super) fn with_count(&self, circuit: &mut Circuit, root: Node, class: usize, count: u64) -> Node {
        let inside: Vec<&StandIn> = self.of(class, Whose::Inside).collect();
        let doubled = count.saturating_sub(inside.iter().filter(|it| it.is_single).count() as u64);
        circuit.assign(root, |input| {
            let Input::State(atom, is_so) = input else { return None };
            let at = inside.iter().position(|it| it.variable == atom.variable)?;
            Some(is_so == if inside[at].is_single { (at as u64) < count } else { doubled & inside[at].weight != 0 })
        })
    }

    /// Each count at which `holds` can hold where, with one member fewer and all else the same, it does not.
    /// `None`: there are many.
    fn tipping_for(
        &self,
        class: usize,
        mut circuit: Circuit,
        holds: Node,
        meter: &mut Meter,
    ) -> Result<Option<Vec<u64>>, Halt> {
        let inside = || self.of(class, Whose::Inside);
        // The stand-ins for one member fewer have variables that no model has.
        let last = self.of_all(Whose::All).map(|it| it.variable.index()).max().unwrap_or(0);
        let other = |variable: VariableId| VariableId::new((variable.index() + last + 1) as u32);
        let fewer: Vec<_> = inside().map(|it| StandIn { variable: other(it.variable), ..*it }).collect();

        let copies = circuit.rewrite(&circuit.cone(&[holds]), |circuit, node, _| match circuit.gate(node) {
            Gate::Input(Input::State(mut atom, is_so)) if inside().any(|it| it.variable == atom.variable) => {
                atom.variable = other(atom.variable);
                Some(circuit.input(Input::State(atom, is_so)))
            }
            _ => None,
        });
        let mut goals = vec![(holds, true), (copies.get(holds).unwrap_or(holds), false)];
        let (exist, lack) = (terms(&mut circuit, fewer.iter(), true), terms(&mut circuit, fewer.iter(), false));
        for single in (0..fewer.len()).filter(|&at| fewer[at].is_single) {
            goals.extend(lack[single + 1..].iter().map(|later| (circuit.or([exist[single].0, later.0]), true)));
        }
        let all: Weight = lack.iter().map(|term| term.1).sum();
        let difference: Vec<(Node, Weight)> = [terms(&mut circuit, inside(), true), lack].concat();
        goals.push((circuit.threshold(all + 1, difference.clone()), true));
        goals.push((circuit.threshold(all + 2, difference), false));

        let mut counts = Vec::new();
        while let Some(found) = decide::satisfy(&circuit, &goals, meter)? {
            if counts.len() == MOST_COUNTS {
                return Ok(None);
            }
            let count: u64 = inside().filter(|it| Counting::exists(it, &found.atoms)).map(|it| it.weight).sum();
            let [reached, passed] = [0, 1].map(|more| at_least(&mut circuit, inside(), Weight::from(count) + more));
            let is_other = [circuit.dual(reached), passed];
            goals.push((circuit.or(is_other), true));
            counts.push(count);
        }
        counts.sort_unstable();
        Ok(Some(counts))
    }
}
