//! One run of one command: its budget, its two output streams, and how it ends.
//!
//! A command writes results and returns. Whatever way it ends, the session closes the JSON document, reports the
//! errors in the chosen format, and picks the exit code.

use std::any::Any;
use std::cell::RefCell;
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::process::ExitCode;
use std::sync::Arc;

use authlens_api::json::Document;
use authlens_api::resolved::{Budget, Cutoff, Fault, Runner, Stats, Stopped};
use authlens_formats::text::Paint;
use authlens_grammar::{Diagnostic, Failure, Model, Sources, printable};

use super::options::GlobalOptions;
use super::output::Output;
use super::progress::Progress;

const CLAIM_FAILS: u8 = 1;
pub(super) const BAD_INPUT: u8 = 2;
const BUDGET_RAN_OUT: u8 = 3;

pub(super) struct Session {
    pub(super) runner: Runner,
    pub(super) out: Output,
    pub(super) progress: Progress,
    /// For standard output.
    pub(super) paint: Paint,
    /// `Some` with `--format json`.
    document: Option<Document>,
    color_messages: bool,
    quiet: bool,
    kept: ManuallyDrop<RefCell<Vec<Box<dyn Any>>>>,
    is_invalid: bool,
    claim_fails: bool,
    pub(super) cutoff: Cutoff,
}

impl Session {
    pub(super) fn run(
        options: &GlobalOptions,
        document: Option<Document>,
        command: impl FnOnce(&mut Session) -> Result<(), Fault>,
    ) -> ExitCode {
        let stats = options.stats.then(Stats::default);
        let budget =
            Arc::new(Budget::new(options.timeout, options.memory_limit, options.threads).with_stats(stats.clone()));
        let progress = if options.quiet { Progress::default() } else { Progress::start(&budget) };
        let mut session = Session {
            runner: Runner {
                budget,
                denies_warnings: options.deny_warnings,
                abandons_work: options.timeout.is_some() || options.memory_limit.is_some(),
            },
            out: Output::new(progress.clone()),
            progress,
            paint: Paint::new(options.color.applies_to(&io::stdout())),
            document,
            color_messages: options.color.applies_to(&io::stderr()),
            quiet: options.quiet,
            kept: ManuallyDrop::default(),
            is_invalid: false,
            claim_fails: false,
            cutoff: Cutoff::default(),
        };
        if let Err(fault) = Arc::clone(&session.runner.budget).timed("whole command", || command(&mut session)) {
            session.record(fault);
        }
        if let Some(stats) = stats {
            session.print_message(&stats.to_string());
        }
        session.finish()
    }

    /// The JSON document, with `--format json`.
    pub(super) fn document(&mut self) -> Option<&mut Document> {
        self.document.as_mut()
    }

    pub(super) fn is_quiet(&self) -> bool {
        self.quiet
    }

    /// The budget that has cut an answer short, if one has.
    pub(super) fn stopped(&self) -> Option<Stopped> {
        self.cutoff.0
    }

    /// Call before writing each result: in JSON, it opens the list or continues it.
    pub(super) fn begin_result(&mut self) {
        if let Some(document) = &mut self.document {
            self.out.write(document.begin_item().as_bytes());
        }
    }

    /// Writes one whole result. False if nobody reads any more.
    pub(super) fn result(&mut self, bytes: &[u8]) -> bool {
        self.begin_result();
        self.out.write(bytes);
        self.out.end_result()
    }

    /// Takes note of a fault without ending the command. Returns whether the input is still sound.
    pub(super) fn record(&mut self, fault: Fault) -> bool {
        match fault {
            Fault::Stopped(stopped) => _ = self.cutoff.0.get_or_insert(stopped),
            Fault::Invalid(failures) => {
                self.is_invalid = true;
                for failure in &failures {
                    match &mut self.document {
                        Some(document) => document.add_diagnostics(failure),
                        None => self.print_diagnostics(failure),
                    }
                }
            }
        }
        !self.is_invalid
    }

    pub(super) fn record_failing_claim(&mut self) {
        self.claim_fails = true;
    }

    /// Shows warnings, or with `--deny-warnings` makes them the command's error. Call it before writing results.
    pub(super) fn warn(&mut self, sources: &Sources, diagnostics: Vec<Diagnostic>) -> Result<(), Fault> {
        let warnings = Failure { sources: sources.clone(), diagnostics };
        if self.runner.denies_warnings && !warnings.diagnostics.is_empty() {
            return Err(warnings.into());
        }
        match &mut self.document {
            Some(document) if document.is_plain() => document.add_diagnostics(&warnings),
            _ if self.quiet => {}
            _ => self.print_diagnostics(&warnings),
        }
        Ok(())
    }

    /// Tells the user something that the results' format has no room for.
    pub(super) fn note(&mut self, text: &str) {
        self.out.flush();
        if !self.quiet && self.out.is_open() {
            self.print_message(&format!("{} {text}\n", Paint::new(self.color_messages).strong("note:")));
        }
    }

    /// Repeats what the model takes for granted, after the results. It is a note unless they are text or JSON.
    pub(super) fn repeat_assumptions(&mut self, model: &Model, is_text: bool) {
        if let Some(document) = &mut self.document {
            return document.add_assumptions(model);
        }
        for line in model.assumptions().into_iter().map(|text| format!("assumed: {}", printable(text))) {
            if is_text { _ = self.result((line + "\n").as_bytes()) } else { self.note(&line) }
        }
    }

    /// Holds on to what is slow to free, so that the end of the process frees it all at once.
    pub(super) fn keep<T: ?Sized + 'static>(&self, value: Arc<T>) -> Arc<T> {
        self.kept.borrow_mut().push(Box::new(Arc::clone(&value)));
        value
    }

    fn finish(mut self) -> ExitCode {
        if let Some(document) = self.document.take() {
            self.out.write(&document.close(self.cutoff.0));
        }
        self.out.flush();
        if let Some(error) = self.out.failure() {
            self.record(Diagnostic::error("cannot-write", format!("cannot write to standard output: {error}")).into());
        }
        match self.cutoff.0 {
            Some(Stopped::Timeout) => {
                self.note("time ran out, so the answer is incomplete; `--timeout` sets the limit")
            }
            Some(Stopped::Memory) => {
                self.note("memory ran out, so the answer is incomplete; `--memory-limit` sets the limit");
            }
            Some(Stopped::Cancelled) => self.note("the work was cancelled, so the answer is incomplete"),
            Some(Stopped::NoCutoff) => {
                self.note("no size was found past which the open classes change nothing, so the answer is unknown; `--size` fixes one");
            }
            None => {}
        }
        if let Some(depth) = self.runner.budget.run_depth() {
            self.note(&authlens_api::words::runs::depth(depth));
        }
        self.progress.hide();
        let ranked =
            [(self.is_invalid, BAD_INPUT), (self.claim_fails, CLAIM_FAILS), (self.cutoff.0.is_some(), BUDGET_RAN_OUT)];
        ExitCode::from(ranked.into_iter().find(|(applies, _)| *applies).map_or(0, |(_, code)| code))
    }

    fn print_diagnostics(&mut self, failure: &Failure) {
        for diagnostic in &failure.diagnostics {
            self.print_message(&(diagnostic.render(&failure.sources, self.color_messages) + "\n"));
        }
    }

    fn print_message(&mut self, text: &str) {
        self.out.flush();
        self.progress.hide();
        // There is nowhere left to report a failure of standard error.
        let _ = io::stderr().write_all(text.as_bytes());
        self.progress.show_later();
    }
}
