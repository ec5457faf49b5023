//! `import --from open-psa`.

use authlens_api::resolved::Fault;
use authlens_import::Imported;
use authlens_import::open_psa::{self, Includes, MissionTime, Options};
use clap::Args;

use super::Files;

#[derive(Args, Clone)]
#[group(id = "open_psa")]
#[command(next_help_heading = "Fault trees")]
pub(super) struct Flags {
    /// The time at which a fault tree's exponential laws are read
    #[arg(long, value_name = "HOURS", value_parser = hours, allow_negative_numbers = true)]
    mission_time: Option<MissionTime>,
}

fn hours(text: &str) -> Result<MissionTime, &'static str> {
    text.parse().ok().and_then(MissionTime::hours).ok_or("expected a number of hours, such as `8760` or `0.5`")
}

impl Flags {
    pub(super) fn first_given(&self) -> Option<&'static str> {
        self.mission_time.map(|_| "--mission-time")
    }

    pub(super) fn import(&self, files: Files) -> Result<Imported, Fault> {
        Ok(open_psa::import(files, &Options { mission_time: self.mission_time, includes: Includes::Disk })?)
    }
}
