//! `cost`, `chance` and `absence`.

use super::Resolver;
use super::lookup::Meaning;
use crate::ast;
use crate::diagnostic::Diagnostic;
use crate::figures::{Amount, Decimal, Figure, FigureKind};
use crate::model::CellKind;
use crate::source::Span;

impl Resolver<'_> {
    pub(super) fn figure(
        &mut self,
        kind: FigureKind,
        over: ast::TermId,
        amount: ast::Amount,
        binders: Option<ast::BindersId>,
        span: Span,
    ) {
        let resolve = |this: &mut Self| (this.set(over), this.amount(kind, amount));
        let (binders, (over, amount)) = match binders {
            Some(binders) => {
                let (binders, resolved) = self.with_binders(binders, resolve);
                (Some(binders), resolved)
            }
            None => (None, resolve(self)),
        };
        self.model.figures.declared.extend(amount.map(|amount| Figure { kind, span, over, amount, binders }));
    }

    fn amount(&mut self, kind: FigureKind, amount: ast::Amount) -> Option<Amount> {
        match amount {
            ast::Amount::Cell(name) => match self.lookup(name) {
                Meaning::Cell(cell, CellKind::Int) => Some(Amount::Cell(cell)),
                other => {
                    let help =
                        "a figure is a number, or a cell of an `int` column, as in `cost u = u.salary for u in staff`";
                    self.misused(name, other, "an integer cell", help)
                }
            },
            ast::Amount::Number(extent) => match Decimal::parse(self.snippet(extent)) {
                Some(value) if kind.allows(value) => Some(Amount::Number(value)),
                Some(value) => self.fail(|this| kind.above_one(value, this.span(extent))),
                None => self.fail(|this| {
                    let message =
                        format!("this number is past the limit of {} digits after the point", Decimal::PLACES);
                    Diagnostic::error("invalid-figure", message)
                        .at(this.span(extent), "too many digits")
                        .help("round it")
                }),
            },
        }
    }
}
