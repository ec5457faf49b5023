//! What the grammar's actions write to.

use crate::arena::Arena;
use crate::ast::*;

/// Where an unfinished list starts on its [`ListBuilder`]'s stack.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark(u32);

/// A list inside an item is finished before the item is, so unfinished lists form a stack.
pub(crate) struct ListBuilder<'a, T> {
    unfinished: Vec<T>,
    finished: &'a mut Lists<T>,
}

impl<'a, T: Copy> ListBuilder<'a, T> {
    fn new(finished: &'a mut Lists<T>) -> Self {
        Self { unfinished: Vec::new(), finished }
    }

    pub(crate) fn start(&mut self, first: T) -> Mark {
        self.add(None, first)
    }

    pub(crate) fn append(&mut self, list: Mark, item: T) -> Mark {
        self.unfinished.push(item);
        list
    }

    /// Starts a list if there is none yet.
    pub(crate) fn add(&mut self, list: Option<Mark>, item: T) -> Mark {
        self.append(list.unwrap_or(Mark(self.unfinished.len() as u32)), item)
    }

    pub(crate) fn finish(&mut self, Mark(start): Mark) -> List<T> {
        let list = self.finished.push(&self.unfinished[start as usize..]);
        self.unfinished.truncate(start as usize);
        list
    }
}

pub(crate) struct Builder<'a> {
    decls: &'a mut Vec<Decl>,
    exprs: &'a mut Arena<Expr>,
    terms: &'a mut Arena<Term>,
    types: &'a mut Arena<Type>,
    claims: &'a mut Arena<Claim>,
    loops: &'a mut Arena<Binders>,
    pub(crate) binders: ListBuilder<'a, Binder>,
    pub(crate) columns: ListBuilder<'a, Column>,
    pub(crate) operands: ListBuilder<'a, ExprId>,
    pub(crate) parts: ListBuilder<'a, TermId>,
    pub(crate) idents: ListBuilder<'a, Ident>,
    pub(crate) members: ListBuilder<'a, Member>,
    pub(crate) params: ListBuilder<'a, Param>,
    pub(crate) assigns: ListBuilder<'a, Assign>,
    pub(crate) items: ListBuilder<'a, Item>,
    pub(crate) arms: ListBuilder<'a, Arm>,
    pub(crate) effects: ListBuilder<'a, Effect>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(tree: &'a mut Tree) -> Self {
        Self {
            decls: &mut tree.decls,
            exprs: &mut tree.exprs,
            terms: &mut tree.terms,
            types: &mut tree.types,
            claims: &mut tree.claims,
            loops: &mut tree.loops,
            binders: ListBuilder::new(&mut tree.binders),
            columns: ListBuilder::new(&mut tree.columns),
            operands: ListBuilder::new(&mut tree.operands),
            parts: ListBuilder::new(&mut tree.parts),
            idents: ListBuilder::new(&mut tree.idents),
            members: ListBuilder::new(&mut tree.members),
            params: ListBuilder::new(&mut tree.params),
            assigns: ListBuilder::new(&mut tree.assigns),
            items: ListBuilder::new(&mut tree.items),
            arms: ListBuilder::new(&mut tree.arms),
            effects: ListBuilder::new(&mut tree.effects),
        }
    }

    pub(crate) fn declare(&mut self, start: u32, kind: DeclKind, end: u32) {
        self.decls.push(Decl { kind, extent: Extent::new(start, end) });
    }

    pub(crate) fn expr(&mut self, start: u32, kind: ExprKind, end: u32) -> ExprId {
        self.exprs.push(Expr { kind, extent: Extent::new(start, end) })
    }

    pub(crate) fn term(&mut self, start: u32, kind: TermKind, end: u32) -> TermId {
        self.terms.push(Term { kind, extent: Extent::new(start, end) })
    }

    pub(crate) fn ty(&mut self, start: u32, kind: TypeKind, end: u32) -> TypeId {
        self.types.push(Type { kind, extent: Extent::new(start, end) })
    }

    pub(crate) fn loop_over(&mut self, start: u32, list: Mark, when: Option<ExprId>, end: u32) -> BindersId {
        self.loops.push(Binders { list: self.binders.finish(list), when, extent: Extent::new(start, end) })
    }

    pub(crate) fn claim(
        &mut self,
        start: u32,
        target: Option<Target>,
        kind: ClaimKind,
        when: Option<ExprId>,
        end: u32,
    ) -> ClaimId {
        self.claims.push(Claim { target, kind, when, extent: Extent::new(start, end) })
    }
}
