//! The certificate analysis.
