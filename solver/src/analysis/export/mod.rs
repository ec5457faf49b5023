//! The export analysis.
