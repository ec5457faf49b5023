//! From a circuit to its function, as a tree of independent events. No minimal set is ever found.

use super::modular::{self, LARGE_CLASS, Solved, Task};
use super::race::{self, Winner};
use crate::budget::Meter;
use crate::circuit::{Circuit, Node};
use crate::engine::Core;
use crate::engine::counts::Counts;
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
    let parts = |members: &[Module]| members.iter().map(|member| leaves[member.index()]).collect();
    if let Some(mut counts) = few_large_classes(&circuit, root, quotient.tokens.len()) {
        let function = meter.budget().timed("solve", || counts.function(meter))?;
        return Ok(event(events, function, |class| {
            let members = &counts.classes[class];
            Class { parts: parts(members), thresholds: (1..=members.len() as u32).collect() }
        }));
    }
    let core = Core::for_function(&quotient);
    match meter.budget().timed("solve", || race::for_function(&core, (&circuit, root), meter))? {
        Winner::Function(function) => {
            let tokens: Vec<_> = quotient.tokens.chunk_by(|a, b| a.class == b.class).collect();
            Ok(event(events, function, |class| Class {
                parts: parts(&quotient.classes[class]),
                thresholds: tokens[class].iter().map(|token| token.count).collect(),
            }))
        }
        Winner::Stateless(circuit, root) => whole(events, *circuit, root, leaves, meter),
        Winner::Solved(_) | Winner::Search(_) => unreachable!("a race for a function has found sets"),
    }
}

/// If trying the counts of the classes takes less than a diagram over so many tokens would.
fn few_large_classes(circuit: &Circuit<Module>, root: Node, tokens: usize) -> Option<Counts> {
    let is_stateless_gate = !circuit.operands(root).is_empty() && !circuit.reads_state(root);
    let counts = (tokens >= LARGE_CLASS && is_stateless_gate).then(|| Counts::new(circuit, root))?;
    let has_two_large = counts.classes.iter().rev().nth(1).is_some_and(|class| class.len() >= LARGE_CLASS);
    (has_two_large && counts.cases() <= (tokens as u64).pow(2)).then_some(counts)
}

fn event(events: &mut Events, function: Function, class: impl Fn(usize) -> Class) -> Event {
    match function {
        Function::Constant(true) => Event::ALWAYS,
        Function::Constant(false) => Event::NEVER,
        Function::Diagram(diagram, classes) => {
            events.module(classes.into_iter().map(|number| class(number as usize)).collect(), diagram)
        }
    }
}
