//! The shape of a model's expressions, for the passes that only walk them.
//!
//! [`parts`] is the one traversal. It has no wildcard arm, so no pass can skip new syntax unseen.

#![deny(clippy::wildcard_enum_match_arm)]

use authlens_grammar::model::{
    Action, Argument, Assertion, Cell, Claim, Comparison, DefinitionId, ExprId, ExprKind, Fixed, Item, Key, Local,
    Model, Operand, OutcomeId, SetId, Term, VariableId,
};
use authlens_grammar::walk::Piece;
use hashbrown::HashSet;

/// Whose words an expression is read as. A claim's own are its `when` and the right side of `needs`, with the stages
/// and conditions that they call. The outcomes and roles that they name are the system's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    #[default]
    System,
    Claim,
}

/// Something directly inside an expression.
#[derive(Clone, Copy)]
pub(crate) enum Part<'m> {
    Expr(ExprId),
    /// A set whose members are asked to act.
    Acting(SetId),
    /// A set that is only compared with another.
    Tested(SetId),
    Actor,
    Bare(Local),
    Outcome,
    /// It is an `eventually` or an `unopposed`, whose operand is read for another store or party.
    Elsewhere,
    Call(DefinitionId),
    /// What a call gives the parameter at this position.
    Argument(DefinitionId, usize, &'m Argument),
    Comparison(Operand, &'m Fixed),
    /// What a threshold asks for, and of which items. Those are parts too.
    Count(&'m Fixed, &'m [Item]),
}

/// The parts of an expression, in source order.
pub(crate) fn parts(kind: &ExprKind) -> Vec<Part<'_>> {
    match kind {
        ExprKind::Constant(_) => Vec::new(),
        ExprKind::Actor(_) => vec![Part::Actor],
        ExprKind::Bare(local) => vec![Part::Bare(*local)],
        ExprKind::Outcome(_) => vec![Part::Outcome],
        ExprKind::Member(_, keys) => {
            let member = |key: &Key| if let Key::Member(set) = key { Some(Part::Tested(*set)) } else { None };
            [Part::Outcome].into_iter().chain(keys.iter().filter_map(member)).collect()
        }
        ExprKind::Call(definition, arguments) => {
            let given = arguments.iter().enumerate().map(|(at, argument)| Part::Argument(*definition, at, argument));
            [Part::Call(*definition)].into_iter().chain(given).collect()
        }
        ExprKind::Not(operand) => vec![Part::Expr(*operand)],
        ExprKind::Eventually(operand) | ExprKind::Unopposed(operand) => vec![Part::Elsewhere, Part::Expr(*operand)],
        ExprKind::And(operands) | ExprKind::Or(operands) => operands.iter().copied().map(Part::Expr).collect(),
        ExprKind::Implies(condition, then) => vec![Part::Expr(*condition), Part::Expr(*then)],
        ExprKind::Compare(left, _, right) => vec![Part::Comparison(*left, right)],
        ExprKind::OneOf(left, values) => values.iter().map(|right| Part::Comparison(*left, right)).collect(),
        ExprKind::Subset(part, whole) => vec![Part::Tested(*part), Part::Tested(*whole)],
        ExprKind::Any(set) | ExprKind::All(set) => vec![Part::Acting(*set)],
        ExprKind::Threshold(need, items) => {
            let terms = items.iter().map(|item| match item.term {
                Term::Expr(expr) => Part::Expr(expr),
                Term::Each(set) => Part::Acting(set),
            });
            [Part::Count(need, items)].into_iter().chain(terms).collect()
        }
        ExprKind::Some(set, body) => vec![Part::Acting(*set), Part::Expr(*body)],
        ExprKind::Match(arms) => {
            arms.iter().flat_map(|arm| arm.guard.into_iter().chain([arm.body])).map(Part::Expr).collect()
        }
    }
}

