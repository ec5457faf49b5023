//! `authlens gate hook`.
//!
//! A host blocks a call when its hook exits with 2, and runs it after any other failure. So that is how every
//! failure ends here.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use authlens_api::resolved::{Fault, disk_loader};
use authlens_gate::hook::{Host, Message, Prompt, Reply, Step, Unreadable};
use authlens_gate::json::MAX_MESSAGE_BYTES;
use authlens_gate::log::Entry;
use authlens_gate::{Call, Effect, Event, Gate, Returned, Ticket};
use authlens_grammar::Diagnostic;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::history_file::{self, Histories, HistoryFile};
use super::inputs::Inputs;
use super::log_file::LogFile;
use super::{backlog, prune};
use crate::cli::destination::unwritable;
use crate::cli::input;
use crate::cli::session::{BAD_INPUT, Session};
use crate::gate::disk::RealDisk;

/// The shortest default of any host is 30 seconds.
const LONGEST_RUN: Duration = Duration::from_secs(10);

/// The conversation that loses an event if this process fails.
static AT_STAKE: OnceLock<(Histories, String)> = OnceLock::new();

#[derive(Args)]
pub(super) struct Hook {
    /// The agent that runs the hook
    #[arg(long, value_parser = host_parser())]
    host: Host,

    /// The policy, a TOML file [default: the host's ready policy]
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,

    /// The model's configuration; with `std/gate`, an arm from `a0` to `a7` [default: the policy's]
    #[arg(long, value_name = "NAME")]
    config: Option<String>,

    /// Grant this effect whatever the request says, and refuse those that are not listed
    #[arg(long, value_name = "EFFECT")]
    grant: Vec<Effect>,

    /// Append each decision's certificate to this file
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,

    /// Keep the histories in this folder's `.authlens/gate` [default: your home folder]
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,

    /// Print the host's ready policy, to edit a copy
    #[arg(long, conflicts_with_all = ["policy", "config", "grant", "log"])]
    print_policy: bool,
}

impl Hook {
    pub(super) fn run(&self, timeout: Option<Duration>, session: &mut Session) -> Result<(), Fault> {
        if self.print_policy {
            session.result(self.host.policy().as_bytes());
            return Ok(());
        }
        fail_closed(timeout.map_or(LONGEST_RUN, |timeout| timeout.min(LONGEST_RUN)))?;
        let bytes = read_message().map_err(|error| input::unreadable("standard input", &error))?;
        let histories = Histories::in_home(&history_file::home(self.home.as_deref())?)?;
        let _in_use = prune::hold_off(&histories)?;
        let message = Message::parse(self.host, &bytes);
        let at_stake = match &message {
            Ok(message) => (!message.step.can_be_blocked()).then_some(&message.conversation),
            Err(unreadable) => unreadable.lost_in.as_ref(),
        };
        if let Some(conversation) = at_stake {
            AT_STAKE.get_or_init(|| (histories.clone(), conversation.clone()));
        }
        let inputs = Inputs::new();
        let handled = match message {
            Ok(message) => {
                let handle = |message| self.handle(message, &histories, &inputs, session);
                backlog::catch_up(&message, &histories, |prompt| handle(prompt).map(drop))
                    .and_then(|()| handle(message))
            }
            Err(Unreadable { error, .. }) => Err(Diagnostic::error("gate-input", error.to_string()).into()),
        };
        if let (Err(_), Some((histories, conversation))) = (&handled, AT_STAKE.get())
            && let Err(error) = histories.lose(conversation)
        {
            session.record(error.into());
        }
        Ok(handled?.map_or(Ok(()), |result| self.log(&result, &inputs))?)
    }

