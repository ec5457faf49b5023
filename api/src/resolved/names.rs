//! Finds what a name typed outside a model stands for.

use std::sync::{Arc, OnceLock};

use authlens_grammar::model::{
    ActorId, Arena, Assertion, AssertionId, Class, ClassId, Config, ConfigId, Family, FamilyId, Group, Id, Name,
    Outcome, OutcomeId, Table, TableId, Value, Variable, VariableId, VariableKind,
};
use authlens_grammar::{Diagnostic, Extras, Failure, Model, Program, normalize_name, suggest};
use authlens_solver::{ActorSet, Budget, Error, read_members};
use hashbrown::HashMap;

/// A model with an index of its names. Each kind of name is indexed on first use.
pub struct Directory {
    pub model: Arc<Model>,
    /// The model with each open class as large as its room.
    largest: OnceLock<Model>,
    assertions: Index<Assertion>,
    classes: Index<Class>,
    configs: Index<Config>,
    groups: Index<Group>,
    tables: Index<Table>,
    outcomes: Index<Outcome>,
    variables: Index<Variable>,
}

impl Directory {
    pub fn checked(program: &Program, extras: &Extras) -> Result<Arc<Self>, Failure> {
        Ok(Arc::new(Self::new(authlens_grammar::check(program, extras)?)))
    }

    pub fn new(model: Model) -> Self {
        Self {
            model: Arc::new(model),
            largest: OnceLock::new(),
            assertions: Index::new(|assertion| &assertion.name),
            classes: Index::new(|class| &class.name),
            configs: Index::new(|config| &config.name),
            groups: Index::new(|group| &group.name),
            tables: Index::new(|table| &table.name),
            outcomes: Index::new(|outcome| &outcome.name),
            variables: Index::new(|variable| &variable.name),
        }
    }

    /// A class that was declared open, whether or not its size is fixed now.
    pub fn open_class(&self, name: &str) -> Result<ClassId, Diagnostic> {
        let open = self.model.classes.items().iter().filter(|class| class.least.is_some());
        let names = open.map(|class| class.name.text.as_str());
        self.model.declared_open(name).ok_or_else(|| unknown("unknown-class", "open class", name, names))
    }

    pub fn assertion(&self, name: &str) -> Result<AssertionId, Diagnostic> {
        self.refuse_family(name, false, "unknown-assertion")?;
        self.assertions.require(&self.model.assertions, name, "unknown-assertion", "assertion")
    }

    /// One assertion, or all of a family.
    pub fn assertions(&self, name: &str) -> Result<Vec<AssertionId>, Diagnostic> {
        self.members(name, false).map_or_else(|| Ok(vec![self.assertion(name)?]), Ok)
    }

    /// One outcome, or all of a family, or else all that are named as its members would be.
    pub fn outcomes(&self, name: &str) -> Result<Vec<OutcomeId>, Diagnostic> {
        let named_alike = |unknown| {
            let is_alike =
                |text: &str| text.strip_prefix(name).is_some_and(|keys| keys.starts_with('(') && keys.ends_with(')'));
            let alike: Vec<_> =
                self.model.outcomes.iter().filter(|(_, it)| is_alike(&it.name.text)).map(|it| it.0).collect();
            if alike.is_empty() { Err(unknown) } else { Ok(alike) }
        };
        self.members(name, true).map_or_else(|| self.outcome(name).map(|id| vec![id]).or_else(named_alike), Ok)
    }

    fn family(&self, name: &str, is_of_outcomes: bool) -> Option<FamilyId> {
        let name = normalize_name(name.trim_matches('`'));
        let is_it =
            |family: &Family| family.is_expanded && family.is_of_outcomes == is_of_outcomes && family.name.text == name;
        self.model.families.iter().find_map(|(id, family)| is_it(family).then_some(id))
    }

    fn members<T>(&self, name: &str, is_of_outcomes: bool) -> Option<Vec<Id<T>>> {
        Some(self.model.families[self.family(name, is_of_outcomes)?].members.clone().map(Id::new).collect())
    }

    fn refuse_family(&self, name: &str, is_of_outcomes: bool, code: &'static str) -> Result<(), Diagnostic> {
        let error = || Diagnostic::error(code, format!("`{name}` is a family, and this takes one of its members"));
        self.family(name, is_of_outcomes)
            .map_or(Ok(()), |_| Err(error().help(format!("give its keys, as in `{name}(a, b)`"))))
    }

    pub fn table(&self, name: &str) -> Result<TableId, Diagnostic> {
        self.tables.require(&self.model.tables, name, "unknown-table", "table")
    }

    pub fn config(&self, name: &str) -> Result<ConfigId, Diagnostic> {
        self.configs.require(&self.model.configs, name, "unknown-config", "configuration")
    }

