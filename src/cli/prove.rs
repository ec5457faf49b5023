//! `authlens prove`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use authlens_api::json::{self, Document};
use authlens_api::resolved::{
    Decision, Directory, Error, Fault, Obligation, Verdict, Violation, in_order, left_out, lint, obligation,
    one_at_a_time, select,
};
use authlens_api::stored::baseline::{Baseline, MOST_VIOLATIONS, too_many_violations};
use authlens_api::stored::certificates::{Certifier, no_certificate};
use authlens_api::words::counted;
use authlens_formats::text;
use authlens_formats::verdict_rows::VerdictRows;
use authlens_formats::verdicts::{Junit, Sarif, VerdictsFormat};
use authlens_grammar::model::{AssertionId, ConfigId};
use authlens_grammar::{Diagnostic, Extras, Model, printable};
use clap::{Args, ValueEnum};

use super::certificate_folder::Folder;
use super::destination::{Destination, FileKind, files_of};
use super::input;
use super::scenario::{ScenarioOptions, items};
use super::session::Session;

const BASELINE: FileKind =
    FileKind { name: "a baseline", recognizes: &|content| Baseline::read("", content.to_vec()).is_ok() };

#[derive(Args)]
pub(super) struct Prove {
    #[arg(value_name = "MODEL", help = input::MODEL_HELP)]
    model: PathBuf,

    /// The assertions to decide [default: all]
    #[arg(value_name = "ASSERTION")]
    assertions: Vec<String>,

    /// Decide this claim, with its optional `when`, in place of the assertions (repeatable)
    #[arg(long, value_name = "TEXT", conflicts_with = "assertions")]
    claim: Vec<String>,

    /// Write a proof of each claim that holds, and a counterexample to each that fails, for `verify`
    #[arg(long, value_name = "DIR")]
    certificate: Option<PathBuf>,

    /// Also list up to N minimal sets that break each claim, smallest first
    #[arg(long, value_name = "N")]
    violations: Option<usize>,

    /// Accept the violations that this file records, and fail only on new ones
    #[arg(long, value_name = "FILE", conflicts_with = "claim")]
    baseline: Option<PathBuf>,

    /// Record every violation in this file, for `--baseline`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["claim", "baseline"])]
    write_baseline: Option<PathBuf>,

    /// With `--format csv`, add these cells of a family's binders, such as `u.name,u.boss` (repeatable)
    #[arg(long, value_name = "CELLS")]
    columns: Vec<String>,

    /// How to print the verdicts
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    scenario: ScenarioOptions,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Sarif,
    Junit,
    Csv,
}

impl Prove {
    pub(super) fn document(&self) -> Option<Document> {
        (self.format == Format::Json).then(|| Document::listing("results"))
    }

