//! Prints the model, in negation normal form.
//!
//! A set of events contains a minimal cut set just when one of its subsets, failing alone, makes the
//! top gate true. The state picks that subset: an event needed both ways gets a variable, occurs if
//! the variable is true and its principal acts, and is absent if the variable is false. An event that
//! is never negated may as well occur whenever it can, and one that is only negated never does.

use authlens_grammar::Origin;
use authlens_grammar::source::{FileId, MAX_FILE_BYTES, Sources, Span};
use authlens_grammar::write::{Declaration, Expr, Name, Notes, Probability, Writer};

use super::event::{Event, EventId, Grouping, Kind};
use super::literal::{Literal, Target};
use super::logic::{Logic, Vote};
use super::names::Names;

/// A value for the plain and for the negated form of one thing, in that order.
type ByPolarity<T> = [T; 2];

/// What stands for one form of an event or a vote in a formula.
#[derive(Clone)]
enum Form<'a> {
    Name(Name<'a>),
    Not(Name<'a>),
    True,
    /// No formula that is written holds this form.
    Unused,
}

/// For each event and each vote, the forms of it that the top gates reach.
pub(super) struct Needs {
    events: Vec<ByPolarity<bool>>,
    votes: Vec<ByPolarity<bool>>,
}

impl Needs {
    /// The first basic event whose absence a top gate can depend on.
    pub(super) fn negated<'e, 'a>(&self, events: &'e [Event<'a>]) -> Option<&'e Event<'a>> {
        let mut needs = events.iter().zip(&self.events);
        needs.find(|(event, [_, negated])| *negated && event.written_kind() == Kind::Basic).map(|found| found.0)
    }
}

/// `chances` is by event.
pub(super) fn model(
    sources: &Sources,
    events: &[Event],
    logic: &Logic,
    needs: &Needs,
    chances: &[Option<Probability>],
) -> String {
    let cited = write(Some(sources), events, logic, needs, chances);
    // A long path on every line must not make the model too large to read.
    if cited.len() <= MAX_FILE_BYTES { cited } else { write(None, events, logic, needs, chances) }
}

fn write(
    sources: Option<&Sources>,
    events: &[Event],
    logic: &Logic,
    needs: &Needs,
    chances: &[Option<Probability>],
) -> String {
    let Needs { events: event_needs, votes: vote_needs } = needs;
    let (mut names, own_names) = Names::of_events(events);
    let mut page = Page { writer: Writer::default(), sources };
    page.writer.comment("Imported from Open-PSA. An outcome's minimal coalitions are its gate's minimal cut sets.");
    for (event, name) in events.iter().zip(&own_names).filter(|(event, _)| event.kind == Kind::Basic) {
        match event.grouping {
            Grouping::Cause { .. } => page.derive(event, &Declaration::Principal(name.borrowed())),
            _ => page.define(event, name, &Declaration::Principal(name.borrowed())),
        }
    }

    let mut event_forms = Vec::with_capacity(events.len());
    for (index, (event, name)) in events.iter().zip(&own_names).enumerate() {
        let plain = Form::Name(name.borrowed());
        event_forms.push(match (event.kind, event_needs[index]) {
            (Kind::House, _) => {
                let default = !logic.formulas[index].negated;
                page.define(event, name, &Declaration::BoolSetting { name: name.borrowed(), default });
                [plain, Form::Not(name.borrowed())]
            }
            (_, [_, false]) => [plain, Form::Unused],
            (Kind::Gate, _) => [plain, Form::Name(names.fresh(&format!("not_{}", event.name)))],
            (Kind::Basic, [false, true]) => [plain, Form::True],
            (Kind::Basic, [true, true]) => {
                let state = names.fresh(&format!("{}_state", event.name));
                let occurs = names.fresh(&format!("{}_occurs", event.name));
                page.derive(event, &Declaration::BoolState(state.borrowed()));
                let body = Expr::Name(state.borrowed()).and(Expr::Name(name.borrowed()));
                page.derive(event, &Declaration::Stage { name: occurs.borrowed(), body });
                [Form::Name(occurs), Form::Not(state)]
            }
        });
    }
    let mut vote_forms = vec![[Form::Unused, Form::Unused]; logic.votes.len()];
    for (index, vote) in logic.votes.iter().enumerate().filter(|(_, vote)| vote.staged) {
        for negated in polarities(vote_needs[index]) {
            let name = names.fresh(&format!("{}_part", events[vote.gate.0].name));
            vote_forms[index][usize::from(negated)] = Form::Name(name);
        }
    }

    let formulas = Formulas { logic, event_forms: &event_forms, vote_forms: &vote_forms };
    for (index, gate) in events.iter().enumerate().filter(|(_, event)| event.kind == Kind::Gate) {
        for (negated, own) in stages(&event_forms[index], event_needs[index]) {
            let (name, body) = (own.borrowed(), formulas.literal(logic.formulas[index], negated));
            match (logic.is_top[index], negated) {
                (true, _) => page.define(gate, own, &Declaration::Outcome { name, weight: 1, body }),
                (false, false) => page.define(gate, own, &Declaration::Stage { name, body }),
                (false, true) => page.derive(gate, &Declaration::Stage { name, body }),
            }
        }
    }
    for (index, vote) in logic.votes.iter().enumerate() {
        for (negated, name) in stages(&vote_forms[index], vote_needs[index]) {
            let stage = Declaration::Stage { name: name.borrowed(), body: formulas.vote(vote, negated) };
            page.derive(&events[vote.gate.0], &stage);
        }
    }
    for (name, chance) in own_names.iter().zip(chances) {
        if let &Some(probability) = chance {
            page.writer.declare(&Declaration::Chance { principal: name.borrowed(), probability }, &Notes::default());
        }
    }
    page.writer.finish()
}