impl Part<'_> {
    /// The expression that it is, or the body of the stage or condition that it calls.
    pub(crate) fn followed(self, model: &Model) -> Option<ExprId> {
        if let Part::Call(definition) = self { Some(model.definitions[definition].body) } else { self.expr() }
    }

    pub(crate) fn expr(self) -> Option<ExprId> {
        if let Part::Expr(expr) = self { Some(expr) } else { None }
    }

    pub(crate) fn set(self) -> Option<SetId> {
        match self {
            Part::Acting(set) | Part::Tested(set) | Part::Argument(.., &Argument::Set(set)) => Some(set),
            Part::Expr(_) | Part::Actor | Part::Bare(_) | Part::Outcome | Part::Elsewhere | Part::Call(_) => None,
            Part::Argument(.., Argument::Value(_)) | Part::Comparison(..) | Part::Count(..) => None,
        }
    }

    pub(crate) fn variables(self) -> impl Iterator<Item = VariableId> + use<> {
        self.operands()
            .filter_map(|operand| if let Operand::Variable(variable) = operand { Some(variable) } else { None })
    }

    /// The text and integer cells that it reads.
    pub(crate) fn cells(self) -> impl Iterator<Item = Cell> + use<> {
        self.operands().filter_map(|operand| if let Operand::Cell(cell) = operand { Some(cell) } else { None })
    }

    fn operands(self) -> impl Iterator<Item = Operand> + use<> {
        let read = |fixed: &Fixed| match fixed {
            Fixed::Literal(_) => None,
            Fixed::Read(operand) | Fixed::Converted(operand, _) => Some(*operand),
        };
        let operands = match self {
            Part::Comparison(left, right) => [Some(left), read(right)],
            Part::Count(value, _) | Part::Argument(.., Argument::Value(value)) => [read(value), None],
            Part::Expr(_) | Part::Actor | Part::Bare(_) | Part::Outcome | Part::Elsewhere | Part::Call(_) => [None; 2],
            Part::Acting(_) | Part::Tested(_) | Part::Argument(.., Argument::Set(_)) => [None; 2],
        };
        operands.into_iter().flatten()
    }

    /// Whether it makes its expression a requirement, whatever the expressions inside that are.
    pub(crate) fn asks_someone(self, model: &Model) -> bool {
        match self {
            Part::Acting(_) | Part::Actor | Part::Bare(_) | Part::Outcome | Part::Elsewhere => true,
            Part::Call(definition) => model.definitions[definition].is_stage,
            Part::Expr(_) | Part::Tested(_) | Part::Argument(..) | Part::Comparison(..) | Part::Count(..) => false,
        }
    }
}

/// The expressions directly inside one, in source order.
pub(crate) fn operands(kind: &ExprKind) -> Vec<ExprId> {
    parts(kind).into_iter().filter_map(Part::expr).collect()
}

/// The variables that an expression reads itself, not through its operands or the stage that it calls.
pub(crate) fn variables(kind: &ExprKind) -> impl Iterator<Item = VariableId> {
    parts(kind).into_iter().flat_map(Part::variables)
}

/// Whether it reads variables alone, so that no member can change its value.
pub(crate) fn is_condition(model: &Model, expr: ExprId) -> bool {
    let parts = parts(&model.exprs[expr].kind);
    !parts.iter().any(|part| part.asks_someone(model))
        && crate::deeper(|| parts.into_iter().filter_map(Part::expr).all(|operand| is_condition(model, operand)))
}

/// The expressions that say what the system does, outside any stage or condition.
pub(crate) fn system_roots(model: &Model) -> impl Iterator<Item = ExprId> {
    closed_roots(model).chain(model.actions.items().iter().flat_map(Action::exprs))
}

/// [`system_roots`], with the sets and values that actions read.
pub(crate) fn system_pieces(model: &Model) -> impl Iterator<Item = Piece> {
    closed_roots(model).map(Piece::Expr).chain(model.actions.items().iter().flat_map(Action::pieces))
}

/// The [`system_roots`] outside actions, which so have no parameters.
pub(crate) fn closed_roots(model: &Model) -> impl Iterator<Item = ExprId> {
    (model.admits.iter().chain(&model.given).copied())
        .chain(model.classes.items().iter().filter_map(|class| class.when))
        .chain(model.routes.items().iter().flat_map(|route| route.when.into_iter().chain([route.body])))
        .chain(model.outcomes.items().iter().filter_map(|outcome| outcome.body))
        .chain(model.controls.items().iter().map(|control| control.by))
}