    pub(super) fn run(&self, session: &mut Session) -> Result<(), Fault> {
        input::refuse_stdin_twice(&[&self.model].into_iter().chain(&self.baseline).cloned().collect::<Vec<_>>())?;
        let names = &*input::load(
            session,
            &self.model,
            &self.scenario.table,
            Extras { claims: self.claim.clone(), ..self.scenario.selection().extras() },
        )?;
        let model = &*names.model;
        let assertions = select(&model.assertions, &self.assertions, |name| names.assertions(name))?;
        if !model.open.is_empty() && (self.baseline.is_some() || self.write_baseline.is_some()) {
            return Err(Fault::from_solver(Error::Invalid(vec![model.needs_sizes("a baseline")]), model));
        }
        let baseline = self.baseline.as_ref().map(|path| read_baseline(path, session)).transpose()?;
        let written = self.write_baseline.as_ref().map(|path| self.open_baseline(path, names, session));
        let mut written = written.transpose()?;
        let configurations = self.scenario.analyze(session, names)?;
        if assertions.is_empty() {
            return Err(nothing_to("prove").help("add an `assert`, or give a claim with `--claim`").into());
        }
        let certifier = Certifier::new(names, self.scenario.selection(), &self.claim)?;
        let claims =
            configurations.iter().flat_map(|each| assertions.iter().map(|&id| certifier.file_name(each.config, id)));
        let folder = self.certificate.as_ref().map(|path| Folder::open(session, path, claims, &model.sources));
        let folder = folder.transpose()?;
        match lint::warnings_on_proofs(&names.model, &session.runner.budget) {
            Ok(warnings) => session.warn(&model.sources, warnings)?,
            Err(error) => _ = session.record(Fault::from_solver(error, model)),
        }

        let budget = Arc::clone(&session.runner.budget);
        let jobs = one_at_a_time(&configurations)
            .flat_map(|configured| assertions.iter().map(move |&each| (configured, each)));
        let jobs = jobs
            .map(|(configured, assertion)| (configured.config, assertion, obligation(configured, assertion, &budget)));
        let decide = |(config, assertion, (obligation, depth)): (_, _, (Result<Obligation, Error>, _))| {
            let accepted = baseline.as_ref().and_then(|baseline| baseline.accepted(names, config, assertion));
            let mut answer = self.undecided(config, assertion);
            answer.decision.depth = depth;
            answer.error = obligation.and_then(|it| self.decide(&it, accepted.as_deref(), &mut answer)).err();
            answer
        };
        let mut format = self.format(names, &assertions, session)?;
        let mut vacuity = self.scenario.selection().vacuity(names, &budget)?;
        let (mut any_fails, mut any_is_new, mut mended, mut is_sound) = (false, false, 0, true);
        in_order(&budget, jobs, decide, |answer: Answer| {
            let Answer { mut decision, all, is_mended, error } = answer;
            let (config, assertion) = (decision.config, decision.assertion);
            let configured = &configurations[configurations.partition_point(|each| each.config < config)];
            let mut faults: Vec<Fault> = error.into_iter().map(|error| Fault::from_solver(error, model)).collect();
            if let Some((folder, verdict)) = folder.as_ref().zip(decision.verdict.as_ref()) {
                let files = configured.analysis().and_then(|it| certifier.certify(it, config, assertion, verdict));
                let files = files.map_err(|error| Fault::from_solver(error, model));
                match files.and_then(|files| Ok(files.map(|files| folder.write(&files)).transpose()?)) {
                    Ok(Some(())) => {}
                    Ok(None) => session.note(&no_certificate(model, assertion)),
                    Err(fault) => {
                        faults.push(fault);
                        decision.verdict = None;
                    }
                }
            }
            let completed = match &decision.verdict {
                Some(Verdict::Holds { vacuous: true }) => {
                    vacuity.proves_nothing(assertion).map(|it| decision.proves_nothing = it)
                }
                Some(Verdict::Fails(found)) if format.explains(&decision) && session.out.is_open() => {
                    let explained = configured.analysis().and_then(|it| it.explain_failure(assertion, found));
                    explained.map(|it| decision.explanation = it)
                }
                _ => Ok(()),
            };
            faults.extend(completed.err().map(|error| Fault::from_solver(error, model)));
            if let Some((_, baseline)) = &mut written {
                faults.extend((all.len() > MOST_VIOLATIONS).then(|| too_many_violations(model, assertion).into()));
                baseline.record(model, config, assertion, &all);
            }
            faults.into_iter().for_each(|fault| is_sound = session.record(fault));

            let is_new = matches!(decision.verdict, Some(Verdict::Fails(_))) && decision.accepted != Some(true);
            any_is_new |= is_new;
            any_fails |= is_new || decision.proves_nothing;
            mended += usize::from(is_mended);
            if is_sound
                && session.out.is_open()
                && let Some(bytes) = format.decision(&decision)
            {
                session.result(&bytes);
            }
            // When nobody reads any more, the exit code and the files still have to be right.
            is_sound && (session.out.is_open() || !any_fails || folder.is_some() || written.is_some())
        });
        if any_fails {
            session.record_failing_claim();
        }
        if !is_sound {
            return Ok(());
        }
        if let Some(bytes) = format.finish() {
            session.result(&bytes);
        }
        self.tell_left_out(model, &assertions, session);
        session.repeat_assumptions(model, self.format == Format::Text);
        if let Some(path) = self.baseline.as_ref().map(|path| path.display().to_string()) {
            let rewrite = format!("`--write-baseline {}`", printable(&path));
            if any_is_new {
                session.note(&format!("the baseline lacks what fails here; if that is accepted, {rewrite} records it"));
            }
            if mended > 0 {
                let which =
                    if mended == 1 { "failure of the baseline now holds" } else { "failures of the baseline now hold" };
                session.note(&format!("{mended} {which}; {rewrite} keeps it so"));
            }
        }
        match written.zip(self.write_baseline.as_ref()) {
            Some(_) if session.stopped().is_some() => session.note("the baseline is not written"),
            Some(((destination, baseline), path)) => {
                destination.write(&baseline.to_bytes())?;
                let (path, count) = (path.display().to_string(), counted(baseline.violation_count(), "violation"));
                session.note(&format!("wrote {} ({count})", printable(&path)));
            }
            None => {}
        }
        Ok(())
    }

