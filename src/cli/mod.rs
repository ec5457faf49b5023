//! The command line. Each command has a file with its flags and a `run`; the other files are what they share.

#[cfg(feature = "audit")]
mod audit;
mod certificate_folder;
mod check;
mod completions;
mod destination;
mod diff;
mod explain;
mod export;
mod fix;
mod fmt;
#[cfg(feature = "gate")]
mod gate;
#[cfg(feature = "import")]
mod import;
mod init;
mod input;
mod interrupt;
mod library;
mod lsp;
mod measure;
mod options;
mod output;
mod progress;
mod prove;
mod report;
mod risk;
mod scenario;
mod session;
mod sets;
mod sets_job;
mod usage;
mod verify;
mod whole_file;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{self, PanicHookInfo};
use std::process::{self, ExitCode};

use authlens_api::resolved::Kind;
use authlens_grammar::printable;
use clap::{CommandFactory, Parser, Subcommand};

use options::GlobalOptions;
use session::Session;

const AFTER_HELP: &str = "\
Example:
  authlens init && authlens coalitions model.auth

Exit codes:
  0  answered; every claim holds
  1  a claim fails, a change widens authority, no fix exists, a certificate is wrong, or a file is not formatted
  2  bad input or usage
  3  a budget ran out";

/// Who, together, can really make this happen? Lists minimal coalitions, measures authority and proves
/// separation properties.
#[derive(Parser)]
#[command(name = "authlens", version, after_help = AFTER_HELP, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    options: GlobalOptions,
}

// Only the command that runs has its flags built, which shows in a run of a millisecond.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Write a commented model to start from
    #[command(after_help = "Example:\n  authlens init && authlens prove model.auth")]
    Init(init::Init),

    /// Report a model's errors and warnings
    #[command(after_help = "Example:\n  authlens check bank.auth")]
    Check(check::Check),

    /// List the minimal sets of principals that can bring an outcome about
    #[command(after_help = "Example:\n  authlens coalitions bank.auth large_wire --config strict")]
    Coalitions(sets::Sets),

    /// List the minimal sets of principals that can prevent an outcome by staying out
    #[command(after_help = "Example:\n  authlens blockers bank.auth large_wire --max-size 2")]
    Blockers(sets::Blockers),

    /// Measure System Authority, Authority Separation and Principal Authority
    #[command(after_help = "Example:\n  authlens measure bank.auth --format markdown")]
    Measure(measure::Measure),

    /// Find the cheapest coalition, and the probabilities of compromise and of loss
    #[command(after_help = "Example:\n  authlens risk wallet.auth spend")]
    Risk(risk::Risk),

    /// Decide a model's assertions, with a counterexample for each that fails
    #[command(after_help = "Example:\n  authlens prove bank.auth --claim 'teller cannot large_wire'")]
    Prove(prove::Prove),

    /// Check the certificates that `prove --certificate` wrote, without searching
    #[command(after_help = "Example:\n  authlens verify bank.auth proofs/")]
    Verify(verify::Verify),

    /// Show why a coalition is enough, or what stops it
    #[command(after_help = "Example:\n  authlens explain bank.auth large_wire --coalition teller[1],cfo")]
    Explain(explain::Explain),

    /// Show what a change does to authority
    #[command(after_help = "Example:\n  authlens diff old.auth new.auth")]
    Diff(diff::Diff),

    /// Find the smallest changes of settings that make the assertions hold
    #[command(after_help = "Example:\n  authlens fix agent.auth --keep shell")]
    Fix(fix::Fix),

    /// Write one self-contained HTML page of measures, coalitions and verdicts
    #[command(after_help = "Example:\n  authlens report std/codex-modes std/gemini-modes -o agents.html")]
    Report(report::Report),

    /// Write an outcome's SAT instance, or its graph of stages
    #[command(after_help = "Example:\n  authlens export bank.auth large_wire --config strict --to dot")]
    Export(export::Export),

    /// Show what a project's coding-agent configuration really allows
    #[command(after_help = "Example:\n  authlens audit --require 'run git push=confirmed'")]
    #[cfg(feature = "audit")]
    Audit(audit::AuditCommand),

    /// Turn a fault tree into a model, on standard output
    #[command(after_help = "Example:\n  authlens import --from open-psa tree.xml | authlens coalitions - --count")]
    #[cfg(feature = "import")]
    Import(import::Import),

    /// Enforce a proved policy on each tool call of an agent
    #[command(after_help = "Example:\n  authlens gate proxy --policy policy.toml -- npx some-mcp-server")]
    #[cfg(feature = "gate")]
    Gate(gate::GateCommand),

    /// List the standard library, or print a module's source
    #[command(after_help = "Example:\n  authlens std patterns")]
    Std(library::Library),

    /// Put models into the canonical style
    #[command(after_help = "Example:\n  authlens fmt --check .")]
    Fmt(fmt::Fmt),

    /// Run the language server, over standard input and output
    #[command(after_help = "Example:\n  authlens lsp --timeout 5")]
    Lsp(lsp::Lsp),

    /// Print a shell's completion script
    #[command(after_help = "Example:\n  authlens completions fish > ~/.config/fish/completions/authlens.fish")]
    Completions(completions::Completions),
}

