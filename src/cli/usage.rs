//! A command line that clap does not accept, or that asks for help.

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use authlens_api::json::Document;
use authlens_formats::text::Paint;
use authlens_grammar::{Diagnostic, printable};
use clap::ValueEnum;
use clap::error::ErrorKind;

use super::options::{Color, GlobalOptions};
use super::session::{BAD_INPUT, Session};

pub(super) fn report(error: &clap::Error, arguments: &[OsString]) -> ExitCode {
    let color = last_value(arguments, "--color").and_then(|when| Color::from_str(when, false).ok());
    let color = color.unwrap_or_default();
    let message = error.render();
    let styled = |color: bool| if color { message.ansi().to_string() } else { message.to_string() };

    // There is nowhere left to report a failure of these writes.
    if !error.use_stderr() {
        let _ = io::stdout().write_all(styled(color.applies_to(&io::stdout())).as_bytes());
        return ExitCode::SUCCESS;
    }
    if last_value(arguments, "--format") == Some("json") {
        let diagnostic = diagnostic(&message.to_string());
        return Session::run(&GlobalOptions::default(), Some(Document::plain()), |_| Err(diagnostic.into()));
    }
    let color = color.applies_to(&io::stderr());
    let text = match error.kind() {
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => styled(color),
        // The message quotes the user's text, which clap's own styling would pass on as it is.
        _ => {
            let lines: String = message.to_string().lines().map(|line| format!("{}\n", printable(line))).collect();
            lines.replacen("error:", &Paint::new(color).bad("error:"), 1)
        }
    };
    let _ = io::stderr().write_all(text.as_bytes());
    ExitCode::from(BAD_INPUT)
}

/// Reads one flag from a command line that may be wrong in any other way.
fn last_value<'a>(arguments: &'a [OsString], flag: &str) -> Option<&'a str> {
    let flags = arguments.iter().take_while(|argument| *argument != "--").enumerate();
    let values = flags.filter_map(|(at, argument)| match argument.to_str()?.strip_prefix(flag)? {
        "" => arguments.get(at + 1)?.to_str(),
        rest => rest.strip_prefix('='),
    });
    values.last()
}

/// clap's first paragraph says what is wrong, and a later one may give a tip.
fn diagnostic(message: &str) -> Diagnostic {
    let mut paragraphs = message.split("\n\n").map(|lines| lines.split_whitespace().collect::<Vec<_>>().join(" "));
    let first = paragraphs.next().unwrap_or_default();
    let error = Diagnostic::error("usage", first.strip_prefix("error: ").unwrap_or(&first));
    let tip = paragraphs.find_map(|paragraph| paragraph.strip_prefix("tip: ").map(str::to_owned));
    error.help(tip.unwrap_or_else(|| "`--help` lists the commands and their flags".to_owned()))
}
