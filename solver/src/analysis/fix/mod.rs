//! The fix analysis.
