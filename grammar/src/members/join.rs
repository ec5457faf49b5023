//! The bindings of some binders. One that an `==` ties to what is known is looked up in an index, and goes first.

use hashbrown::HashMap;

use super::{ActorSet, Bound, Reader, Unfinished, locked};
use crate::diagnostic::Diagnostic;
use crate::model::*;
use crate::walk::Piece;

/// A set of binders is the bits of a word.
pub(crate) const MOST_BINDERS: usize = 64;
const MOST_BINDINGS: u64 = 10_000_000;

/// A table's rows, ascending, by their values in some columns.
pub(super) type RowIndex = HashMap<Vec<Value>, Vec<u32>>;

/// Gets the locals with each binding, and says whether to go on.
pub(super) type Visit<'v> = dyn FnMut(&mut Reader, &[Bound]) -> Result<bool, Unfinished> + 'v;

#[derive(Clone)]
enum Side {
    Set(SetId),
    Value(Fixed),
    Actor(ActorId),
}

/// Part of a `when`: a binder, or one of its cells, is equal to something else.
struct Equation {
    binder: usize,
    /// `None` for the binder itself.
    column: Option<(TableId, usize)>,
    other: Side,
    /// The binders that the other side reads.
    reads: u64,
}

/// Binds one binder.
struct Step {
    binder: usize,
    equations: Vec<Equation>,
    /// The conjuncts of the `when` that can be decided from here on.
    tests: Vec<ExprId>,
}

struct Join<'j, 'v> {
    binders: &'j Binders,
    locals: Vec<Bound>,
    count: u64,
    visit: &'j mut Visit<'v>,
}

struct Planner<'m> {
    model: &'m Model,
    binders: &'m Binders,
}

impl Planner<'_> {
    fn position(&self, local: Local) -> Option<usize> {
        local.0.checked_sub(self.binders.first.0).map(|position| position as usize)
    }

    fn reads(&self, pieces: impl IntoIterator<Item = Piece>) -> u64 {
        let locals = pieces.into_iter().flat_map(|piece| self.model.free_locals(piece));
        locals.filter_map(|local| self.position(local)).fold(0, |reads, binder| reads | 1 << binder)
    }

    fn source_reads(&self, binder: usize) -> u64 {
        if let Source::Members(set) = self.binders.list[binder].source { self.reads([Piece::Set(set)]) } else { 0 }
    }

    /// The two sides, if the condition says that they are equal.
    fn sides(&self, expr: ExprId) -> Option<[Side; 2]> {
        match &self.model.exprs[expr].kind {
            ExprKind::Compare(left, Comparison::Equal, right) => {
                Some([Fixed::Read(*left), right.clone()].map(Side::Value))
            }
            ExprKind::And(halves) => self.model.equal_sets(halves).map(|(a, b)| [a, b].map(Side::Set)),
            _ => None,
        }
    }

    fn conjuncts(&self) -> Vec<ExprId> {
        let (mut open, mut conjuncts) = (Vec::from_iter(self.binders.when), Vec::new());
        while let Some(expr) = open.pop() {
            match &self.model.exprs[expr].kind {
                ExprKind::And(operands) if self.sides(expr).is_none() => open.extend(operands.iter().rev()),
                _ => conjuncts.push(expr),
            }
        }
        conjuncts
    }

    fn equation(&self, own: &Side, other: &Side) -> Option<Equation> {
        let of_cell = |cell: Cell| match (cell.owner, &self.model.fields[cell.field].columns[..]) {
            (Owner::Local(local), &[column]) => Some((local, Some(column))),
            _ => None,
        };
        let (local, column) = match *own {
            Side::Value(Fixed::Read(Operand::Cell(cell))) => of_cell(cell)?,
            Side::Set(set) => match self.model.sets[set].kind {
                SetKind::Local(local) => (local, None),
                SetKind::Derived(Derived::Cell(cell)) => of_cell(cell)?,
                _ => return None,
            },
            Side::Value(_) | Side::Actor(_) => return None,
        };
        let reads = match other {
            Side::Set(set) => self.reads([Piece::Set(*set)]),
            Side::Value(value) => self.reads(value.pieces()),
            Side::Actor(_) => 0,
        };
        Some(Equation { binder: self.position(local)?, column, other: other.clone(), reads })
    }

    fn steps(&self, hint: Option<(SetId, ActorId)>) -> Vec<Step> {
        let conjuncts = self.conjuncts();
        let hinted = hint.map(|(set, actor)| [Side::Set(set), Side::Actor(actor)]);
        let sides = conjuncts.iter().filter_map(|&expr| self.sides(expr)).chain(hinted);
        let mut equations: Vec<Equation> =
            sides.flat_map(|[a, b]| [self.equation(&a, &b), self.equation(&b, &a)]).flatten().collect();
        let mut tests: Vec<(ExprId, u64)> =
            conjuncts.iter().map(|&expr| (expr, self.reads([Piece::Expr(expr)]))).collect();
        let mut waiting: Vec<(usize, u64)> =
            (0..self.binders.list.len()).map(|at| (at, self.source_reads(at))).collect();
        let (mut steps, mut bound) = (Vec::new(), 0u64);
        while !waiting.is_empty() {
            let ties =
                move |equation: &Equation, binder: usize| equation.binder == binder && equation.reads & !bound == 0;
            // The hint is last, and names fewer rows than a text does.
            let tied = equations.iter().rev().find_map(|equation| {
                waiting.iter().position(|&(binder, reads)| reads & !bound == 0 && ties(equation, binder))
            });
            let (binder, _) = waiting.remove(tied.unwrap_or(0));
            let equations = equations.extract_if(.., |equation| ties(equation, binder)).collect();
            bound |= 1 << binder;
            let tests = tests.extract_if(.., |test| test.1 & !bound == 0).map(|test| test.0).collect();
            steps.push(Step { binder, equations, tests });
        }
        steps
    }
}

