//! Finds coalitions that one side gains, up to the swapping of members that neither side tells apart.
//!
//! Either the rival fails in a state that it admits, which is plain satisfiability, or it admits the state for *no*
//! values of the variables that only it has. For that the solver proposes a state, the rival answers with values
//! if it can, and from then on proposals must beat those values too.

use super::conditions::{self, Values, literal};
use super::question::Question;
use crate::budget::Meter;
use crate::circuit::{Circuit, Gate, Input, Node, Position, Shrinker, Weight};
use crate::error::Halt;
use crate::reduce::{Quotient, Token};
use crate::sat::Solver;

/// So many members of each class of twins. Every way of picking them is gained, and minimal, in this state.
pub(super) struct Find {
    pub(super) values: Values,
    /// By class: its position, and the count.
    pub(super) picks: Vec<(usize, usize)>,
    tokens: Vec<Token>,
}

impl Find {
    pub(super) fn size(&self) -> usize {
        self.picks.iter().map(|pick| pick.1).sum()
    }
}

/// A conjunct of what the rival admits. No two read the same variable of the rival's own, so their answers combine
/// freely.
struct Conjunct {
    node: Node,
    /// It holds with the values of some answer so far.
    answered: Node,
}

/// After an error it must not be asked again.
pub(super) struct Finder<'f> {
    question: &'f Question,
    circuit: Circuit<Token>,
    /// For each token of the symmetry quotient, its class and the count that it stands for.
    tokens: Vec<(usize, usize)>,
    /// The question's members, in classes of twins.
    pub(super) classes: Vec<Vec<Position>>,
    gainer: Node,
    /// The rival admits the state. Of its own variables, those with an easiest value stand at it.
    admitted: Node,
    /// The rival realises the outcome, or does not admit the state.
    unrefuted: Node,
    conjuncts: Vec<Conjunct>,
    solver: Solver<'f, Token>,
}

impl<'f> Finder<'f> {
    pub(super) fn new<'b: 'f>(question: &'f Question, meter: &mut Meter<'b>) -> Result<Self, Halt> {
        let rival = question.side.other();
        let roots = [question.suffices[question.side], question.admissible[rival], question.goal.realised[rival]];
        let Quotient { circuit, roots, tokens, classes } =
            Quotient::new(&question.circuit, &roots, |_, _| true, meter)?;
        let mut circuit = circuit.into_owned();
        let is_rivals = |variable| question.is_rivals(variable);
        let (gainer, admitted) = (roots[0], conditions::eliminate_pure_literals(&mut circuit, roots[1], is_rivals));
        let unrefuted = conditions::implies(&mut circuit, roots[1], roots[2]);

        let is_and = |node| circuit.gate(node) == Gate::And;
        let mut factors = circuit.cone_above(&[admitted], |node| !is_and(node));
        factors.retain(|&node| !is_and(node));
        let (groups, group_of) = conditions::linked(&circuit, &factors, is_rivals);
        let mut is_open = vec![false; groups.len()];
        group_of.values().for_each(|&group| is_open[group] = true);
        let conjunct = |(group, is_open): (Vec<usize>, bool)| {
            let node = circuit.and(group.into_iter().map(|position| factors[position]));
            Conjunct { node, answered: if is_open { Node::FALSE } else { node } }
        };
        let conjuncts = groups.into_iter().zip(is_open).map(conjunct).collect();

        let mut solver = Solver::new(meter);
        let consistent = conditions::consistent(&mut circuit, &roots);
        solver.require(&circuit, gainer, true, meter)?;
        solver.require(&circuit, consistent, true, meter)?;
        let tokens = tokens.iter().map(|token| (token.class as usize, token.count as usize)).collect();
        let mut finder = Finder { question, circuit, tokens, classes, gainer, admitted, unrefuted, conjuncts, solver };
        finder.beat_the_answers(meter)?;
        Ok(finder)
    }

    fn beat_the_answers(&mut self, meter: &mut Meter) -> Result<(), Halt> {
        let answered = self.conjuncts.iter().map(|conjunct| conjunct.answered);
        let matched = self.circuit.and(answered.chain([self.unrefuted]));
        self.solver.require(&self.circuit, matched, false, meter)
    }