    /// Gives the entry of a result that is now in the history.
    fn handle(
        &self,
        message: Message,
        histories: &Histories,
        inputs: &Inputs,
        session: &Session,
    ) -> Result<Option<Entry>, Fault> {
        let Message { conversation, folder, permission_mode, call_id, step, .. } = message;
        inputs.add(&histories.file_of(&conversation));
        let gate = || self.gate(folder.as_deref(), inputs, session);
        let open = |call| -> Result<HistoryFile, Diagnostic> {
            let mut file = histories.open(&conversation, call)?;
            if let Some(folder) = folder.as_deref().filter(|_| file.history.project().is_none()) {
                file.add(&Event::began(folder))?;
            }
            Ok(file)
        };
        match &step {
            Step::Start { has_past } => {
                let mut file = open(None)?;
                if *has_past && file.history.version() == 0 {
                    file.append(&[Event::lost()])?;
                }
            }
            Step::Prompt(prompt) => {
                // A bad policy is best shown to the user, before the agent starts.
                gate()?;
                let mut file = open(None)?;
                let is_scheduled = histories.is_scheduled(&prompt.digest())?;
                let mut events = prompt.events(&file.history, is_scheduled);
                events.extend(file.history.repetition(prompt.typed()).filter(|_| !is_scheduled));
                file.append(&events)?;
            }
            Step::Before(call) => {
                let (gate, mut file) = (gate()?, open(Some(call))?);
                if !self.grant.is_empty() {
                    file.history.push(&Event::grants(&self.grant));
                }
                let ticket = Ticket::new(call, call_id.as_deref());
                let reply = self.host.reply(&gate, &file.history, call.clone(), &ticket, permission_mode.as_deref());
                self.answer(reply, call, file, histories, inputs)?;
            }
            Step::After { call, result, failed } => {
                // The lock is held throughout, so only a kill lets another hook see one note without the other.
                let (gate, mut file) = (gate()?, open(None)?);
                let ticket = Ticket::new(call, call_id.as_deref());
                file.add(&ticket.arrived())?;
                let event =
                    gate.finalize_in(&file.history, call, Returned { failed: *failed, ..Returned::data(result) });
                file.append(&[event, ticket.recorded(*failed)])?;
                return Ok(Some(Entry::result(call)));
            }
        }
        Ok(None)
    }

    /// The history is still locked, so it cannot move between the decision and the answer.
    fn answer(
        &self,
        reply: Reply,
        call: &Call,
        mut file: HistoryFile,
        histories: &Histories,
        inputs: &Inputs,
    ) -> Result<(), Diagnostic> {
        if let Some(digest) = Prompt::scheduled_by(call).filter(|_| reply.may_run) {
            histories.note_scheduled(&digest)?;
        }
        file.append(&reply.events)?;
        self.log(&reply.entry, inputs)?;
        // Unlike a report's, this output must not be lost even to a closed pipe.
        let written = reply.output.map_or(Ok(()), |output| writeln!(io::stdout(), "{output}"));
        written.map_err(|error| Diagnostic::error("cannot-write", format!("cannot write to standard output: {error}")))
    }

    fn gate(&self, folder: Option<&str>, inputs: &Inputs, session: &Session) -> Result<Gate, Fault> {
        let config = self.config.as_deref();
        let gate = match &self.policy {
            Some(path) if input::is_stdin(path) => {
                return Err(Diagnostic::error("usage", "the policy cannot be `-`: the host's message is there").into());
            }
            Some(path) => self.host.complete(super::load(session, path, config, inputs)?)?,
            None => Gate::load(Path::new("<ready policy>"), self.host.policy().into(), config, &disk_loader())?,
        };
        let gate = gate.on_disk(RealDisk::with_home(&history_file::home(self.home.as_deref())?));
        Ok(match folder {
            Some(folder) => gate.in_folder(folder),
            None => gate,
        })
    }

    fn log(&self, entry: &Entry, inputs: &Inputs) -> Result<(), Diagnostic> {
        let Some(path) = &self.log else { return Ok(()) };
        LogFile::open(path, inputs)?.append(entry).map_err(|error| unwritable(path, &error))
    }
}

fn host_parser() -> impl TypedValueParser<Value = Host> {
    PossibleValuesParser::new(Host::ALL.map(Host::name)).try_map(|name| name.parse::<Host>())
}

/// Keeps one byte more than the limit. The rest is read too, since a host may take a broken pipe for a failure
/// that lets the call run.
fn read_message() -> io::Result<Vec<u8>> {
    let (mut stdin, mut bytes) = (io::stdin().lock(), Vec::new());
    if stdin.by_ref().take(MAX_MESSAGE_BYTES as u64 + 1).read_to_end(&mut bytes)? > MAX_MESSAGE_BYTES {
        io::copy(&mut stdin, &mut io::sink())?;
    }
    Ok(bytes)
}

/// From here on a panic or a stall blocks the call.
fn fail_closed(limit: Duration) -> Result<(), Diagnostic> {
    std::panic::set_hook(Box::new(|panic| block(&format!("this is a bug in authlens: {panic}"))));
    let watchdog = std::thread::Builder::new().spawn(move || {
        std::thread::sleep(limit);
        block(&format!("the gate did not finish within {limit:?}"))
    });
    watchdog.map(drop).map_err(|error| Diagnostic::error("internal", format!("cannot start a thread: {error}")))
}

fn block(reason: &str) -> ! {
    // There is nothing left to do about a failure of either.
    let _ = AT_STAKE.get().map(|(histories, conversation)| histories.flag_loss(conversation));
    let _ = writeln!(io::stderr(), "error: {reason}");
    std::process::exit(BAD_INPUT.into())
}