fn too_many(binders: &Binders) -> Unfinished {
    Diagnostic::error("too-many-bindings", "these binders are past the limit of 10,000,000 bindings")
        .at(binders.span, "too many combinations")
        .help("tie the binders together with `when`, as in `when a.job == b.job`")
        .into()
}

impl Reader<'_> {
    /// Those of binders that read no other local, end to end and in declaration order.
    pub fn bindings(&mut self, binders: BindersId) -> Result<Vec<u32>, Unfinished> {
        self.bindings_under(binders, &[])
    }

    /// [`Self::bindings`], given the locals around the binders.
    pub fn bindings_under(&mut self, binders: BindersId, outer: &[Bound]) -> Result<Vec<u32>, Unfinished> {
        let (mut found, first) = (Vec::new(), self.model.binders[binders].first.0 as usize);
        self.each_binding(binders, outer.to_vec(), None, &mut |_, locals| {
            found.extend(locals[first..].iter().map(|bound| match bound {
                Bound::Set(member) => member.ranges()[0].start,
                Bound::Value(row) => *row as u32,
            }));
            Ok(true)
        })?;
        let mut sorted: Vec<&[u32]> = found.chunks(self.model.binders[binders].list.len()).collect();
        sorted.sort_unstable();
        Ok(sorted.concat())
    }

    /// In no fixed order. With a `hint`, it may leave out those in which the set does not hold the actor.
    pub(super) fn each_binding(
        &mut self,
        binders: BindersId,
        mut locals: Vec<Bound>,
        hint: Option<(SetId, ActorId)>,
        visit: &mut Visit,
    ) -> Result<(), Unfinished> {
        let binders = &self.model.binders[binders];
        let planner = Planner { model: self.model, binders };
        locals.resize(binders.first.0 as usize + binders.list.len(), Bound::Value(0));
        let mut join = Join { binders, locals, count: 0, visit };
        let steps = planner.steps(hint);
        if binders.when.is_none() && hint.is_none() && (0..steps.len()).all(|binder| planner.source_reads(binder) == 0)
        {
            let size = |product: u64, step| {
                Ok::<_, Unfinished>(product.saturating_mul(self.candidates(step, &join)?.len() as u64))
            };
            match steps.iter().try_fold(1, size)? {
                0 => return Ok(()),
                product if product > MOST_BINDINGS => return Err(too_many(binders)),
                _ => {}
            }
        }
        self.extend(&steps, &mut join).map(drop)
    }

    /// Says whether to go on.
    fn extend(&mut self, steps: &[Step], join: &mut Join) -> Result<bool, Unfinished> {
        let Some((step, later)) = steps.split_first() else {
            join.count += 1;
            return if join.count > MOST_BINDINGS {
                Err(too_many(join.binders))
            } else {
                (join.visit)(self, &join.locals)
            };
        };
        for candidate in self.candidates(step, join)? {
            self.tick(4)?;
            join.locals[join.binders.first.0 as usize + step.binder] =
                join.binders.list[step.binder].source.bound(candidate);
            if !self.any_is(false, &step.tests, &join.locals)? && !self.extend(later, join)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Rows or actors, among which are all that meet the step's equations.
    fn candidates(&mut self, step: &Step, join: &Join) -> Result<Vec<u32>, Unfinished> {
        let (model, locals) = (self.model, &join.locals[..]);
        let table = step.equations.iter().find_map(|equation| Some(equation.column?.0));
        let members = match join.binders.list[step.binder].source {
            Source::Members(set) => self.set(set, locals)?,
            Source::Rows(table) => {
                let mut rows = self.rows(table, step, locals)?;
                if let Some(deleted) = self.known.deleted().filter(|deleted| deleted.table == table) {
                    rows.retain(|row| !deleted.rows.contains(row));
                }
                return Ok(rows);
            }
        };
        let named = match (step.equations.iter().find(|equation| equation.column.is_none()), table) {
            (Some(itself), _) => {
                Vec::from_iter(self.value(&itself.other, locals)?.and_then(|it| u32::try_from(it).ok()))
            }
            (None, Some(table)) => match model.tables[table].actors.clone() {
                // For a member without a row, the test gives the error.
                Some(actors) if members.lies_in(&actors) => {
                    self.rows(table, step, locals)?.into_iter().map(|row| actors.start + row).collect()
                }
                _ => return Ok(members.iter().map(|actor| actor.0).collect()),
            },
            (None, None) => return Ok(members.iter().map(|actor| actor.0).collect()),
        };
        Ok(named.into_iter().filter(|&actor| members.contains(ActorId(actor))).collect())
    }

    fn rows(&mut self, id: TableId, step: &Step, locals: &[Bound]) -> Result<Vec<u32>, Unfinished> {
        let table = &self.model.tables[id];
        let (mut columns, mut key) = (Vec::new(), Vec::new());
        for Equation { column, other, .. } in &step.equations {
            if let Some((_, column)) = column.filter(|column| column.0 == id) {
                let Some(value) = self.value(other, locals)? else { return Ok(Vec::new()) };
                columns.push(column);
                key.push(value);
            }
        }
        if columns.is_empty() {
            return Ok((0..table.rows.len() as u32).collect());
        }
        let mut indexes = locked(&self.known.indexes);
        let index = indexes.entry((id, columns)).or_insert_with_key(|(_, columns)| {
            let mut index = RowIndex::new();
            for row in 0..table.rows.len() {
                let key = columns.iter().map(|&column| table.columns[column].values[row]).collect();
                index.entry(key).or_default().push(row as u32);
            }
            index
        });
        Ok(index.get(&key).cloned().unwrap_or_default())
    }

    /// As a cell would hold it. `None` for a set of several, which equals no cell.
    fn value(&mut self, side: &Side, locals: &[Bound]) -> Result<Option<Value>, Unfinished> {
        Ok(match side {
            Side::Actor(actor) => Some(actor.0.into()),
            Side::Value(value) => Some(self.fixed(value, locals)?),
            Side::Set(set) => match self.set(*set, locals)?.ranges() {
                [] => Some(NOBODY),
                [run] if run.len() == 1 => Some(run.start.into()),
                _ => None,
            },
        })
    }
}

impl Source {
    pub fn bound(self, number: u32) -> Bound {
        match self {
            Source::Rows(_) => Bound::Value(number.into()),
            Source::Members(_) => Bound::Set(ActorSet::single(ActorId(number))),
        }
    }
}
