//! The pieces that a set or an expression is made of, down to each name that it reads.

#![deny(clippy::wildcard_enum_match_arm)]

use hashbrown::HashSet;

use crate::model::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Expr(ExprId),
    Set(SetId),
    Binders(BindersId),
    Group(GroupId),
    Definition(DefinitionId),
    Table(TableId),
    Field(FieldId),
    Variable(VariableId),
    Local(Local),
}

/// Pieces as they are gathered.
struct Found<'p>(&'p mut Vec<Piece>);

impl Model {
    /// Adds the pieces directly inside one. A group or a definition holds its body.
    pub fn pieces_inside(&self, piece: Piece, found: &mut Vec<Piece>) {
        let mut found = Found(found);
        match piece {
            Piece::Expr(expr) => found.expr(&self.exprs[expr].kind),
            Piece::Set(set) => found.set(&self.sets[set].kind),
            Piece::Binders(binders) => {
                let Binders { list, when, .. } = &self.binders[binders];
                found.0.extend(list.iter().map(|binder| match binder.source {
                    Source::Rows(table) => Piece::Table(table),
                    Source::Members(set) => Piece::Set(set),
                }));
                found.0.extend(when.map(Piece::Expr));
            }
            Piece::Group(group) => found.0.push(Piece::Set(self.groups[group].set)),
            Piece::Definition(definition) => found.0.push(Piece::Expr(self.definitions[definition].body)),
            Piece::Table(_) | Piece::Field(_) | Piece::Variable(_) | Piece::Local(_) => {}
        }
    }

    /// `roots` and all inside them. It enters a piece if `enters` says so, and a group or definition only once.
    pub fn pieces(&self, mut roots: Vec<Piece>, enters: impl Fn(Piece) -> bool) -> impl Iterator<Item = Piece> {
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            let piece = roots.pop()?;
            if enters(piece) && (!piece.is_named() || seen.insert(piece)) {
                self.pieces_inside(piece, &mut roots);
            }
            Some(piece)
        })
    }

    /// The locals that a set or a condition reads, and does not bind itself. Some may come twice.
    pub fn free_locals(&self, piece: Piece) -> Vec<Local> {
        let (mut locals, mut first_bound) = (Vec::new(), u32::MAX);
        for piece in self.pieces(vec![piece], |piece| !piece.is_named()) {
            if let Piece::Local(local) = piece {
                locals.push(local);
            } else if let Piece::Binders(binders) = piece {
                first_bound = first_bound.min(self.binders[binders].first.0);
            }
        }
        locals.retain(|local| local.0 < first_bound);
        locals
    }
}

impl Piece {
    /// A group or a definition, whose locals are its own.
    pub fn is_named(self) -> bool {
        matches!(self, Piece::Group(_) | Piece::Definition(_))
    }
}

impl Key {
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        Found(&mut pieces).key(self);
        pieces
    }
}

impl Fixed {
    pub fn pieces(&self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        Found(&mut pieces).fixed(self);
        pieces
    }
}

impl Found<'_> {
    fn exprs(&mut self, exprs: &[ExprId]) {
        self.0.extend(exprs.iter().copied().map(Piece::Expr));
    }

    fn sets(&mut self, sets: &[SetId]) {
        self.0.extend(sets.iter().copied().map(Piece::Set));
    }

    fn expr(&mut self, kind: &ExprKind) {
        match kind {
            ExprKind::Constant(_) | ExprKind::Actor(_) | ExprKind::Outcome(_) => {}
            ExprKind::Bare(local) => self.0.push(Piece::Local(*local)),
            ExprKind::Member(_, keys) => keys.iter().for_each(|key| self.key(key)),
            ExprKind::Call(definition, arguments) => self.call(Piece::Definition(*definition), arguments),
            ExprKind::Not(operand) | ExprKind::Eventually(operand) | ExprKind::Unopposed(operand) => {
                self.exprs(&[*operand])
            }
            ExprKind::And(operands) | ExprKind::Or(operands) => self.exprs(operands),
            ExprKind::Implies(premise, then) => self.exprs(&[*premise, *then]),
            ExprKind::Compare(left, _, right) => self.comparison(*left, std::slice::from_ref(right)),
            ExprKind::OneOf(left, values) => self.comparison(*left, values),
            ExprKind::Subset(part, whole) => self.sets(&[*part, *whole]),
            ExprKind::Any(set) | ExprKind::All(set) => self.sets(&[*set]),
            ExprKind::Threshold(need, items) => {
                self.fixed(need);
                self.0.extend(items.iter().map(|item| match item.term {
                    Term::Expr(expr) => Piece::Expr(expr),
                    Term::Each(set) => Piece::Set(set),
                }));
            }
            ExprKind::Some(set, body) => self.0.extend([Piece::Set(*set), Piece::Expr(*body)]),
            ExprKind::Match(arms) => {
                self.0.extend(arms.iter().flat_map(|arm| arm.guard.into_iter().chain([arm.body])).map(Piece::Expr))
            }
        }
    }

    fn set(&mut self, kind: &SetKind) {
        match kind {
            SetKind::Everyone => {}
            SetKind::Group(group) => self.0.push(Piece::Group(*group)),
            SetKind::Local(local) => self.0.push(Piece::Local(*local)),
            SetKind::Union { parts, .. } => self.sets(parts),
            SetKind::Except(first, others) | SetKind::Within(first, others) => {
                self.sets(&[*first]);
                self.sets(others);
            }
            SetKind::Derived(Derived::Table(table)) => self.0.push(Piece::Table(*table)),
            SetKind::Derived(Derived::Cell(cell) | Derived::BareCell(cell)) => self.cell(*cell),
            SetKind::Derived(Derived::Call(group, arguments)) => self.call(Piece::Group(*group), arguments),
            SetKind::Derived(Derived::Comprehension(set, binders)) => {
                self.0.extend([Piece::Set(*set), Piece::Binders(*binders)])
            }
        }
    }

    fn call(&mut self, callee: Piece, arguments: &[Argument]) {
        self.0.push(callee);
        for argument in arguments {
            match argument {
                Argument::Set(set) => self.sets(&[*set]),
                Argument::Value(value) => self.fixed(value),
            }
        }
    }

    fn key(&mut self, key: &Key) {
        match key {
            Key::Written(_) => {}
            Key::Row(local, _) | Key::Text(local) => self.0.push(Piece::Local(*local)),
            Key::Member(set) => self.sets(&[*set]),
            Key::Cell(cell) => self.cell(*cell),
        }
    }

    fn comparison(&mut self, left: Operand, right: &[Fixed]) {
        self.fixed(&Fixed::Read(left));
        right.iter().for_each(|value| self.fixed(value));
    }

    fn fixed(&mut self, fixed: &Fixed) {
        let (Fixed::Read(operand) | Fixed::Converted(operand, _)) = fixed else { return };
        match *operand {
            Operand::Variable(variable) => self.0.push(Piece::Variable(variable)),
            Operand::Param(local) => self.0.push(Piece::Local(local)),
            Operand::Cell(cell) => self.cell(cell),
        }
    }

    fn cell(&mut self, cell: Cell) {
        self.0.push(Piece::Field(cell.field));
        match cell.owner {
            Owner::Local(local) => self.0.push(Piece::Local(local)),
            Owner::Group(group) => self.0.push(Piece::Group(group)),
            Owner::Row(_) | Owner::Actor(_) => {}
        }
    }
}