/// The right side of `needs`.
pub(crate) fn needed(claim: Claim) -> Option<ExprId> {
    match claim {
        Claim::Needs(needed) => Some(needed),
        Claim::Survives(_) | Claim::Can(_) | Claim::Cannot(_) => None,
    }
}

/// The set of `can` and `cannot`.
pub(crate) fn coalition(claim: Claim) -> Option<SetId> {
    match claim {
        Claim::Can(set) | Claim::Cannot(set) => Some(set),
        Claim::Needs(_) | Claim::Survives(_) => None,
    }
}

/// A claim's `when`, and the right side of `needs`.
pub(crate) fn claim_roots(assertion: &Assertion) -> impl Iterator<Item = ExprId> + use<> {
    assertion.when.into_iter().chain(needed(assertion.claim))
}

/// The assertions that are to be decided, and those of the text that they have replaced.
pub(crate) fn all_assertions(model: &Model) -> impl Iterator<Item = &Assertion> {
    model.assertions.items().iter().chain(model.replaced_assertions.items())
}

/// `roots` and the expressions inside them, also through the conditions and stages that they call.
pub(crate) fn reached(model: &Model, roots: impl IntoIterator<Item = ExprId>) -> impl Iterator<Item = &ExprKind> {
    reached_through(model, roots, |_| true).map(|expr| &model.exprs[expr].kind)
}

/// `roots` and the expressions inside them, also through each called definition that it `enters`, which it does once.
pub(crate) fn reached_through<R: IntoIterator<Item = ExprId>, F: Fn(DefinitionId) -> bool>(
    model: &Model,
    roots: R,
    enters: F,
) -> impl Iterator<Item = ExprId> + use<'_, R, F> {
    let (mut open, mut seen): (Vec<ExprId>, _) = (roots.into_iter().collect(), HashSet::new());
    std::iter::from_fn(move || {
        let expr = open.pop()?;
        for part in parts(&model.exprs[expr].kind) {
            let is_skipped = matches!(part, Part::Call(definition) if !(enters(definition) && seen.insert(definition)));
            open.extend(part.followed(model).filter(|_| !is_skipped));
        }
        Some(expr)
    })
}

/// What some expressions reach through conditions, stages, outcomes and routes, whatever the guards.
pub(crate) struct Reach {
    pub(crate) exprs: HashSet<ExprId>,
    pub(crate) outcomes: HashSet<OutcomeId>,
}

impl Reach {
    pub(crate) fn new(model: &Model, roots: impl IntoIterator<Item = ExprId>, outcomes: &[OutcomeId]) -> Self {
        let mut reach = Reach { exprs: HashSet::new(), outcomes: HashSet::new() };
        let (mut open, mut named, mut has_routes) = (Vec::from_iter(roots), outcomes.to_vec(), false);
        loop {
            for outcome in named.drain(..).filter(|&outcome| reach.outcomes.insert(outcome)) {
                let body = model.outcomes[outcome].body;
                open.extend(body);
                if body.is_none() && !std::mem::replace(&mut has_routes, true) {
                    open.extend(model.routes.items().iter().flat_map(|it| it.when.into_iter().chain([it.body])));
                }
            }
            let Some(expr) = open.pop() else { return reach };
            let kind = &model.exprs[expr].kind;
            if reach.exprs.insert(expr) {
                open.extend(parts(kind).into_iter().filter_map(|part| part.followed(model)));
                if let ExprKind::Outcome(outcome) = kind {
                    named.push(*outcome);
                } else if let ExprKind::Member(family, _) = kind {
                    named.extend(model.families[*family].members.clone().map(OutcomeId::new));
                }
            }
        }
    }

    pub(crate) fn has_eventually(&self, model: &Model) -> bool {
        self.exprs.iter().any(|&expr| matches!(model.exprs[expr].kind, ExprKind::Eventually(_)))
    }
}

/// The comparison that says the same with its sides swapped.
pub(crate) fn flipped(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        Comparison::Equal | Comparison::NotEqual => comparison,
    }
}
