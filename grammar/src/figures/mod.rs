//! `cost`, `chance` and `absence`: the declarations, and the figure that they leave each principal with.

mod assign;
mod decimal;

use std::ops::Range;

pub(crate) use assign::assign;
pub use decimal::Decimal;

use crate::diagnostic::{Diagnostic, quoted};
use crate::model::{ActorId, BindersId, Cell, Fixed, Model, Operand, SetId};
use crate::source::Span;
use crate::walk::Piece;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FigureKind {
    /// What it takes to win a principal over.
    Cost,
    /// The probability that a principal joins an attack.
    Chance,
    /// The probability that a principal drops out.
    Absence,
}

impl FigureKind {
    pub const ALL: [FigureKind; 3] = [FigureKind::Cost, FigureKind::Chance, FigureKind::Absence];

    pub fn keyword(self) -> &'static str {
        match self {
            FigureKind::Cost => "cost",
            FigureKind::Chance => "chance",
            FigureKind::Absence => "absence",
        }
    }

    pub(crate) fn allows(self, value: Decimal) -> bool {
        self == FigureKind::Cost || value <= Decimal::ONE
    }

    /// For a value that it does not [allow](Self::allows).
    pub(crate) fn above_one(self, value: Decimal, span: Span) -> Diagnostic {
        Diagnostic::error("invalid-figure", format!("{} is a probability, but this is {value}", quoted(self.keyword())))
            .at(span, "more than 1")
            .help("write a number from 0 to 1, such as 0.05 for 5%")
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Number(Decimal),
    Cell(Cell),
}

/// One declaration.
#[derive(Clone, Debug)]
pub struct Figure {
    pub kind: FigureKind,
    pub span: Span,
    pub over: SetId,
    pub amount: Amount,
    pub binders: Option<BindersId>,
}

impl Figure {
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces = match self.amount {
            Amount::Cell(cell) => Fixed::Read(Operand::Cell(cell)).pieces(),
            Amount::Number(_) => Vec::new(),
        };
        pieces.extend(self.binders.map(Piece::Binders).into_iter().chain([Piece::Set(self.over)]));
        pieces
    }
}

#[derive(Clone, Debug, Default)]
pub struct Figures {
    /// In declaration order.
    pub declared: Vec<Figure>,
    /// By kind: ascending runs of principals. An open class has them at its least size.
    runs: [Vec<(Range<u32>, Decimal)>; 3],
}

impl Figures {
    pub fn is_empty(&self) -> bool {
        self.declared.is_empty()
    }

    /// Whether some line is of this kind, even if it covers nobody.
    pub fn has(&self, kind: FigureKind) -> bool {
        self.declared.iter().any(|figure| figure.kind == kind)
    }

    /// The figure of the first line that covers the principal.
    pub fn of(&self, kind: FigureKind, principal: ActorId) -> Option<Decimal> {
        let runs = &self.runs[kind as usize];
        let (run, value) = runs.get(runs.partition_point(|(run, _)| run.end <= principal.0))?;
        run.contains(&principal.0).then_some(*value)
    }
}

impl Model {
    /// The error for principals, of whom there are some, who matter to `what` and have no figure of a kind.
    pub fn missing_figures(&self, kind: FigureKind, lacking: &[ActorId], what: &str) -> Diagnostic {
        let (keyword, first) = (kind.keyword(), quoted(&self.actor_name(lacking[0])));
        let who = match lacking.len() {
            1 => format!("{first} matters to {what}, and has"),
            count => format!("{first} and {} more matter to {what}, and have", count - 1),
        };
        let example = if kind == FigureKind::Cost { "100" } else { "0.01" };
        Diagnostic::error("missing-figure", format!("{who} no `{keyword}`"))
            .at(self.classes[self.class_of(lacking[0])].name.span, format!("no `{keyword}` line covers this"))
            .help(format!("add a line; a last one such as `{keyword} everyone = {example}` covers all who are left"))
    }
}