    /// From now on, finds only gains of at most `size` members.
    pub(super) fn keep_to(&mut self, size: usize, meter: &mut Meter) -> Result<(), Halt> {
        let too_many = self.at_least(size.saturating_add(1));
        self.solver.require(&self.circuit, too_many, false, meter)
    }

    /// A gain that is not excluded, with fewer members than `below`.
    pub(super) fn next(&mut self, below: Option<usize>, meter: &mut Meter) -> Result<Option<Find>, Halt> {
        let mut bound = Vec::new();
        if let Some(size) = below {
            let too_many = self.at_least(size);
            bound.push(!self.solver.literal(&self.circuit, too_many, meter)?);
        }
        while let Some(found) = self.solver.solve(&bound, meter)? {
            let values = Values::meeting(&found.atoms);
            let holds = |input: Input<Token>, tokens: &[Token]| match input {
                Input::State(atom, holds) => values.satisfy(atom) == holds,
                Input::Member(token) => tokens.binary_search(&token).is_ok(),
            };
            // The rival is monotone: where it fails the members that were proposed, it fails fewer.
            let fewer =
                Shrinker::new(&self.circuit, self.gainer).members(|input| holds(input, &found.members), meter)?;
            let tokens = fewer.unwrap_or_else(|| unreachable!("a proposal does not suffice"));
            let question = self.question;
            let is_rivals = |input| literal(input).is_some_and(|(atom, _)| question.is_rivals(atom.variable));
            let proposal = |input| (!is_rivals(input)).then(|| holds(input, &tokens));
            meter.tick(self.circuit.len())?;
            let (_, unrefuted) = self.circuit.restrict(&[self.unrefuted], |input| Some(holds(input, &tokens)));
            let answer = match unrefuted[0] {
                Node::FALSE => None,
                _ => conditions::solve(&self.circuit, self.admitted, proposal, meter)?,
            };
            let Some(answer) = answer else {
                return Ok(Some(Find { picks: self.picks(&tokens), values, tokens }));
            };
            let nodes: Vec<Node> = self.conjuncts.iter().map(|conjunct| conjunct.node).collect();
            let instances =
                self.circuit.rewrite(&self.circuit.cone(&nodes), |circuit, node, _| match circuit.gate(node) {
                    Gate::Input(input @ Input::State(atom, holds)) if is_rivals(input) => {
                        Some(Node::constant(answer.satisfy(atom) == holds))
                    }
                    _ => None,
                });
            for conjunct in &mut self.conjuncts {
                conjunct.answered = self.circuit.or([conjunct.answered, instances.at(conjunct.node)]);
            }
            self.beat_the_answers(meter)?;
        }
        Ok(None)
    }

    /// Rules out a find, and what contains it wherever it suffices. In other states a larger set may be minimal.
    pub(super) fn exclude(&mut self, find: &Find, meter: &mut Meter) -> Result<(), Halt> {
        let suffices = self.circuit.assign(self.gainer, |input| match input {
            Input::Member(token) => Some(find.tokens.binary_search(&token).is_ok()),
            _ => None,
        });
        let tokens: Vec<Node> = find.tokens.iter().map(|&token| self.circuit.member(token)).collect();
        let contains = self.circuit.and(tokens.into_iter().chain([suffices]));
        self.solver.require(&self.circuit, contains, false, meter)
    }

    /// The last token of a class gives its count.
    fn picks(&self, tokens: &[Token]) -> Vec<(usize, usize)> {
        let tokens: Vec<(usize, usize)> = tokens.iter().map(|&token| self.tokens[token.index()]).collect();
        tokens.chunk_by(|one, next| one.0 == next.0).filter_map(|class| class.last().copied()).collect()
    }

    /// The coalition has `size` members or more. A token weighs what it adds to the one before it.
    fn at_least(&mut self, size: usize) -> Node {
        let weighed = |node| {
            let token = self.circuit.as_member(node)?.index();
            let (class, count) = self.tokens[token];
            let before = self.tokens[..token].last().filter(|before| before.0 == class).map_or(0, |before| before.1);
            Some((node, (count - before) as Weight))
        };
        let items = self.circuit.cone(&[self.gainer]).into_iter().filter_map(weighed).collect();
        self.circuit.threshold(size as Weight, items)
    }
}
