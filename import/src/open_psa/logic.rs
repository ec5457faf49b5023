//! The gates' formulas, with every connective lowered to "at least k of" over signed operands.

use std::ops::Range;

use roxmltree::Node;

use super::cycle;
use super::definitions::Definitions;
use super::event::{Event, EventId, Grouping, Kind};
use super::literal::{Literal, TRUE, Target};
use super::problem::{MAX_SHOWN, Place, Problem};
use super::repeats::Repeats;
use super::scopes::ContainerId;
use super::xml::content;

/// Deeper formulas are cut into stages. That bounds the writer's recursion and the output's nesting.
const MAX_INLINE_HEIGHT: usize = 32;

/// At least `quota` of two or more operands, where `1 <= quota <= operands.len()`.
pub(super) struct Vote {
    pub(super) quota: usize,
    operands: Range<usize>,
    /// The gate whose formula holds it.
    pub(super) gate: EventId,
    /// It is used twice or nests too deep, so it gets a stage.
    pub(super) staged: bool,
    height: usize,
}

#[derive(Default)]
pub(super) struct Logic {
    pub(super) votes: Vec<Vote>,
    operands: Vec<Literal>,
    /// By event: a gate's formula or a house event's constant. Basic events have no meaningful entry.
    pub(super) formulas: Vec<Literal>,
    /// By event: it is a gate that no formula uses.
    pub(super) is_top: Vec<bool>,
    repeats: Repeats,
}

/// The definition whose formula is being read.
#[derive(Clone, Copy)]
struct Site {
    event: EventId,
    container: ContainerId,
    file: usize,
}

impl Logic {
    pub(super) fn read(definitions: &Definitions, problems: &mut Vec<Problem>) -> Self {
        let mut logic = Self::default();
        let mut used_gates = vec![Vec::new(); definitions.events.len()];
        for (index, used) in used_gates.iter_mut().enumerate() {
            let event = &definitions.events[index];
            let site = Site { event: EventId(index), container: event.container, file: event.file };
            if let Grouping::Member(causes) = &event.grouping {
                let occurs = |&cause| Literal { target: Target::Event(cause), negated: false };
                let formula = logic.vote(site.event, 1, &causes.iter().map(occurs).collect::<Vec<_>>());
                logic.formulas.push(formula);
                continue;
            }
            let formula = match body(event) {
                Ok(Some(root)) => logic.formula(definitions, site, root, used, problems),
                Ok(None) => !TRUE,
                Err(problem) => {
                    problems.push(problem);
                    TRUE
                }
            };
            logic.formulas.push(formula);
        }
        problems.extend(cycle::find(&used_gates).map(|cycle| cycle_problem(&definitions.events, &cycle)));
        logic.is_top = definitions.events.iter().map(|event| event.written_kind() == Kind::Gate).collect();
        for &gate in used_gates.iter().flatten() {
            logic.is_top[gate] = false;
        }
        logic
    }

    pub(super) fn operands(&self, vote: &Vote) -> &[Literal] {
        &self.operands[vote.operands.clone()]
    }

