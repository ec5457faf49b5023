//! Runs the library on a thread of its own, so that Python's other threads and its signal handlers go on.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use authlens::{Cancel, Error};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(20);
/// That of a main thread, which the library's recursion is measured against.
const STACK_BYTES: usize = 8 << 20;

/// A signal handler that raises, as that of Ctrl-C does, cancels the work and leaves it to end by itself.
pub(crate) fn interruptibly<T: Send + 'static>(
    py: Python,
    cancel: &Cancel,
    work: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> PyResult<T> {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || drop(sender.send(work())))?;
    let receiver = Mutex::new(receiver);
    loop {
        match py.detach(|| receiver.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(BETWEEN_SIGNAL_CHECKS))
        {
            Ok(answer) => return answer.map_err(|error| raised(py, &error)),
            Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| cancel.cancel())?,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("a bug in authlens ended its thread"));
            }
        }
    }
}

fn raised(py: Python, error: &Error) -> PyErr {
    let described = authlens_questions::failure(error).to_string();
    let exception = py.import("authlens._errors").and_then(|module| module.call_method1("from_json", (described,)));
    exception.map_or_else(|error| error, PyErr::from_value)
}

pub(crate) fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    serde_json::from_str(text)
        .map_err(|error| PyValueError::new_err(format!("an argument is out of range or of the wrong type: {error}")))
}
