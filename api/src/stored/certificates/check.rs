//! Checks one certificate, in the scenario that its record gives.

use std::io::{self, ErrorKind};
use std::sync::Arc;

use authlens_grammar::model::{Value, VariableId};
use authlens_grammar::source::decode;
use authlens_grammar::{Diagnostic, Extras, Program};
use authlens_solver::certificate::ENCODING;
use authlens_solver::{Scenario, Vacuity};
use hashbrown::HashMap;

use super::invariants;
use super::naming::{FORMULA, INVARIANTS, PROOF, RECORD, Subject};
use super::record::{Record, Word, fixed_sizes, sizes, value_text};
use crate::resolved::finding::{Finding, Status};
use crate::resolved::{Configured, Directory, Fault, Runner, Selection};
use crate::words::{Premises, spelling};

type Overrides = Vec<(VariableId, Value)>;
/// `--given` and `--claim`.
type Texts = (Vec<String>, Vec<String>);

/// The bytes of a certificate's file, given its name.
pub type ReadFile<'a> = &'a dyn Fn(&str) -> Result<io::Result<Vec<u8>>, Fault>;

pub struct Checker<'a> {
    runner: &'a Runner,
    read_file: ReadFile<'a>,
    program: &'a Arc<Program>,
    /// The `--set` and `--given` that every certificate must rest on.
    demanded: (Overrides, Vec<String>),
    /// The same for `--size`.
    sizes: Vec<(String, u64)>,
    vacuity: HashMap<Texts, Vacuity>,
    models: HashMap<Texts, Arc<Directory>>,
    /// The last scenario, which the next certificate most likely shares.
    prepared: Option<(Texts, Scenario, Arc<[Configured]>)>,
}

/// Why a certificate is not found right.
enum Refusal {
    Wrong(String),
    Fault(Fault),
}

impl From<Fault> for Refusal {
    /// The model is sound by itself, so what is invalid came from the record.
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Invalid(failures) => {
                let first = failures.iter().flat_map(|failure| &failure.diagnostics).next();
                Refusal::Wrong(format!("it does not fit this model: {}", first.map_or("", |first| &first.message)))
            }
            stopped => Refusal::Fault(stopped),
        }
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        Fault::from(diagnostic).into()
    }
}

fn wrong<T>(problem: impl Into<String>) -> Result<T, Refusal> {
    Err(Refusal::Wrong(problem.into()))
}