/// A broken invariant ends the process from whichever thread finds it, with the code that makes a host block a call.
fn report_bug(panic: &PanicHookInfo) {
    let help = "this is a bug in authlens: please report it, with the model and the command";
    // There is nowhere left to report a failure of standard error.
    let _ = writeln!(io::stderr(), "error[internal]: {}\nhelp: {help}", printable(&panic.to_string()));
    process::exit(session::BAD_INPUT.into());
}

pub fn run(arguments: Vec<OsString>) -> ExitCode {
    panic::set_hook(Box::new(report_bug));
    let Cli { command, options } = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => return usage::report(&error, &arguments),
    };
    match command {
        Command::Check(check) => Session::run(&options, check.document(), |session| check.run(session)),
        Command::Coalitions(sets) => {
            Session::run(&options, sets.document(), |session| sets.run(Kind::Coalitions, session))
        }
        Command::Blockers(blockers) => {
            Session::run(&options, blockers.sets.document(), |session| blockers.run(session))
        }
        Command::Measure(measure) => Session::run(&options, measure.document(), |session| measure.run(session)),
        Command::Risk(risk) => Session::run(&options, risk.document(), |session| risk.run(session)),
        Command::Prove(prove) => Session::run(&options, prove.document(), |session| prove.run(session)),
        Command::Verify(verify) => Session::run(&options, verify.document(), |session| verify.run(session)),
        Command::Explain(explain) => Session::run(&options, explain.document(), |session| explain.run(session)),
        Command::Diff(diff) => Session::run(&options, diff.document(), |session| diff.run(session)),
        Command::Fix(fix) => Session::run(&options, fix.document(), |session| fix.run(session)),
        Command::Report(report) => Session::run(&options, report.document(), |session| report.run(session)),
        Command::Export(export) => Session::run(&options, export.document(), |session| export.run(session)),
        #[cfg(feature = "audit")]
        Command::Audit(audit) => Session::run(&options, audit.document(), |session| audit.run(session)),
        #[cfg(feature = "import")]
        Command::Import(import) => Session::run(&options, import.document(), |session| import.run(session)),
        #[cfg(feature = "gate")]
        Command::Gate(gate) => gate.run(&options),
        Command::Std(library) => Session::run(&options, library.document(), |session| library.run(session)),
        Command::Init(init) => Session::run(&options, init.document(), |session| init.run(session)),
        Command::Fmt(fmt) => Session::run(&options, fmt.document(), |session| fmt.run(session)),
        Command::Lsp(lsp) => lsp.run(&options),
        Command::Completions(completions) => {
            Session::run(&options, None, |session| completions.run(Cli::command(), session))
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_flags_are_consistent() {
        super::Cli::command().debug_assert();
    }
}
