//! The flags that every command takes.

use std::io::IsTerminal;
use std::time::Duration;

use clap::{Args, ValueEnum};

#[derive(Args, Default)]
#[command(next_help_heading = "Budgets and messages")]
pub(super) struct GlobalOptions {
    /// Stop after this long, and print what was found [default: no limit]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds, allow_negative_numbers = true)]
    pub(super) timeout: Option<Duration>,

    /// Stop at this much memory, such as 512M or 2G [default: half of the machine's]
    #[arg(long, global = true, value_name = "SIZE", value_parser = size)]
    pub(super) memory_limit: Option<u64>,

    /// Use at most this many threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = threads)]
    pub(super) threads: Option<usize>,

    /// Print each phase's time, and what the planner tried, on standard error
    #[arg(long, global = true)]
    pub(super) stats: bool,

    /// When to use colour; `auto` honours NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", value_enum, default_value_t)]
    pub(super) color: Color,

    /// Print results and errors only: no progress, notes or warnings
    #[arg(long, short, global = true)]
    pub(super) quiet: bool,

    /// Treat a warning as an error
    #[arg(long, global = true)]
    pub(super) deny_warnings: bool,
}

/// `--format`, for a command that has no formats of its own.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
}

/// `--format`, for a command that finds faults in files.
#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum FindingsFormat {
    #[default]
    Text,
    Json,
    Sarif,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(super) enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

impl Color {
    pub(super) fn applies_to(self, stream: &impl IsTerminal) -> bool {
        match self {
            Color::Always => true,
            Color::Never => false,
            Color::Auto => {
                stream.is_terminal()
                    && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                    && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
            }
        }
    }
}

pub(super) fn seconds(text: &str) -> Result<Duration, &'static str> {
    /// As good as no limit, and safe to add to any clock.
    const CENTURY: f64 = 3.2e9;
    match text.parse::<f64>() {
        Ok(seconds) if seconds >= 0.0 => Ok(Duration::from_secs_f64(seconds.min(CENTURY))),
        _ => Err("expected a number of seconds, such as 30 or 0.5"),
    }
}

fn size(text: &str) -> Result<u64, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text);
    bytes.ok().filter(|&bytes| bytes > 0).ok_or("expected a size, such as 512M or 2G")
}

fn threads(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|&threads| threads > 0).ok_or("expected a whole number, 1 or more")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_count_in_powers_of_1024() {
        for text in ["512M", "512MB", "512MiB", "512m", "0.5G", "536870912"] {
            assert_eq!(size(text), Ok(512 << 20), "{text}");
        }
        for text in ["", "0", "-1G", "lots", "1e30", "99999999999T"] {
            assert!(size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn any_length_of_time_is_taken() {
        assert_eq!(seconds("0.25"), Ok(Duration::from_millis(250)));
        assert_eq!(seconds("1e300"), seconds("inf"));
        for text in ["", "-1", "nan", "5s"] {
            assert!(seconds(text).is_err(), "{text}");
        }
    }
}