impl<'a> Checker<'a> {
    /// `names` is `program` under `given`.
    pub fn new(
        runner: &'a Runner,
        read_file: ReadFile<'a>,
        (program, names): (&'a Arc<Program>, Arc<Directory>),
        selection: Selection,
    ) -> Result<Self, Diagnostic> {
        let demanded = premises(selection.overrides(&names)?, selection.given);
        let models = HashMap::from([((selection.given.to_vec(), Vec::new()), names)]);
        Ok(Checker {
            runner,
            read_file,
            program,
            demanded,
            sizes: selection.sizes.to_vec(),
            vacuity: HashMap::new(),
            models,
            prepared: None,
        })
    }

    /// Gives `finding` its status, and what the record adds to it. After a fault, it is unchecked.
    pub fn check(&mut self, finding: &mut Finding) -> Result<(), Fault> {
        finding.status = Status::Unchecked;
        finding.status = match self.status(finding) {
            Ok(status) => status,
            Err(Refusal::Wrong(problem)) => Status::Wrong(problem),
            Err(Refusal::Fault(fault)) => return Err(fault),
        };
        Ok(())
    }

    fn status(&mut self, finding: &mut Finding) -> Result<Status, Refusal> {
        self.runner.budget.check().map_err(Fault::Stopped)?;
        let Some(text) = self.read(&finding.name, RECORD)? else { return Ok(Status::Missing) };
        let record = Record::parse(&text).or_else(wrong)?;
        let subject =
            if record.typed.is_empty() { Subject::Assertion(&record.assertion) } else { Subject::Typed(&record.claim) };
        if subject.file_name(&record.config) != finding.name {
            return wrong(format!("it is the certificate of `{}` in `{}`", record.assertion, record.config));
        }
        finding.claim.get_or_insert_with(|| record.claim.clone());
        finding.premises.set = record.set.iter().map(|(name, value)| (name.clone(), value_text(value))).collect();
        finding.premises.sizes = record.size.iter().map(|(name, size)| (name.clone(), value_text(size))).collect();
        finding.premises.given.clone_from(&record.given);

        let (names, configured) = self.prepare(&record, &finding.premises)?;
        let (model, id) = (&*names.model, names.assertion(&record.assertion)?);
        // Spaces may differ: the formula or the replay decides whether it is the same claim.
        let unspaced = |claim: &str| spelling(claim).replace(' ', "");
        if unspaced(model.sources.snippet(model.assertions[id].span)) != unspaced(&record.claim) {
            return wrong(format!("it is about another claim, `{}`", record.claim));
        }
        let fault = |error| Fault::from_solver(error, model);
        let analysis = configured[0].analysis().map_err(fault)?;
        let (checked, status) = match (record.verdict, &record.counterexample) {
            (Word::Holds, None) if !(1..=ENCODING).contains(&record.encoding) => {
                return wrong(format!("it has encoding {}, and this release has encoding {ENCODING}", record.encoding));
            }
            (Word::Holds, None) if record.cutoff != sizes(model, &analysis.cutoffs().map_err(fault)?) => {
                return wrong("its cut-off is not the one that this model has");
            }
            (Word::Holds, None) => {
                let name = &finding.name;
                let read = |extension| match self.read(name, extension)? {
                    Some(text) => Ok(text),
                    None => wrong(format!("there is no {name}.{extension}")),
                };
                let (formula, proof) = (read(FORMULA)?, read(PROOF)?);
                if record.encoding == ENCODING {
                    let invariants = self.read(name, INVARIANTS)?.map(|text| invariants::read(model, &text));
                    let invariants = invariants.transpose().or_else(wrong)?.unwrap_or_default();
                    (analysis.check_proof(id, &invariants, formula.as_bytes(), proof.as_bytes()), Status::Holds)
                } else {
                    let holds = analysis.migrate_proof(id, formula.as_bytes(), proof.as_bytes()).map_err(fault)?;
                    finding.migrated_from = holds.is_ok().then_some(record.encoding);
                    let status = if matches!(holds, Ok(true)) { Status::Holds } else { Status::Fails };
                    (Ok(holds.map(drop)), status)
                }
            }
            (Word::Fails, Some(example)) => {
                let replay = example.replay(&names, &model.assertions[id], &self.runner.budget).map_err(fault)?;
                (analysis.check_counterexample(id, &replay), Status::Fails)
            }
            _ => return wrong("its verdict and its counterexample disagree"),
        };
        checked.map_err(fault)?.or_else(|flaw| wrong(flaw.to_string()))?;
        let vacuity = self.vacuity.entry((record.given, record.typed)).or_insert_with(|| {
            Vacuity::new(Arc::clone(&names.model), self.demanded.0.clone(), Arc::clone(&self.runner.budget))
        });
        let proves_nothing = matches!(status, Status::Holds) && vacuity.proves_nothing(id).map_err(fault)?;
        Ok(if proves_nothing { Status::Vacuous } else { status })
    }

    fn prepare(
        &mut self,
        record: &Record,
        rests_on: &Premises,
    ) -> Result<(Arc<Directory>, Arc<[Configured]>), Refusal> {
        let texts = (record.given.clone(), record.typed.clone());
        let names = match self.models.get(&texts) {
            Some(names) => Arc::clone(names),
            None => self.runner.check(
                self.program,
                Extras { given: texts.0.clone(), claims: texts.1.clone(), sizes: self.sizes.clone() },
            )?,
        };
        self.models.insert(texts.clone(), Arc::clone(&names));
        let scenario = record.scenario(&names)?;
        if self.demanded != premises(scenario.overrides.clone(), &record.given)
            || record.size != fixed_sizes(&names.model)
        {
            let made = rests_on.phrase().unwrap_or_else(|| "with no --set, --size or --given".to_owned());
            return wrong(format!("it was made {made}, and counts only where `verify` is given the same"));
        }
        if let Some((last_texts, last, configured)) = &self.prepared
            && (last_texts, last.config, &last.overrides) == (&texts, scenario.config, &scenario.overrides)
        {
            return Ok((names, Arc::clone(configured)));
        }
        let configured: Arc<[_]> = self.runner.analyze(&names, std::slice::from_ref(&scenario))?.into();
        self.prepared = Some((texts, scenario, Arc::clone(&configured)));
        Ok((names, configured))
    }

    /// `None`: there is no such file.
    fn read(&self, name: &str, extension: &str) -> Result<Option<String>, Refusal> {
        let text = match (self.read_file)(&format!("{name}.{extension}")).map_err(Refusal::Fault)? {
            Ok(bytes) => decode(bytes).map(Some).map_err(|error| error.to_string()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.to_string()),
        };
        text.or_else(|why| wrong(format!("cannot read {name}.{extension}: {why}")))
    }
}

/// `--set` and `--given` in a form that their order and layout do not change.
fn premises(mut overrides: Overrides, given: &[String]) -> (Overrides, Vec<String>) {
    let mut given: Vec<_> = given.iter().map(|condition| spelling(condition)).collect();
    overrides.sort_unstable();
    given.sort_unstable();
    (overrides, given)
}
