//! The native half of the Python package. Questions and answers cross as JSON, and `authlens/` gives them their types.

mod analysis;
mod model;
mod work;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

/// Runs the command, and gives its exit code.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    let code = py.detach(|| authlens::cli::run(arguments));
    (0..u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(u8::MAX)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        analysis::{Analysis, Sets},
        command,
        model::{Model, format_text, report},
    };
}