    /// With what the file records already, so that a run of some claims keeps the violations of the others.
    fn open_baseline<'a>(
        &self,
        path: &'a Path,
        names: &Directory,
        session: &Session,
    ) -> Result<(Destination<'a>, Baseline), Fault> {
        if input::is_stdin(path) {
            return Err(Diagnostic::error("usage", "`--write-baseline` takes a file, not `-`").into());
        }
        let inputs = files_of(&names.model.sources).chain([self.model.as_path()]);
        let destination = Destination::new(path, BASELINE, inputs)?;
        let has_content = path.metadata().is_ok_and(|file| file.len() > 0);
        let mut baseline = if has_content { read_baseline(path, session)? } else { Baseline::default() };
        baseline.retain_known(names);
        Ok((destination, baseline))
    }

    fn undecided(&self, config: ConfigId, assertion: AssertionId) -> Answer {
        let mut decision = Decision::new(config, assertion, None);
        decision.accepted = self.baseline.as_ref().or(self.write_baseline.as_ref()).map(|_| false);
        Answer { decision, all: Vec::new(), is_mended: false, error: None }
    }

    /// Fills in `answer` as far as the budget goes. A failure is no verdict until it is known whether it is accepted.
    fn decide(
        &self,
        obligation: &Obligation,
        accepted: Option<&[Violation]>,
        answer: &mut Answer,
    ) -> Result<(), Error> {
        let (mut verdict, decision) = (obligation.decide()?, &mut answer.decision);
        match (&mut verdict, accepted) {
            (Verdict::Holds { .. }, accepted) => answer.is_mended = accepted.is_some(),
            (Verdict::Fails(shown), Some(accepted)) => match obligation.beyond(accepted)? {
                Some(new) => *shown = new,
                None => decision.accepted = Some(true),
            },
            (Verdict::Fails(_), None) if self.write_baseline.is_some() => {
                answer.all = obligation.violations(MOST_VIOLATIONS + 1)?;
                decision.accepted = Some(true);
            }
            (Verdict::Fails(_), None) => {}
        }
        let stopped = if let Verdict::Fails(found) = &verdict { Some(found.stopped) } else { None };
        decision.verdict = Some(verdict);
        stopped.flatten().map_or(Ok(()), Err)?;
        if let Some(limit) = self.violations {
            decision.violations = Some(if stopped.is_some() { obligation.counterexamples(limit)? } else { Vec::new() });
        }
        Ok(())
    }

    fn tell_left_out(&self, model: &Model, assertions: &[AssertionId], session: &mut Session) {
        let count = left_out(model, assertions.iter().copied());
        if count == 0 {
            return;
        }
        let remark = format!("`*` leaves out {} of weight 0", counted(count, "outcome"));
        match (session.document(), self.format) {
            (Some(document), _) => document.add_field("left_out", count.into()),
            (None, Format::Text) => _ = session.result(format!("{remark}\n").as_bytes()),
            (None, _) => session.note(&remark),
        }
    }

    fn format<'a>(
        &self,
        names: &'a Directory,
        assertions: &[AssertionId],
        session: &Session,
    ) -> Result<Box<dyn VerdictsFormat + 'a>, Diagnostic> {
        let cells: Vec<&str> = self.columns.iter().flat_map(|list| items(list)).collect();
        if !cells.is_empty() && self.format != Format::Csv {
            return Err(Diagnostic::error("usage", "`--columns` adds to `--format csv` only"));
        }
        let (model, premises) = (&*names.model, self.scenario.selection().premises(&[names]));
        Ok(match self.format {
            Format::Csv => Box::new(VerdictRows::new(model, assertions, &cells)?),
            Format::Text => {
                Box::new(text::Verdicts::new(model, assertions, self.claim.is_empty(), premises, session.paint))
            }
            Format::Json => Box::new(json::Verdicts::new(model, self.violations.is_some())),
            Format::Sarif => Box::new(Sarif::new(model, premises)),
            Format::Junit => Box::new(Junit::new(model, self.model.display().to_string(), premises)),
        })
    }
}

/// What one job finds.
struct Answer {
    decision: Decision,
    /// Every violation, for `--write-baseline`.
    all: Vec<Violation>,
    /// It failed in the baseline, and now holds.
    is_mended: bool,
    /// What ended the job early.
    error: Option<Error>,
}

fn read_baseline(path: &Path, session: &Session) -> Result<Baseline, Fault> {
    let (path, progress) = (path.to_owned(), session.progress.clone());
    let (name, bytes) = session.runner.within_budget(move || input::read(&path, &progress))?;
    Ok(Baseline::read(&name, bytes)?)
}

pub(super) fn nothing_to(job: &str) -> Diagnostic {
    Diagnostic::error("no-assertions", format!("the model has no assertion, so there is nothing to {job}"))
}
