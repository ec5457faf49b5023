//! A `table`: its columns, the principals or roles that its rows declare, and the values of its cells.

use std::sync::Arc;

use hashbrown::HashMap;

use super::Resolver;
use super::declare::Notes;
use super::scope::Thing;
use super::shown::split_instance;
use crate::ast::{self, ColumnType};
use crate::diagnostic::{Diagnostic, quoted, suggest};
use crate::imports::TableFile;
use crate::index::Kind;
use crate::model::*;
use crate::name::{is_illegal, normalize_name};
use crate::source::Span;
use crate::table::sheet::Sheet;
use crate::table::text::{folded, integer, intern};

impl Resolver<'_> {
    pub(super) fn declare_table(&mut self, name: ast::Ident, written: &[ast::Column], notes: Notes) {
        let file = &self.program.tables[self.model.tables.len()];
        let mut columns: Vec<Column> = Vec::new();
        for (position, column) in written.iter().enumerate() {
            let (name, kind) = (self.name(column.name, Notes::default()), self.cell_kind(column, position));
            self.record_declaration(column.name, Kind::Local, "a column");
            if let Some(first) = columns.iter().find(|other| other.name.text == name.text) {
                self.report(|_| {
                    Diagnostic::error("duplicate-name", format!("two columns are both called {}", quoted(&name.text)))
                        .at(name.span, "again")
                        .at(first.name.span, "first")
                        .help("rename one with `\"Header\" as name`")
                });
            }
            let cells = file.sheet.as_ref().map(|sheet| Arc::clone(&sheet.columns[position]));
            columns.push(Column { name, kind, values: Vec::new(), written: cells.unwrap_or_default() });
        }
        let start = self.next_actor;
        let actors = if let ColumnType::Actor { is_role } = written[0].ty {
            self.declare_rows(file, is_role);
            Some(start..self.next_actor)
        } else {
            None
        };
        let rows = file.sheet.as_ref().map(|sheet| Arc::clone(&sheet.rows)).unwrap_or_default();
        let id = self.model.tables.push(Table { name: self.name(name, notes), columns, rows, actors });
        self.add_entry(name.symbol, Thing::Table(id), false);
    }

    fn cell_kind(&mut self, column: &ast::Column, position: usize) -> CellKind {
        let kind = match column.ty {
            ColumnType::Unstated => Some(CellKind::Text),
            ColumnType::Int(_) => Some(CellKind::Int),
            ColumnType::Named(name) if self.text(name) == "text" => Some(CellKind::Text),
            ColumnType::Named(name) if self.text(name) == "member" => Some(CellKind::Member),
            ColumnType::Named(name) => self.fail(|this| {
                Diagnostic::error("invalid-column", format!("{} is no type of column", quoted(this.text(name))))
                    .at(this.span(name.extent), "not a type")
                    .help("write `text`, `member`, `int`, `principal` or `role`")
            }),
            ColumnType::Actor { .. } if position == 0 => Some(CellKind::Member),
            ColumnType::Actor { .. } => self.fail(|this| {
                Diagnostic::error("invalid-column", "only a table's first column may declare principals or roles")
                    .at(this.span(column.name.extent), "not the first")
                    .help("list it first; or to name someone who is declared elsewhere, write `member`")
            }),
        };
        kind.unwrap_or(CellKind::Text)
    }

    fn cell_span(&self, sheet: &Sheet, row: usize, column: usize) -> Span {
        sheet.cell_span(self.sources.text(sheet.rows[row].file), row, column)
    }

    fn declare_rows(&mut self, file: &TableFile, is_role: bool) {
        let Some(sheet) = &file.sheet else { return };
        let mut first_rows = HashMap::new();
        for (row, &symbol) in file.keys.iter().enumerate() {
            let (text, span) = (self.names.text(symbol), self.cell_span(sheet, row, 0));
            let first = *first_rows.entry(folded(text)).or_insert(row);
            if text.is_empty() || text.contains(is_illegal) {
                self.report(|_| {
                    let message = if text.is_empty() {
                        "this row's key is empty"
                    } else {
                        "this key holds a backtick or a control character"
                    };
                    Diagnostic::error("invalid-key", message)
                        .at(span, "not a name")
                        .help("each row declares a name: give it one, or remove the row")
                });
            } else if first != row {
                self.report(|this| {
                    Diagnostic::error("duplicate-key", format!("{} is declared twice", quoted(text)))
                        .at(span, "again")
                        .at(this.cell_span(sheet, first, 0), "first")
                        .help("each row declares a name of its own, whatever its letter case; a file with several rows for each is a table with a `member` column")
                });
            } else {
                let name = Name { text: text.to_owned(), span, doc: None };
                self.declare_class(symbol, name, None, span, is_role);
            }
        }
    }

    /// Call once results' names are settled, since `member` cells use those.
    pub(super) fn read_cells(&mut self) {
        if self.model.tables.is_empty() {
            return;
        }
        let classes = std::mem::take(&mut self.model.classes);
        let mut members = Members::new(&classes);
        for (id, file) in self.model.tables.ids().zip(&self.program.tables) {
            let Some(sheet) = &file.sheet else { continue };
            let tree = &self.program.trees[file.path.file.index()];
            for (position, column) in tree.columns[file.columns].iter().enumerate() {
                let (kind, actors) =
                    (self.model.tables[id].columns[position].kind, self.model.tables[id].actors.clone());
                let mut values = Vec::with_capacity(sheet.rows.len());
                for row in 0..sheet.rows.len() {
                    let text = sheet.columns[position].get(row);
                    let value = match (kind, column.ty, &actors) {
                        (_, ColumnType::Actor { .. }, Some(actors)) => Ok(Value::from(actors.start) + row as Value),
                        (CellKind::Text, ..) => Ok(intern(&mut self.model.texts, text)),
                        (CellKind::Member, ..) if text.is_empty() => Ok(NOBODY),
                        (CellKind::Member, ..) => members.find(text).map_err(Some),
                        (CellKind::Int, ColumnType::Int(Some(default)), _) if text.is_empty() => Ok(default),
                        (CellKind::Int, ..) => integer(text).ok_or(None),
                    };
                    // A name may be declared in what could not be read.
                    let is_doubted = kind == CellKind::Member && !self.program.errors.is_empty();
                    if let Some(namesakes) = value.as_ref().err().filter(|_| !is_doubted) {
                        self.report(|this| {
                            let error = namesakes
                                .as_ref()
                                .map_or_else(|| not_an_integer(text), |alike| members.refusal(text, alike));
                            error
                                .at(this.cell_span(sheet, row, position), "this cell")
                                .at(column.name.extent.in_file(file.path.file), "of this column")
                        });
                    }
                    values.push(value.unwrap_or(0));
                }
                self.model.tables[id].columns[position].values = values;
            }
        }
        drop(members);
        self.model.classes = classes;
    }
}

