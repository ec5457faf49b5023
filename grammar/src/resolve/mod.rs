//! Syntax trees to a [`Model`].
//!
//! The first pass (`declare`) gives every declaration its id and its type, so that the second (`bodies`)
//! can resolve names in any order. A faulty part is reported once and replaced by a placeholder, which
//! nobody sees: with any error there is no model.

mod actions;
mod binders;
mod bodies;
mod declare;
mod expr;
mod figures;
mod lookup;
mod occurrences;
mod reach;
mod scope;
mod sets;
mod shown;
mod strings;
mod tables;
mod types;
mod values;

use std::borrow::Cow;
use std::cell::LazyCell;

use hashbrown::{HashMap, HashSet};

use crate::ast::{Extent, Ident, Names, Symbol, TermKind, Tree};
use crate::diagnostic::{Diagnostic, Errors, Failure};
use crate::expand::expand;
use crate::imports::Program;
use crate::index::Index;
use crate::lexer::{Lexer, Token};
use crate::model::{AssertionId, ClassId, ExprId, Model, SetId};
use crate::parser::{Goal, intern_spelling, parse};
use crate::runs;
use crate::sizes::Sizing;
use crate::sorts::{Dependencies, Mention, Owner, Place};
use crate::source::{FileId, MAX_FILE_BYTES, Sources, Span};
use lookup::Locals;
use occurrences::Occurrences;
use reach::Reach;
use scope::Scope;
use strings::Texts;
use types::{TypeId, Types};

/// Texts from the command line, resolved as if they stood in the root file.
#[derive(Clone, Debug, Default)]
pub struct Extras {
    /// Conditions for [`Model::given`].
    pub given: Vec<String>,
    /// Claims, each with an optional `when`. If there are any, they replace the model's assertions.
    pub claims: Vec<String>,
    /// Sizes for the open classes of these names. The last for a class counts.
    pub sizes: Vec<(String, u64)>,
}

const ROOT: FileId = FileId(0);

/// Resolves every name and checks every sort and type.
pub fn check(program: &Program, extras: &Extras) -> Result<Model, Failure> {
    with_sizes(resolve(program, extras, &[], None).0?, program, extras)
}

/// [`check`], and what it found each name to mean.
pub fn check_with_index(program: &Program) -> (Result<Model, Failure>, Index) {
    let extras = &Extras::default();
    let (checked, index) = resolve(program, extras, &[], Some(Occurrences::default()));
    (checked.and_then(|model| with_sizes(model, program, extras)), index)
}

/// Only a checked model says which class a name means, and how much room it needs.
fn with_sizes(model: Model, program: &Program, extras: &Extras) -> Result<Model, Failure> {
    if model.open.is_empty() {
        return Ok(model);
    }
    match model.sizings(&extras.sizes) {
        Ok(sizings) if sizings.is_empty() => Ok(model),
        Ok(sizings) => resolve(program, extras, &sizings, None).0,
        Err(error) => Err(Failure { sources: model.sources, diagnostics: vec![error] }),
    }
}

fn resolve(
    program: &Program,
    extras: &Extras,
    sizings: &[(ClassId, Sizing)],
    occurrences: Option<Occurrences>,
) -> (Result<Model, Failure>, Index) {
    let mut sources = program.sources.clone();
    let mut errors = program.errors.clone();
    let Some(root) = program.tree(ROOT) else {
        return (Err(Failure { sources, diagnostics: errors.into_sorted() }), Index::default());
    };

    let mut names = Cow::Borrowed(&program.names);
    let mut extra_trees = Vec::new();
    for (flag, goal, texts) in [("--given", Goal::Condition, &extras.given), ("--claim", Goal::Claim, &extras.claims)] {
        for text in texts {
            if text.len() > MAX_FILE_BYTES {
                errors.report(|| Diagnostic::error("file-too-large", format!("`{flag}` is past the limit of 64 MiB")));
                continue;
            }
            let file = sources.add(flag.to_owned(), text.clone());
            extra_trees.push((file, parse(text, file, goal, names.to_mut(), &mut errors)));
        }
    }
    let doubts = Doubts::new(program, &mut names);
    let has_string = |tree: &Tree| tree.terms.items().iter().any(|term| matches!(term.kind, TermKind::Text));
    let has_texts =
        || !program.tables.is_empty() || program.trees.iter().chain(extra_trees.iter().map(|it| &it.1)).any(has_string);

    let mut resolver = Resolver {
        program,
        names: &names,
        sources: &sources,
        model: Model::default(),
        errors,
        doubts,
        scope: Scope::new(Reach::new(program.trees.len(), &program.imports)),
        aliases: HashMap::new(),
        types: Types::default(),
        variable_types: Vec::new(),
        param_types: Vec::new(),
        group_param_types: Vec::new(),
        family_widths: Vec::new(),
        keyed_targets: HashMap::new(),
        texts: Texts::default(),
        has_texts: LazyCell::new(Box::new(has_texts)),
        dependencies: Dependencies::default(),
        occurrences,
        file: ROOT,
        tree: root,
        locals: Locals::new(names.count()),
        place: None,
        owner: None,
        controlled: None,
        is_in_binders: false,
        is_over_limit: false,
        sizings,
        next_actor: 0,
        actors_declared: 0,
    };
    resolver.declare_all();
    resolver.resolve_bodies();
    resolver.resolve_extras(&extra_trees, extras.claims.len());

    let mut index = resolver.take_index();
    let Resolver { mut model, mut errors, dependencies, keyed_targets, texts, .. } = resolver;
    dependencies.judge(&model, &mut errors);
    model.sources = sources.clone();
    if errors.is_empty() {
        model.unmatched_strings = texts.unmatched(&model);
        expand(&mut model, &keyed_targets, &mut index).unwrap_or_else(|error| errors.report(|| *error));
    }
    if errors.is_empty() {
        runs::judge(&mut model, &mut errors);
    }
    if errors.is_empty() {
        crate::figures::assign(&mut model, &mut errors);
    }
    let checked = if errors.is_empty() {
        Ok(model)
    } else {
        Err(Failure { sources: sources.clone(), diagnostics: errors.into_sorted() })
    };
    (checked, index)
}