    pub fn outcome(&self, name: &str) -> Result<OutcomeId, Diagnostic> {
        self.refuse_family(name, true, "unknown-outcome")?;
        self.outcomes.require(&self.model.outcomes, name, "unknown-outcome", "outcome")
    }

    pub fn variable(&self, name: &str, kind: VariableKind) -> Result<VariableId, Diagnostic> {
        let variables = &self.model.variables;
        let (code, noun, wanted) = describe(kind);
        match self.variables.find(variables, name) {
            Some(id) if variables[id].kind == kind => Ok(id),
            Some(id) => {
                let actual = variables[id].kind;
                let error = Diagnostic::error(code, format!("`{name}` is {}, not {wanted}", describe(actual).2));
                Err(match (actual, kind) {
                    (VariableKind::State, VariableKind::Setting) => error.help("fix a state with a `given` condition"),
                    _ => error,
                })
            }
            None => {
                let known = variables.items().iter().filter(|variable| variable.kind == kind);
                Err(unknown(code, noun, name, known.map(|variable| variable.name.text.as_str())))
            }
        }
    }

    pub fn value(&self, variable: VariableId, text: &str) -> Result<Value, Diagnostic> {
        let Variable { name, ty, .. } = &self.model.variables[variable];
        ty.parse(text).ok_or_else(|| {
            Diagnostic::error("invalid-value", format!("`{text}` is not a value of `{}`", name.text))
                .help(format!("its type is `{ty}`"))
        })
    }

    /// Variables of one kind, each with its value.
    pub fn assignments(
        &self,
        given: &[(String, String)],
        kind: VariableKind,
    ) -> Result<Vec<(VariableId, Value)>, Diagnostic> {
        let read = |(name, value): &(String, String)| {
            let variable = self.variable(name, kind)?;
            Ok((variable, self.value(variable, value)?))
        };
        given.iter().map(read).collect()
    }

    /// The settings that a fix may change, in declaration order. With none in `only`, it may change all.
    pub fn changeable_settings<S: AsRef<str>>(&self, only: &[S], keep: &[S]) -> Result<Vec<VariableId>, Diagnostic> {
        let settings = |names: &[S]| -> Result<Vec<_>, _> {
            names.iter().map(|name| self.variable(name.as_ref(), VariableKind::Setting)).collect()
        };
        let (only, keep, variables) = (settings(only)?, settings(keep)?, &self.model.variables);
        if let Some(&both) = only.iter().find(|setting| keep.contains(setting)) {
            let message = format!("`{}` is named by both `--only` and `--keep`", variables[both].name.text);
            return Err(Diagnostic::error("usage", message).help("leave it out of one of them"));
        }
        let may_change = |id: &VariableId| (only.is_empty() || only.contains(id)) && !keep.contains(id);
        Ok(variables.ids().filter(|&id| variables[id].kind == VariableKind::Setting).filter(may_change).collect())
    }

    /// All the [`principals`](Self::principals) of these names, among which may be `everyone`.
    pub fn coalition(&self, names: impl IntoIterator<Item: AsRef<str>>, budget: &Budget) -> Result<ActorSet, Error> {
        let mut members = Vec::new();
        for name in names {
            match self.principals(name.as_ref(), budget) {
                Err(Error::Invalid(_)) if name.as_ref() == "everyone" => {
                    let principals = self.model.classes.iter().filter(|(_, class)| !class.is_role);
                    principals.for_each(|(class, _)| members.extend(self.model.possible_actors(class).iter()));
                }
                named => members.extend(named?.iter()),
            }
        }
        Ok(members.into_iter().collect())
    }

    /// The principals that a principal, instance, class or group stands for. A group's roles are left out.
    /// An open class has all the members that have a number.
    pub fn principals(&self, name: &str, budget: &Budget) -> Result<ActorSet, Error> {
        let model = self.largest();
        let refuse = |error| Err(Error::Invalid(vec![error]));
        let (class, instance) = match self.classes.find(&model.classes, name) {
            Some(class) => (class, None),
            None => {
                let group =
                    self.groups.find(&model.groups, name).filter(|&group| model.groups[group].params.is_empty());
                let declared =
                    self.tables.find(&model.tables, name).and_then(|table| model.tables[table].actors.clone());
                let members =
                    group.map(|group| read_members(model, budget, |reader| reader.group(group))).transpose()?;
                if let Some(members) = members.or(declared.map(|actors| ActorSet::from_ranges([actors]))) {
                    return Ok(members.iter().filter(|&actor| !model.classes[model.class_of(actor)].is_role).collect());
                }
                let (stem, instance) = split_instance(name);
                match self.classes.find(&model.classes, stem) {
                    Some(class) => (class, instance),
                    None => return refuse(self.unknown_principal(stem)),
                }
            }
        };
        let Class { name: Name { text, .. }, is_role, indexed, actors, .. } = &model.classes[class];
        if *is_role {
            let error = Diagnostic::error("unknown-principal", format!("`{text}` is a role, not a principal"));
            return refuse(error.help("a role is in no coalition: name a principal that controls it"));
        }
        let Some(instance) = instance else { return Ok(ActorSet::from_ranges([actors.clone()])) };
        let size = actors.end - actors.start;
        match instance.parse::<u32>().ok().and_then(|number| self.principal(&format!("{text}[{number}]"))) {
            Some(actor) if *indexed => Ok(ActorSet::from_iter([actor])),
            _ => refuse(Diagnostic::error("unknown-principal", format!("unknown principal `{name}`")).help(
                match indexed {
                    true => format!("the instances run from `{text}[1]` to `{text}[{size}]`"),
                    false => format!("`{text}` is one principal: write it without an index"),
                },
            )),
        }
    }

