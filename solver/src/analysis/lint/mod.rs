//! The lint analysis.
