//! An explanation as data.

use authlens_grammar::Span;
use authlens_grammar::members::Link;
use authlens_grammar::model::{ActorId, DefinitionId, OutcomeId, RouteId, Value, VariableId};

use super::runs::{Run, RunStep};
use crate::instance::ActorSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// Leaves out the middle of a long chain and the end of a long list.
    Brief,
    Full,
    /// All, and why the step of each run that has this number can be taken.
    RunStep(usize),
}

/// The steps in reading order, each followed by those that it rests on. Being flat, it is safe at any depth.
#[derive(Clone, Debug)]
pub struct Tree {
    /// Either every step holds, or none does.
    pub holds: bool,
    pub steps: Vec<Step>,
    /// A shortest run for each `eventually` that holds in it.
    pub runs: Vec<Run>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub depth: usize,
    pub reason: Reason,
    pub span: Span,
    /// The variables that the step tests, in declaration order.
    pub values: Vec<(VariableId, Value)>,
    /// Why the steps that it rests on do not follow.
    pub repeat: Option<Repeat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    /// They stand earlier in the tree.
    Above,
    /// The step is among its own reasons.
    Circular,
}

#[derive(Clone, Debug)]
pub enum Reason {
    Outcome(OutcomeId),
    Route(RouteId),
    Stage(DefinitionId, Vec<Argument>),
    /// With the groups and rows that give it.
    Control(Vec<Link>),
    /// These groups and rows put some who act in the set that the step stands at.
    Membership {
        members: ActorSet,
        links: Vec<Link>,
    },
    /// The arm of a `match` that applies, with its guard unless it is `else`.
    Arm(Option<Span>),
    NoArm,
    /// The member that a `some` chooses, and how many others fare the same.
    Choice {
        actor: ActorId,
        alike: usize,
    },
    /// `any`, `all` or a threshold. Where it fails, `counted` are the members of its sets that do act.
    Quorum {
        has: u128,
        needs: u128,
        counted: ActorSet,
    },
    /// An `and`, `or`, `implies` or `some` as a whole, or a call that passes a variable's value.
    Part,
    Condition,
    /// The `when` of these actors' declaration.
    Presence(ActorSet),
    /// These principals are in the coalition.
    Members(ActorSet),
    /// A control acts for these principals or roles.
    Controlled(ActorSet),
    /// An `eventually`. Where it holds, this many steps follow, and then why its goal holds after them.
    Eventually(usize),
    /// One step of a run, with its number from 1.
    Taken(usize, RunStep),
    /// These principals or roles act in a routine step, and need not act for the coalition.
    InGoodFaith(ActorSet),
    /// An `unopposed`. Where it fails, these opponents are enough.
    Unopposed(ActorSet),
    /// So many levels of a chain are left out here.
    SkippedLevels(usize),
    /// So many more steps at this level are left out.
    SkippedSteps(usize),
}

#[derive(Clone, Debug)]
pub enum Argument {
    Set(ActorSet),
    Value(Value),
}

impl Tree {
    /// Whether nothing is left out.
    pub fn is_complete(&self) -> bool {
        !self.steps.iter().any(|step| step.reason.is_gap())
    }
}

impl Reason {
    pub fn is_gap(&self) -> bool {
        matches!(self, Reason::SkippedLevels(_) | Reason::SkippedSteps(_))
    }
}
