//! Other systems' files as `.auth` text, a module for each system.

pub mod arbac;
pub mod open_psa;