    fn formula<'a>(
        &mut self,
        definitions: &Definitions<'a>,
        site: Site,
        root: Node<'a, 'a>,
        used_gates: &mut Vec<usize>,
        problems: &mut Vec<Problem>,
    ) -> Literal {
        // INVARIANT: an open element's finished children are the values from its mark onwards.
        let mut open = vec![(root, root.first_element_child(), 0)];
        let mut values = Vec::new();
        // A faulty operand reads as a constant, so two of them would look like a repeat.
        let earlier = problems.len();
        while let Some((element, next, mark)) = open.last_mut() {
            if let Some(child) = *next {
                *next = child.next_sibling_element();
                open.push((child, child.first_element_child(), values.len()));
                continue;
            }
            let (element, mark) = (*element, *mark);
            let value = match Kind::referred_to(site.file, element) {
                Some(expected) if values.len() == mark => expected
                    .and_then(|expected| {
                        definitions.resolve(site.container, site.file, element, expected, problems.len() < MAX_SHOWN)
                    })
                    .map(|id| {
                        used_gates.extend((definitions.events[id.0].kind == Kind::Gate).then_some(id.0));
                        Literal { target: Target::Event(id), negated: false }
                    }),
                _ if problems.len() > earlier => self.connective(site, element, &values[mark..]),
                _ => self
                    .check_count(definitions, site, element, &values[mark..])
                    .and_then(|()| self.connective(site, element, &values[mark..])),
            };
            open.pop();
            values.truncate(mark);
            values.push(value.map_err(|problem| problems.push(problem)).unwrap_or(TRUE));
        }
        values.pop().unwrap_or(TRUE)
    }

    /// Refuses a count that would make its gate vanish, or always fail, or give one operand two votes.
    fn check_count(
        &mut self,
        definitions: &Definitions,
        site: Site,
        element: Node,
        operands: &[Literal],
    ) -> Result<(), Problem> {
        let tag = element.tag_name().name();
        if !matches!(tag, "atleast" | "cardinality") || operands.is_empty() {
            return Ok(());
        }
        let invalid = |what: &str| Err(Problem::invalid(site.file, element, format!("`<{tag}>` {what}")));
        let min = bound(site.file, element, "min")?;
        if min > operands.len() {
            return invalid(&format!("asks for {min} operands, but has {}", operands.len()));
        } else if tag == "atleast" && min == 0 {
            return invalid("needs a `min` of 1 or more");
        } else if tag == "cardinality" && min > bound(site.file, element, "max")? {
            return invalid("has a `min` above its `max`");
        }
        let vote = |index: usize| (self.votes[index].quota, &self.operands[self.votes[index].operands.clone()]);
        match self.repeats.find(operands, vote).map(|repeat| repeat.target) {
            Some(Target::Event(id)) => invalid(&format!("counts `{}` twice", definitions.events[id.0].name)),
            Some(_) => invalid("counts one formula twice"),
            None => Ok(()),
        }
    }

    fn connective(&mut self, site: Site, element: Node, operands: &[Literal]) -> Result<Literal, Problem> {
        let tag = element.tag_name().name();
        let invalid = |what: &str| Problem::invalid(site.file, element, format!("`<{tag}>` {what}"));
        let attribute = |name| element.attribute(name).map(str::trim);
        let bound = |name| bound(site.file, element, name);
        let gate = site.event;
        Ok(match (tag, operands) {
            ("constant", []) => match attribute("value") {
                Some("true" | "1") => TRUE,
                Some("false" | "0") => !TRUE,
                _ => return Err(invalid("needs `true` or `false` as its `value`")),
            },
            ("not", &[operand]) => !operand,
            ("imply", &[premise, conclusion]) => self.vote(gate, 1, &[!premise, conclusion]),
            ("and", [_, ..]) => self.vote(gate, operands.len(), operands),
            ("nand", [_, ..]) => !self.vote(gate, operands.len(), operands),
            ("or", [_, ..]) => self.vote(gate, 1, operands),
            ("nor", [_, ..]) => !self.vote(gate, 1, operands),
            ("xor", &[first, ref rest @ ..]) => rest.iter().fold(first, |left, &right| self.xor(gate, left, right)),
            ("iff", &[first, ref rest @ ..]) => rest.iter().fold(first, |left, &right| !self.xor(gate, left, right)),
            ("atleast", [_, ..]) => self.vote(gate, bound("min")?, operands),
            ("cardinality", [_, ..]) => {
                self.share(operands);
                let enough = self.vote(gate, bound("min")?, operands);
                let too_many = self.vote(gate, bound("max")?.saturating_add(1), operands);
                self.vote(gate, 2, &[enough, !too_many])
            }
            ("constant" | "event" | "gate" | "basic-event" | "house-event", _) => {
                return Err(invalid("takes no operand"));
            }
            ("not", _) => return Err(invalid("takes one operand")),
            ("imply", _) => return Err(invalid("takes two operands")),
            ("and" | "nand" | "or" | "nor" | "xor" | "iff" | "atleast" | "cardinality", _) => {
                return Err(invalid("needs an operand"));
            }
            _ => return Err(invalid("is not an Open-PSA formula")),
        })
    }

    fn xor(&mut self, gate: EventId, left: Literal, right: Literal) -> Literal {
        self.share(&[left, right]);
        let cases = [self.vote(gate, 2, &[left, !right]), self.vote(gate, 2, &[!left, right])];
        self.vote(gate, 1, &cases)
    }

    /// Written out twice at each level, nested operands would grow exponentially.
    fn share(&mut self, operands: &[Literal]) {
        for operand in operands {
            if let Target::Vote(index) = operand.target {
                self.votes[index].staged = true;
            }
        }
    }

    fn vote(&mut self, gate: EventId, quota: usize, operands: &[Literal]) -> Literal {
        match operands {
            _ if quota == 0 => return TRUE,
            _ if quota > operands.len() => return !TRUE,
            &[only] => return only,
            _ => {}
        }
        let inline_height = |operand: &Literal| match operand.target {
            Target::Vote(index) if !self.votes[index].staged => self.votes[index].height,
            _ => 0,
        };
        let height = 1 + operands.iter().map(inline_height).max().unwrap_or(0);
        let start = self.operands.len();
        self.operands.extend_from_slice(operands);
        let staged = height == MAX_INLINE_HEIGHT;
        self.votes.push(Vote { quota, operands: start..self.operands.len(), gate, staged, height });
        Literal { target: Target::Vote(self.votes.len() - 1), negated: false }
    }
}

fn bound(file: usize, element: Node, name: &str) -> Result<usize, Problem> {
    element.attribute(name).and_then(|text| text.trim().parse().ok()).ok_or_else(|| {
        Problem::invalid(
            file,
            element,
            format!("`<{}>` needs a whole number as its `{name}`", element.tag_name().name()),
        )
    })
}

/// The formula of a gate, or the constant of a house event. A basic event holds only probabilities.
fn body<'a>(event: &Event<'a>) -> Result<Option<Node<'a, 'a>>, Problem> {
    if event.kind == Kind::Basic {
        return Ok(None);
    }
    let mut content = content(event.element);
    let needs = match (event.kind, content.next(), content.next()) {
        (Kind::Gate, Some(formula), None) => return Ok(Some(formula)),
        (Kind::Gate, ..) => "needs exactly one formula",
        (_, value, None) if value.is_none_or(|value| value.tag_name().name() == "constant") => return Ok(value),
        _ => "takes one `<constant>` at most",
    };
    Err(Problem::invalid(event.file, event.element, format!("{} `{}` {needs}", event.kind.noun(), event.name)))
}

fn cycle_problem(events: &[Event], gates: &[usize]) -> Problem {
    let first = &events[gates[0]];
    let message = format!("gate `{}` depends on itself: {}", first.name, cycle::describe(gates, |it| events[it].name));
    Problem::new("gate-cycle", Place::of(first.file, first.element), message)
}
