//! Why work ends without an answer.

use authlens_grammar::diagnostic::Diagnostic;

/// Why a question is left open: mostly, the budget that ended the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stopped {
    #[error("the time limit ran out")]
    Timeout,
    #[error("the memory limit ran out")]
    Memory,
    #[error("the work was cancelled")]
    Cancelled,
    /// No budget would do.
    #[error("no size was found past which the open classes change nothing")]
    NoCutoff,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Stopped(#[from] Stopped),
    /// The spans point into the model's sources.
    #[error("{}", .0.first().map_or("the model is not valid", |first| &first.message))]
    Invalid(Vec<Diagnostic>),
    /// An answer failed its recheck, which is a bug.
    #[error("{0}")]
    Internal(String),
}

/// Why a step inside the solver gave up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Halt {
    Stopped(Stopped),
    /// The steps granted by [`Meter::within`](crate::budget::Meter::within) are spent. It ends there.
    Allowance,
    /// Whoever reads a stream wants no more of it.
    Closed,
}

impl Halt {
    /// For work that has no allowance and no reader, which only a budget can end.
    #[track_caller]
    pub(crate) fn expect_stopped(self) -> Stopped {
        match self {
            Halt::Stopped(stopped) => stopped,
            Halt::Allowance | Halt::Closed => unreachable!("work ended early: {self:?}"),
        }
    }
}

impl From<Stopped> for Halt {
    fn from(stopped: Stopped) -> Self {
        Halt::Stopped(stopped)
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Stopped(stopped) => Error::Stopped(stopped),
            Halt::Allowance | Halt::Closed => Error::Internal(format!("work ended early: {halt:?}")),
        }
    }
}
