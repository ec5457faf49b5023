//! The inclusion-minimal changes of settings after which every assertion holds.
//!
//! ```text
//! candidates -> formula, with the settings free -> search -> proved again, with the settings changed
//! ```

mod candidates;
mod formula;
mod polarity;
mod revoke;
mod search;

use authlens_grammar::model::{AssertionId, Model, OutcomeId, TableId, Value, VariableId};

use super::{Analysis, Reach, measure};
use crate::budget::Meter;
use crate::claim::GroundClaim;
use crate::compile::{Change, Compiler};
use crate::error::{Error, Halt};
use candidates::Candidates;

/// Settings with their new values, in declaration order.
pub type Changes = Vec<(VariableId, Value)>;

#[derive(Clone, Debug)]
pub struct Fix {
    pub changes: Changes,
    /// The rows that it deletes, ascending.
    pub revoked: Vec<(TableId, u32)>,
    pub system_authority: Option<f64>,
    /// The assertions that become vacuous.
    pub vacuous: Vec<AssertionId>,
    /// The outcomes of positive weight that become unrealisable.
    pub unrealizable: Vec<OutcomeId>,
}

/// What can be done about one scenario.
#[derive(Clone, Debug, Default)]
pub struct Repair {
    /// The assertions that fail before any change.
    pub failing: Vec<AssertionId>,
    /// Before any change. Measured only if an assertion fails.
    pub system_authority: Option<f64>,
    /// Fewest changes first, then in declaration order.
    pub fixes: Vec<Fix>,
    /// Integer settings with too many cut points to try them all. A fix that changes one may be missed, or
    /// have a nearer value.
    pub sampled: Vec<VariableId>,
    /// What ended the work early. The fixes found until then are proved and minimal.
    pub error: Option<Error>,
}

/// How the assertions stand in one scenario.
#[derive(Default)]
struct Standing {
    failing: Vec<AssertionId>,
    vacuous: Vec<AssertionId>,
}

impl Analysis {
    /// Only the `changeable` settings may change. The claims are read under this scenario's settings throughout.
    pub fn repair(&self, changeable: &[VariableId]) -> Repair {
        let mut repair = Repair::default();
        repair.error = self.find_fixes(changeable, &mut repair).err();
        repair
            .fixes
            .sort_by_cached_key(|fix| (fix.changes.len(), fix.changes.iter().copied().unzip::<_, _, Vec<_>, Vec<_>>()));
        repair
    }

    fn find_fixes(&self, changeable: &[VariableId], repair: &mut Repair) -> Result<(), Error> {
        if let Some(closed) = self.over_sizes("`fix`")? {
            return closed.find_fixes(changeable, repair);
        }
        let meter = &mut Meter::new(&self.budget);
        let before = standing(&mut self.compiler(), meter)?;
        repair.failing.clone_from(&before.failing);
        if before.failing.is_empty() {
            return Ok(());
        }
        let (system_authority, unrealizable) = authority(&mut self.compiler(), meter)?;
        repair.system_authority = system_authority;

        let candidates = Candidates::new(&self.instance, changeable, meter)?;
        repair.sampled.clone_from(&candidates.sampled);
        let problem = formula::Problem::new(self.instance.clone(), candidates, meter)?;

        search::minimal_changes(&problem, meter, |changes| {
            let meter = &mut Meter::new(&self.budget);
            let refuted = || Error::Internal(format!("{} is no fix", describe(self.model(), &changes)));
            let constants = changes.iter().map(|&(setting, value)| (setting, Change::To(value))).collect();
            let mut changed = match Compiler::with_changes(self.instance.clone(), constants, meter) {
                Err(Error::Invalid(_)) => return Err(refuted()),
                changed => changed?,
            };
            let Standing { failing, mut vacuous } = standing(&mut changed, meter)?;
            if !failing.is_empty() {
                return Err(refuted());
            }
            let (system_authority, mut lost) = authority(&mut changed, meter)?;
            vacuous.retain(|assertion| before.vacuous.binary_search(assertion).is_err());
            lost.retain(|outcome| unrealizable.binary_search(outcome).is_err());
            repair.fixes.push(Fix { changes, revoked: Vec::new(), system_authority, vacuous, unrealizable: lost });
            Ok(())
        })
    }
}

fn standing(compiler: &mut Compiler, meter: &mut Meter) -> Result<Standing, Halt> {
    let (instance, mut standing) = (compiler.instance().clone(), Standing::default());
    for assertion in instance.model().assertions.ids() {
        let claim = GroundClaim::new(compiler, assertion, meter)?;
        if claim.fails(meter)? {
            standing.failing.push(assertion);
        } else if claim.is_vacuous(meter)? {
            standing.vacuous.push(assertion);
        }
    }
    Ok(standing)
}

/// System Authority, and the outcomes that it misses. It takes no sizes, so no coalition is listed.
fn authority(compiler: &mut Compiler, meter: &mut Meter) -> Result<(Option<f64>, Vec<OutcomeId>), Halt> {
    let (instance, mut reaches) = (compiler.instance().clone(), Vec::new());
    for (outcome, _) in instance.model().outcomes.iter().filter(|(_, outcome)| outcome.weight > 0.0) {
        let realised = compiler.outcome(outcome, meter)?;
        let cone = compiler.cone(&[realised], meter)?;
        let min_size = cone.everyone_can_meet([cone.roots[0], cone.admissible], meter)?.then_some(0);
        reaches.push(Reach { outcome, min_size, smallest_with: Vec::new() });
    }
    let unrealizable = reaches.iter().filter(|reach| reach.min_size.is_none()).map(|reach| reach.outcome);
    Ok((measure(instance.model(), &reaches).system_authority, unrealizable.collect()))
}

fn describe(model: &Model, changes: &Changes) -> String {
    let change = |&(setting, value): &(VariableId, Value)| {
        let setting = &model.variables[setting];
        format!("{} = {}", setting.name.text, setting.ty.show(value))
    };
    format!("`{}`", changes.iter().map(change).collect::<Vec<_>>().join(", "))
}