/// The needed forms of a gate or a vote that have a declaration, and whether each is the negated one.
fn stages<'f>(forms: &'f ByPolarity<Form<'f>>, needs: ByPolarity<bool>) -> impl Iterator<Item = (bool, &'f Name<'f>)> {
    polarities(needs).filter_map(|negated| match &forms[usize::from(negated)] {
        Form::Name(name) => Some((negated, name)),
        Form::Not(_) | Form::True | Form::Unused => None,
    })
}

fn polarities(needs: ByPolarity<bool>) -> impl Iterator<Item = bool> {
    [false, true].into_iter().filter(move |&negated| needs[usize::from(negated)])
}

pub(super) fn needed_polarities(events: &[Event], logic: &Logic) -> Needs {
    let (mut event_needs, mut vote_needs) = (vec![[false; 2]; events.len()], vec![[false; 2]; logic.votes.len()]);
    let tops = (0..events.len()).filter(|&index| logic.is_top[index]);
    let mut pending: Vec<_> = tops.map(|top| Literal { target: Target::Event(EventId(top)), negated: false }).collect();
    while let Some(Literal { target, negated }) = pending.pop() {
        let (needs, operands) = match target {
            Target::True => continue,
            Target::Event(EventId(gate)) if events[gate].kind == Kind::Gate => {
                (&mut event_needs[gate], &logic.formulas[gate..=gate])
            }
            Target::Event(EventId(leaf)) => (&mut event_needs[leaf], &[][..]),
            Target::Vote(index) => (&mut vote_needs[index], logic.operands(&logic.votes[index])),
        };
        if !std::mem::replace(&mut needs[usize::from(negated)], true) {
            pending.extend(operands.iter().map(|&operand| if negated { !operand } else { operand }));
        }
    }
    Needs { events: event_needs, votes: vote_needs }
}

/// The model so far. Without `sources`, it cites no origin.
struct Page<'a> {
    writer: Writer,
    sources: Option<&'a Sources>,
}

impl<'a> Page<'a> {
    /// Writes the event's own declaration.
    fn define(&mut self, event: &Event, name: &Name, declaration: &Declaration) {
        let is_gap = |character: char| character.is_whitespace() || character.is_control();
        let words = |label: String| label.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        let doc = event.label().map(words).filter(|doc| !doc.is_empty());
        let origin = self.origin(event, if name.text() == event.name { "" } else { event.name });
        self.writer.declare(declaration, &Notes { doc: doc.as_deref(), origin });
    }

    /// Writes a declaration that stands for a part or a form of the event.
    fn derive(&mut self, event: &Event, declaration: &Declaration) {
        let origin = self.origin(event, event.name);
        self.writer.declare(declaration, &Notes { doc: None, origin });
    }

    fn origin<'o>(&self, event: &Event, label: &'o str) -> Option<Origin<'o>>
    where
        'a: 'o,
    {
        let (sources, file) = (self.sources?, FileId(u32::try_from(event.file).ok()?));
        let start = u32::try_from(event.element.range().start).ok()?;
        let (line, _) = sources.line(Span { file, start, end: start });
        Some(Origin { file: sources.name(file).into(), line, label: label.into() })
    }
}

struct Formulas<'a> {
    logic: &'a Logic,
    event_forms: &'a [ByPolarity<Form<'a>>],
    vote_forms: &'a [ByPolarity<Form<'a>>],
}

impl<'a> Formulas<'a> {
    fn literal(&self, literal: Literal, negated: bool) -> Expr<'a> {
        let negated = negated != literal.negated;
        let forms = match literal.target {
            Target::True => return Expr::Bool(!negated),
            Target::Event(event) => &self.event_forms[event.0],
            Target::Vote(index) if self.logic.votes[index].staged => &self.vote_forms[index],
            Target::Vote(index) => return self.vote(&self.logic.votes[index], negated),
        };
        match &forms[usize::from(negated)] {
            Form::Name(name) => Expr::Name(name.borrowed()),
            Form::Not(name) => Expr::Not(Box::new(Expr::Name(name.borrowed()))),
            Form::True => Expr::Bool(true),
            Form::Unused => unreachable!("every form that a top gate reaches has been named"),
        }
    }

    fn vote(&self, vote: &Vote, negated: bool) -> Expr<'a> {
        let operands: Vec<_> = self.logic.operands(vote).iter().map(|&it| self.literal(it, negated)).collect();
        // Fewer than k of n hold just when at least n - k + 1 do not.
        match if negated { operands.len() - vote.quota + 1 } else { vote.quota } {
            1 => Expr::Or(operands),
            quota if quota == operands.len() => Expr::And(operands),
            quota => Expr::AtLeast(quota, operands),
        }
    }
}
