//! From a circuit to its function, as a tree of independent events. No minimal set is ever found.

use super::modular::{self, Solved, Task};
use super::race::{self, Winner};
use crate::budget::Meter;
use crate::circuit::{Circuit, Node};
use crate::engine::Core;
use crate::engine::zdd::Function;
use crate::error::Halt;
use crate::probability::{Class, Event, Events};
use crate::reduce::{Module, Quantifier, expand_votes};

impl Solved for Event {
    const FALSE: Self = Event::NEVER;
    const TRUE: Self = Event::ALWAYS;
}

/// The event that `root` holds in some state. Its members are numbered from 0 up to `members`.
pub(crate) fn events(
    circuit: &Circuit,
    root: Node,
    members: usize,
    meter: &mut Meter,
) -> Result<(Events, Event), Halt> {
    let mut events = Events::new(members, meter.budget());
    let leaves: Vec<Event> = (0..members as u32).map(Event::member).collect();
    let event = whole(&mut events, circuit.read_as().clone(), root, &leaves, meter)?;
    Ok((events, event))
}

fn whole(
    events: &mut Events,
    mut circuit: Circuit<Module>,
    root: Node,
    leaves: &[Event],
    meter: &mut Meter,
) -> Result<Event, Halt> {
    let modules = modular::reduce(&mut circuit, root, Quantifier::Exists, meter)?;
    let cone = circuit.cone(&[modules.root]);
    modular::solve(circuit, (&modules, cone), leaves, meter, |task, meter| match task {
        Task::Choose(count, parts) => Ok(events.choose(count, parts)),
        Task::Core { circuit, root, leaves, .. } => core(events, *circuit, root, leaves, meter),
    })
}

fn core(
    events: &mut Events,
    mut circuit: Circuit<Module>,
    root: Node,
    leaves: &[Event],
    meter: &mut Meter,
) -> Result<Event, Halt> {
    let root = expand_votes(&mut circuit, root, meter)?;
    let quotient = modular::quotient(&circuit, root, meter)?;
    let core = Core::for_function(&quotient);
    Ok(match meter.budget().timed("solve", || race::for_function(&core, (&circuit, root), meter))? {
        Winner::Function(Function::Constant(value)) => {
            if value {
                Event::ALWAYS
            } else {
                Event::NEVER
            }
        }
        Winner::Function(Function::Diagram(diagram, classes)) => {
            let tokens: Vec<_> = quotient.tokens.chunk_by(|a, b| a.class == b.class).collect();
            let class = |class: u32| Class {
                parts: quotient.classes[class as usize].iter().map(|member| leaves[member.index()]).collect(),
                thresholds: tokens[class as usize].iter().map(|token| token.count).collect(),
            };
            events.module(classes.into_iter().map(class).collect(), diagram)
        }
        Winner::Stateless(circuit, root) => whole(events, *circuit, root, leaves, meter)?,
        Winner::Solved(_) | Winner::Search(_) => unreachable!("a race for a function has found sets"),
    })
}