    /// The one principal that results show by this name.
    pub fn principal(&self, name: &str) -> Option<ActorId> {
        let classes = &self.model.classes;
        let first = |stem| Some(classes[self.classes.find(classes, stem)?].actors.start);
        let instance = || {
            let (stem, number) = split_instance(name);
            first(stem)?.checked_add(number?.parse::<u32>().ok()?.checked_sub(1)?)
        };
        let is_it = |&actor: &ActorId| {
            let model = self.largest();
            let class = &model.classes[model.class_of(actor)];
            class.actors.contains(&actor.0) && model.actor_name(actor) == name && !class.is_role
        };
        [first(name), instance()].into_iter().flatten().map(ActorId).find(is_it)
    }

    fn largest(&self) -> &Model {
        let rooms = || self.model.open.iter().map(|open| open.room).collect::<Vec<_>>();
        if self.model.open.is_empty() {
            &self.model
        } else {
            self.largest.get_or_init(|| self.model.at_sizes(&rooms()))
        }
    }

    fn unknown_principal(&self, name: &str) -> Diagnostic {
        let classes = self.model.classes.items().iter().filter(|class| !class.is_role).map(|class| &class.name);
        let groups = self.model.groups.items().iter().filter(|group| group.params.is_empty()).map(|group| &group.name);
        unknown("unknown-principal", "principal", name, classes.chain(groups).map(|name| name.text.as_str()))
    }
}

struct Index<T> {
    name: fn(&T) -> &Name,
    ids: OnceLock<HashMap<String, Id<T>>>,
}

impl<T> Index<T> {
    fn new(name: fn(&T) -> &Name) -> Self {
        Self { name, ids: OnceLock::new() }
    }

    /// Backticks are optional, since no name holds one.
    fn find(&self, table: &Arena<T>, name: &str) -> Option<Id<T>> {
        let index = || table.iter().rev().map(|(id, item)| ((self.name)(item).text.clone(), id)).collect();
        let (ids, name) = (self.ids.get_or_init(index), normalize_name(&name.replace('`', "")).into_owned());
        // The keys of a family's member may be typed as a model writes them, or with no space between.
        let keys = || name.replace('"', "").split(',').map(str::trim).collect::<Vec<_>>().join(", ");
        ids.get(&name).or_else(|| ids.get(&keys()).filter(|_| name.ends_with(')'))).copied()
    }

    fn require(&self, table: &Arena<T>, name: &str, code: &'static str, noun: &str) -> Result<Id<T>, Diagnostic> {
        let known = table.items().iter().map(|item| (self.name)(item).text.as_str());
        self.find(table, name).ok_or_else(|| unknown(code, noun, name, known))
    }
}

/// The code of an unknown name of this kind, and the kind's noun without and with its article.
fn describe(kind: VariableKind) -> (&'static str, &'static str, &'static str) {
    match kind {
        VariableKind::Setting => ("unknown-setting", "setting", "a setting"),
        VariableKind::State => ("unknown-state", "state variable", "a state variable"),
        VariableKind::Var => ("unknown-name", "var", "a var"),
        VariableKind::Attribute => ("unknown-attribute", "attribute", "an attribute"),
    }
}

/// `t[2]` is `t` and `2`.
fn split_instance(name: &str) -> (&str, Option<&str>) {
    match name.strip_suffix(']').and_then(|rest| rest.rsplit_once('[')) {
        Some((stem, instance)) => (stem, Some(instance)),
        None => (name, None),
    }
}

fn unknown<'a>(code: &'static str, noun: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Diagnostic {
    const SHOWN: usize = 10;
    let listed: Vec<_> = known.clone().take(SHOWN).map(|name| format!("`{name}`")).collect();
    let help = match (suggest(name, known.clone()), known.count() - listed.len()) {
        (Some(close), _) => format!("did you mean `{close}`?"),
        _ if listed.is_empty() => format!("the model declares no {noun}"),
        (None, 0) => format!("the model has {}", listed.join(", ")),
        (None, more) => format!("the model has {} and {more} more", listed.join(", ")),
    };
    Diagnostic::error(code, format!("unknown {noun} `{name}`")).help(help)
}
