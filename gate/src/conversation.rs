//! The four phases in one step, for a caller that runs each call itself before it makes the next.

use serde_json::Value;

use crate::call::Call;
use crate::decide::{Decision, Gate};
use crate::enforce::Enforced;
use crate::finalize::Returned;
use crate::history::{History, Pass, Ticket};
use crate::log::Answer;

/// What a tool gave back.
pub struct Output {
    pub data: Value,
    pub failed: bool,
}

impl Gate {
    /// Decides a call, and if it may go on, has it run and adds its result to the history.
    /// `run` is called whatever the verdict, so that it can log it, and gives `None` if it ran nothing.
    pub fn mediate(
        &self,
        history: &mut History,
        call: Call,
        answer: impl FnOnce(&Decision) -> Answer,
        run: impl FnOnce(&Enforced) -> Option<Output>,
    ) -> Enforced {
        let decision = self.decide(history, call);
        let (answer, trace) = (answer(&decision), decision.trace.clone());
        let enforced = self.enforce(history, decision, answer);
        if let Some((call, Output { data, failed })) = enforced.call.as_ref().zip(run(&enforced)) {
            let ticket = Ticket::new(call, None);
            let pass = Pass { call: call.hash().to_owned(), is_asked: false, approval: None, trace };
            let result = self.finalize_in(history, call, Returned { failed, ..Returned::data(&data) });
            [ticket.passed(pass), result, ticket.recorded(failed)].iter().for_each(|event| history.push(event));
        }
        enforced
    }
}
