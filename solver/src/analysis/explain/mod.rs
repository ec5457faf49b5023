//! The explain analysis.