fn not_an_integer(text: &str) -> Diagnostic {
    if text.is_empty() {
        return Diagnostic::error("invalid-cell", "this integer is empty")
            .help("fill it in, or say what an empty cell means: `int = 0`");
    }
    Diagnostic::error("invalid-cell", format!("{} is not a whole number from 0 to 10^18", quoted(text)))
        .help("write digits alone, which `,`, `'`, `_` or a space may group in threes; for fractions, count in a smaller unit")
}

/// The principals and roles by the names that results show.
struct Members<'m> {
    classes: &'m Arena<Class>,
    exact: HashMap<&'m str, Vec<ClassId>>,
    /// Made when a name is first missed.
    folded: Option<HashMap<String, Vec<ClassId>>>,
}

impl<'m> Members<'m> {
    fn new(classes: &'m Arena<Class>) -> Self {
        let exact = classes.iter().map(|(id, class)| (class.name.text.as_str(), vec![id])).collect();
        Members { classes, exact, folded: None }
    }

    /// The error holds the classes that differ from the name in letter case alone, which are none or several.
    fn find(&mut self, text: &str) -> Result<Value, Vec<ClassId>> {
        let (classes, name) = (self.classes, normalize_name(text.trim_matches('`')));
        if let [(_, actor)] = named(classes, &name, |name| self.exact.get(name))[..] {
            return Ok(actor.into());
        }
        let by_case = self.folded.get_or_insert_with(|| {
            let mut by_case = HashMap::<_, Vec<_>>::new();
            classes.iter().for_each(|(id, class)| by_case.entry(folded(&class.name.text)).or_default().push(id));
            by_case
        });
        match &named(classes, &folded(&name), |name| by_case.get(name))[..] {
            &[(_, actor)] => Ok(actor.into()),
            alike => Err(alike.iter().map(|found| found.0).collect()),
        }
    }

    fn refusal(&self, text: &str, alike: &[ClassId]) -> Diagnostic {
        let name = |class: &ClassId| quoted(&self.classes[*class].name.text);
        if let [first, second, ..] = alike {
            return Diagnostic::error(
                "ambiguous-member",
                format!("{} could be {} or {}", quoted(text), name(first), name(second)),
            )
            .help("write it in the letter case of the one that is meant");
        }
        let help = match suggest(text, self.classes.items().iter().map(|class| class.name.text.as_str())) {
            Some(near) => format!("did you mean {}?", quoted(near)),
            None => "a `member` cell is empty, or names one principal, role or instance of the model".to_owned(),
        };
        Diagnostic::error("unknown-member", format!("no principal or role is called {}", quoted(text))).help(help)
    }
}

/// The actors that are shown by this name, each with its class.
fn named<'c>(
    classes: &Arena<Class>,
    name: &str,
    find: impl Fn(&str) -> Option<&'c Vec<ClassId>>,
) -> Vec<(ClassId, u32)> {
    let readings = [Some((name, None)), split_instance(name).map(|(class, index)| (class, Some(index)))];
    let actors = readings.into_iter().flatten().flat_map(|(name, index)| {
        find(name).into_iter().flatten().filter_map(move |&id| {
            let class = &classes[id];
            let mut nameable = class.actors.clone().take(class.least.unwrap_or(u32::MAX) as usize);
            let actor = nameable.nth(index.unwrap_or(1) - 1).filter(|_| class.indexed == index.is_some())?;
            Some((id, actor))
        })
    });
    actors.collect()
}
