//! The oracle's own syntax tree. Declarations refer to each other by position, so renaming is free.

/// A set of actors, a bit each. Principals take the low bits, in declaration order; roles follow.
pub(crate) type Actors = u32;

/// An integer, 0 or 1 for a `bool`, or a named value's position in its type.
pub(crate) type Value = u64;

#[derive(Clone, Default)]
pub(crate) struct Model {
    /// Principals before roles.
    pub(crate) members: Vec<Member>,
    pub(crate) groups: Vec<(String, Set)>,
    pub(crate) variables: Vec<Variable>,
    /// Empty for the one configuration `default`.
    pub(crate) configs: Vec<Config>,
    pub(crate) admits: Vec<Expr>,
    pub(crate) conditions: Vec<Definition>,
    pub(crate) stages: Vec<Definition>,
    pub(crate) routes: Vec<Route>,
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) controls: Vec<(Set, Expr)>,
    pub(crate) assertions: Vec<Assertion>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) is_role: bool,
    /// `Some` for a class.
    pub(crate) size: Option<usize>,
    pub(crate) when: Option<Expr>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Setting,
    State,
    Attribute,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Type {
    Bool,
    Int(Value, Value),
    Named(&'static [&'static str]),
}

#[derive(Clone)]
pub(crate) struct Variable {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) ty: Type,
    pub(crate) default: Option<Value>,
}

/// Variables, by position, with their values.
pub(crate) type Assignments = Vec<(usize, Value)>;

#[derive(Clone)]
pub(crate) struct Config {
    pub(crate) name: String,
    pub(crate) settings: Assignments,
}

/// What a parameter or a `some` name stands for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sort {
    Set,
    /// A set that always has exactly one member, and so may be written bare.
    Single,
    Value(Type),
}

#[derive(Clone)]
pub(crate) struct Definition {
    pub(crate) name: String,
    pub(crate) params: Vec<Sort>,
    pub(crate) body: Expr,
}

#[derive(Clone)]
pub(crate) struct Route {
    pub(crate) name: String,
    pub(crate) when: Option<Expr>,
    pub(crate) body: Expr,
}

#[derive(Clone)]
pub(crate) struct Outcome {
    pub(crate) name: String,
    pub(crate) weight: f64,
    pub(crate) attributes: Assignments,
    pub(crate) body: Option<Expr>,
}

#[derive(Clone)]
pub(crate) struct Assertion {
    pub(crate) name: String,
    /// `None` is `*`.
    pub(crate) target: Option<usize>,
    pub(crate) claim: Claim,
    pub(crate) when: Option<Expr>,
}

#[derive(Clone)]
pub(crate) enum Claim {
    Needs(Expr),
    Survives(u32),
    Can(Set),
    Cannot(Set),
}

#[derive(Clone)]
pub(crate) enum Set {
    Actor(usize),
    Member(usize),
    Group(usize),
    /// A parameter or `some` name, counted from the outermost.
    Bound(usize),
    Everyone,
    Union(Vec<Set>),
    Except(Box<Set>, Box<Set>),
}

#[derive(Clone, Copy)]
pub(crate) enum Term {
    Literal(Type, Value),
    Variable(usize),
    Bound(usize),
}

#[derive(Clone)]
pub(crate) enum Arg {
    Set(Set),
    Value(Term),
}

#[derive(Clone)]
pub(crate) enum Item {
    One(Expr),
    Each(Set),
}

#[derive(Clone)]
pub(crate) enum Expr {
    /// A `bool`.
    Is(Term),
    Compare(Term, &'static str, Term),
    OneOf(Term, Vec<Term>),
    /// The left side is a name, not a compound set.
    Within(Set, Set),
    /// A set of one member, written bare.
    Acts(Set),
    Any(Set),
    All(Set),
    Count(Term, Set),
    Threshold(Term, Vec<(Item, Value)>),
    Some(Set, Box<Expr>),
    /// A guard of `None` is `else`.
    Match(Vec<(Option<Expr>, Expr)>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Implies(Box<Expr>, Box<Expr>),
    Condition(usize, Vec<Arg>),
    Stage(usize, Vec<Arg>),
    Outcome(usize),
}

impl Type {
    pub(crate) fn values(self) -> std::ops::RangeInclusive<Value> {
        match self {
            Self::Bool => 0..=1,
            Self::Int(low, high) => low..=high,
            Self::Named(names) => 0..=names.len() as Value - 1,
        }
    }

    pub(crate) fn spell(self, value: Value) -> String {
        match self {
            Self::Bool => (value == 1).to_string(),
            Self::Int(..) => value.to_string(),
            Self::Named(names) => names[value as usize].to_owned(),
        }
    }
}

pub(crate) fn integer(value: Value) -> Term {
    Term::Literal(Type::Int(value, value), value)
}

pub(crate) fn each(actors: Actors) -> impl Iterator<Item = usize> {
    (0..(Actors::BITS - actors.leading_zeros()) as usize).filter(move |actor| actors >> actor & 1 == 1)
}

impl Model {
    pub(crate) fn actors_of(&self, member: usize) -> Actors {
        let size = |member: &Member| member.size.unwrap_or(1);
        ((1 << size(&self.members[member])) - 1) << self.members[..member].iter().map(size).sum::<usize>()
    }

    pub(crate) fn member_of(&self, actor: usize) -> usize {
        (0..self.members.len()).find(|&member| self.actors_of(member) >> actor & 1 == 1).unwrap()
    }

    /// The positions of the members that are not roles.
    pub(crate) fn parties(&self) -> std::ops::Range<usize> {
        0..self.members.iter().filter(|member| !member.is_role).count()
    }

    pub(crate) fn everyone(&self) -> Actors {
        self.parties().map(|member| self.actors_of(member)).sum()
    }

    pub(crate) fn actor_count(&self) -> usize {
        self.members.iter().map(|member| member.size.unwrap_or(1)).sum()
    }

    /// `[2]` for a class's second instance, and nothing for a single actor.
    pub(crate) fn index_suffix(&self, actor: usize) -> String {
        let member = self.member_of(actor);
        let index = actor + 1 - self.actors_of(member).trailing_zeros() as usize;
        self.members[member].size.map_or(String::new(), |_| format!("[{index}]"))
    }

    /// The actor as results show it.
    pub(crate) fn actor_name(&self, actor: usize) -> String {
        self.members[self.member_of(actor)].name.clone() + &self.index_suffix(actor)
    }

    pub(crate) fn variables_of(&self, kind: Kind) -> Vec<usize> {
        (0..self.variables.len()).filter(|&variable| self.variables[variable].kind == kind).collect()
    }

    pub(crate) fn effective_configs(&self) -> Vec<Config> {
        let default = Config { name: "default".to_owned(), settings: Vec::new() };
        if self.configs.is_empty() { vec![default] } else { self.configs.clone() }
    }

    pub(crate) fn names_mut(&mut self) -> impl Iterator<Item = &mut String> {
        (self.members.iter_mut().map(|it| &mut it.name))
            .chain(self.groups.iter_mut().map(|it| &mut it.0))
            .chain(self.variables.iter_mut().map(|it| &mut it.name))
            .chain(self.configs.iter_mut().map(|it| &mut it.name))
            .chain(self.conditions.iter_mut().chain(&mut self.stages).map(|it| &mut it.name))
            .chain(self.routes.iter_mut().map(|it| &mut it.name))
            .chain(self.outcomes.iter_mut().map(|it| &mut it.name))
            .chain(self.assertions.iter_mut().map(|it| &mut it.name))
    }
}
