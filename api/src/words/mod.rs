//! The wording that JSON, stored files and the formats share.

pub mod changes;
mod labels;
mod numbers;
pub mod origins;
mod premises;
pub mod rows;
pub mod runs;
mod source;
pub mod steps;

pub use labels::{actor_label, band_label, label};
pub use numbers::{counted, grouped};
pub use premises::Premises;
pub use source::{one_line, spelling};
