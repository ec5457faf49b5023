//! Decides an agent's tool calls, after PACE. Internal to `authlens`.
//!
//! Nothing here opens a file, a process or a connection: callers hand in bytes and get bytes back, and the file
//! system is behind [`Disk`].
//!
//! ```text
//! Call + History -> propose -> facts -> the model -> cut -> Decision -> enforce -> Enforced -> finalize -> Event
//! ```

mod authority;
mod call;
pub mod certificate;
mod command;
mod conversation;
mod cut;
mod decide;
pub mod draft;
mod enforce;
mod explain;
mod facts;
mod finalize;
mod history;
pub mod hook;
pub mod json;
mod lists;
pub mod log;
pub mod mcp;
pub mod numbers;
mod pin;
mod places;
mod policy;
mod propose;
pub mod render;
mod repair;
pub mod replay;
mod rules;
mod text;
mod touch;

pub use call::Call;
pub use conversation::Output;
pub use decide::{Decision, Gate};
pub use enforce::Enforced;
pub use facts::{Effect, Verdict};
pub use finalize::Returned;
pub use history::{Event, History, MAX_REQUEST_BYTES, StoreError, Stored, Ticket};
pub use log::Answer;
pub use places::Disk;
pub use rules::Rules;