struct Resolver<'a> {
    program: &'a Program,
    names: &'a Names,
    sources: &'a Sources,
    model: Model,
    errors: Errors,
    doubts: Doubts,
    scope: Scope,
    /// `None` for an import that was refused.
    aliases: HashMap<(FileId, Symbol), Option<FileId>>,
    types: Types,
    /// By variable.
    variable_types: Vec<TypeId>,
    /// By definition; `None` for a set.
    param_types: Vec<Vec<Option<TypeId>>>,
    /// The same by group.
    group_param_types: Vec<Vec<Option<TypeId>>>,
    /// By family: how many binders it has.
    family_widths: Vec<usize>,
    /// The outcomes that claims name by their keys.
    keyed_targets: HashMap<AssertionId, ExprId>,
    texts: Texts,
    /// Without a table or a string no text exists, and the type `text` is that of the one named value `text`.
    has_texts: LazyCell<bool, Box<dyn FnOnce() -> bool + 'a>>,
    /// The limit on principals and roles has been reported.
    is_over_limit: bool,
    sizings: &'a [(ClassId, Sizing)],
    /// The two differ by the room of the open classes.
    next_actor: u32,
    actors_declared: u32,
    dependencies: Dependencies,
    occurrences: Option<Occurrences>,

    // Where the resolver is.
    file: FileId,
    tree: &'a Tree,
    locals: Locals,
    /// Set where only a condition may stand.
    place: Option<Place>,
    owner: Option<Owner>,
    /// Set after the `by` of a control.
    controlled: Option<SetId>,
    /// Set in the `when` of binders.
    is_in_binders: bool,
}

impl<'a> Resolver<'a> {
    fn enter(&mut self, file: FileId) {
        self.file = file;
        self.tree = &self.program.trees[file.index()];
    }

    /// The file whose names are in scope. For a text from the command line, that is the root.
    fn home(&self) -> FileId {
        if self.file.index() < self.program.trees.len() { self.file } else { ROOT }
    }

    fn span(&self, extent: Extent) -> Span {
        extent.in_file(self.file)
    }

    fn snippet(&self, extent: Extent) -> &'a str {
        self.sources.snippet(self.span(extent))
    }

    fn text(&self, name: Ident) -> &'a str {
        self.names.text(name.symbol)
    }

    /// Gives `None`, for the caller to return.
    #[cold]
    fn fail<T>(&mut self, error: impl FnOnce(&Self) -> Diagnostic) -> Option<T> {
        let mut errors = std::mem::take(&mut self.errors);
        errors.report(|| error(self));
        self.errors = errors;
        None
    }

    fn report(&mut self, error: impl FnOnce(&Self) -> Diagnostic) {
        self.fail::<()>(error);
    }

    fn mention(&mut self, mention: Mention, extent: Extent) {
        if let Some(owner) = self.owner {
            self.dependencies.record(owner, mention, self.span(extent));
        }
    }
}

/// Names whose absence proves nothing, since text that could not be read may declare them.
struct Doubts {
    about_every_name: bool,
    /// Also holds the unknown names that were already reported.
    names: HashSet<Symbol>,
}

impl Doubts {
    fn new(program: &Program, names: &mut Cow<'_, Names>) -> Self {
        let mut doubts = Self { about_every_name: program.is_partial, names: HashSet::new() };
        for (file, tree) in program.sources.ids().zip(&program.trees) {
            for extent in &tree.broken {
                let text = program.sources.snippet(extent.in_file(file));
                for (start, token, end) in Lexer::new(text, 0) {
                    // A string may belong to an import or a table, however that was misspelt.
                    doubts.about_every_name |= matches!(token, Token::Import | Token::String);
                    if token.is_name() || token.is_keyword() {
                        doubts.names.extend(intern_spelling(&text[start as usize..end as usize], names.to_mut()));
                    }
                }
            }
        }
        doubts
    }

    fn includes(&self, name: Symbol) -> bool {
        self.about_every_name || self.names.contains(&name)
    }

    /// Whether to report this name as unknown: at most once, and only if it surely is.
    fn should_report(&mut self, name: Symbol) -> bool {
        !self.about_every_name && self.names.insert(name)
    }
}
