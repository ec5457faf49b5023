//! Other systems' files as `.auth` text, a module for each system.

pub mod arbac;
pub mod github;
mod imported;
mod json;
mod names;
pub mod open_psa;
pub mod stellar;
pub mod tuf;

pub use imported::Imported;
