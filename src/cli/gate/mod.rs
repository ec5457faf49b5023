//! `authlens gate`: the files, pipes and processes around the gate's core.

mod backlog;
mod history_file;
mod hook;
mod init;
mod inputs;
mod lines;
mod log_file;
mod proxy;
mod prune;
mod replay;
mod verify;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use authlens_api::resolved::Fault;
use authlens_gate::Gate;
use clap::{Args, Subcommand};

use super::input;
use super::options::GlobalOptions;
use super::session::Session;
use inputs::Inputs;

#[derive(Args)]
pub(super) struct GateCommand {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Draft a policy from an MCP `tools/list` result, on standard output
    #[command(after_help = "Example:\n  authlens gate init tools.json > policy.toml")]
    Init(init::Init),

    /// Run an MCP server behind the gate, over standard input and output
    #[command(
        after_help = "Example:\n  authlens gate proxy --policy policy.toml --log gate.log -- npx some-mcp-server"
    )]
    Proxy(proxy::Proxy),

    /// Decide a coding agent's tool calls, as its hook
    #[command(after_help = "Example:\n  authlens gate hook --host claude-code --print-policy > policy.toml")]
    Hook(hook::Hook),

    /// Delete the histories of idle conversations
    #[command(after_help = "Example:\n  authlens gate prune --older-than 30")]
    Prune(prune::Prune),

    /// Decide recorded episodes
    #[command(after_help = "Example:\n  authlens gate replay --policy policy.toml --why episodes.jsonl")]
    Replay(replay::Replay),

    /// Recheck each certificate in a log, and print the log's health
    #[command(after_help = "Example:\n  authlens gate verify gate.log")]
    Verify(verify::Verify),
}

impl GateCommand {
    pub(super) fn run(&self, options: &GlobalOptions) -> ExitCode {
        match &self.command {
            Command::Init(init) => Session::run(options, None, |session| init.run(session)),
            Command::Proxy(proxy) => Session::run(options, None, |session| proxy.run(session)),
            Command::Hook(hook) => Session::run(options, None, |session| hook.run(options.timeout, session)),
            Command::Prune(prune) => Session::run(options, prune.document(), |session| prune.run(session)),
            Command::Replay(replay) => Session::run(options, replay.document(), |session| replay.run(session)),
            Command::Verify(verify) => Session::run(options, verify.document(), |session| verify.run(session)),
        }
    }
}

#[derive(Args)]
struct PolicyOptions {
    /// The policy, a TOML file
    #[arg(long, value_name = "FILE")]
    policy: PathBuf,

    /// The model's configuration; with `std/gate`, an arm from `a0` to `a7` [default: the policy's]
    #[arg(long, value_name = "NAME")]
    config: Option<String>,
}

impl PolicyOptions {
    fn load(&self, session: &Session, inputs: &Inputs) -> Result<Gate, Fault> {
        load(session, &self.policy, self.config.as_deref(), inputs)
    }
}

fn load(session: &Session, policy: &Path, config: Option<&str>, inputs: &Inputs) -> Result<Gate, Fault> {
    inputs.add(policy);
    let (_, bytes) = input::read(policy, &session.progress)?;
    Ok(Gate::load(policy, bytes, config, inputs)?)
}
