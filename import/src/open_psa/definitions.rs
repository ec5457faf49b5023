//! The events, parameters and common-cause groups that the files define.

use authlens_grammar::suggest;
use hashbrown::HashSet;
use itertools::Itertools;
use roxmltree::{Document, Node};

use super::common_cause::Group;
use super::event::{Event, EventId, Grouping, Kind};
use super::include::{Files, Inclusion};
use super::markup::is_numeric_definition;
use super::problem::{Place, Problem};
use super::scopes::{ContainerId, Containers, MAX_CONTAINER_DEPTH, MODEL, Namespace};
use super::xml::{content, is_annotation, name_of};

/// For all the copies of included files after the first of each. A few short files can ask for exponentially many.
const MAX_COPIED_MIB: usize = 16;
/// What a copy counts as at least.
const LEAST_COPY_BYTES: usize = 1 << 10;
/// For the text that the common causes become. A group's causes are exponential in its members.
const MAX_CAUSES_MIB: usize = 32;
/// What a cause's declarations take, apart from its name.
const CAUSE_BYTES: usize = 64;
/// A cause that takes the whole of a larger group is named after the group.
const MAX_MEMBERS_NAMED: usize = 8;

/// An element, and the container in which its names are looked up.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub(super) file: usize,
    pub(super) container: ContainerId,
    pub(super) element: Node<'a, 'a>,
}

pub(super) struct Parameter<'a> {
    pub(super) site: Site<'a>,
    /// This stops no import, since the cut sets do not depend on it.
    pub(super) is_defined_twice: bool,
}

#[derive(Default)]
pub(super) struct Definitions<'a> {
    /// In order of definition, and then each group's members and causes.
    pub(super) events: Vec<Event<'a>>,
    pub(super) parameters: Vec<Parameter<'a>>,
    pub(super) groups: Vec<(Site<'a>, Group<'a>)>,
    containers: Containers<'a>,
    names: Namespace<'a, EventId>,
    parameter_names: Namespace<'a, usize>,
}

/// The included files that have been read.
#[derive(Default)]
struct Copies {
    places: HashSet<(usize, bool, ContainerId, bool)>,
    files: HashSet<usize>,
    bytes: usize,
}

impl<'a> Definitions<'a> {
    pub(super) fn read(files: &Files, documents: &'a [Document<'a>], problems: &mut Vec<Problem>) -> Self {
        let mut definitions = Self::default();
        if let Err(problem) = definitions.read_files(files, documents, problems) {
            // Whatever else was found is likely to be found in each copy.
            *problems = vec![problem];
        }
        let has_gate = definitions.events.iter().any(|event| event.written_kind() == Kind::Gate);
        if let Some(first) = documents.first().filter(|_| !has_gate && problems.is_empty()) {
            let problem = Problem::invalid(0, first.root_element(), "no gate is defined");
            problems.push(problem.help("name every file of the model in one command"));
        }
        if problems.is_empty() && !definitions.events.iter().any(|event| event.kind == Kind::Basic) {
            definitions.define_by_use(problems);
        }
        definitions
    }

    /// The format lets basic events go without definitions. Where some have one, though, any other is likely a
    /// misspelling, which would split one event in two.
    fn define_by_use(&mut self, problems: &mut Vec<Problem>) {
        for index in 0..self.events.len() {
            let Event { container, file, element, .. } = self.events[index];
            for element in element.descendants() {
                if let Some(Ok(Some(Kind::Basic))) = Kind::referred_to(file, element)
                    && let Ok(name) = name_of(file, element)
                    && !name.contains('.')
                    && !self.names.is_private_somewhere(name)
                    && self.names.lookup(&self.containers, container, name).is_none()
                {
                    let site = Site { file, container: MODEL, element };
                    problems
                        .extend(self.define(Kind::Basic, name, site, false).map_err(|it| self.twice(it, site)).err());
                }
            }
        }
    }

    /// The error is a limit that was passed.
    fn read_files(
        &mut self,
        files: &Files,
        documents: &'a [Document<'a>],
        problems: &mut Vec<Problem>,
    ) -> Result<(), Problem> {
        let mut open = Vec::new();
        for &file in files.roots.iter().rev() {
            let root = documents[file].root_element();
            match root.tag_name().name() {
                "opsa-mef" => open.push((file, root.children(), MODEL, false)),
                other => problems.push(Problem::invalid(file, root, format!("expected `<opsa-mef>`, not `<{other}>`"))),
            }
        }
        let (mut copies, mut groups) = (Copies::default(), Vec::new());
        while let Some((file, children, container, inherited)) = open.last_mut() {
            let (file, container, inherited) = (*file, *container, *inherited);
            let Some(element) = children.find(Node::is_element) else {
                open.pop();
                continue;
            };
            let site = Site { file, container, element };
            let private = || is_private(file, element, inherited);
            let mut define = |kind| {
                let (private, name) = (private()?, name_of(file, element)?);
                self.define(kind, name, site, private).map(drop).map_err(|rival| self.twice(rival, site))
            };
            let result = match element.tag_name().name() {
                "define-gate" => define(Kind::Gate),
                "define-basic-event" => define(Kind::Basic),
                "define-house-event" => define(Kind::House),
                "define-CCF-group" => private().map(|private| groups.push((site, private))),
                "define-parameter" => {
                    if let (Ok(name), Ok(private)) = (name_of(file, element), private()) {
                        self.define_parameter(name, site, private);
                    }
                    Ok(())
                }
                "define-fault-tree" | "define-component" => private().and_then(|private| {
                    open.push((file, element.children(), self.enter(site)?, private));
                    Ok(())
                }),
                "model-data" => {
                    open.push((file, element.children(), container, inherited));
                    Ok(())
                }
                tag if is_annotation(tag) || is_numeric_definition(tag) => Ok(()),
                _ => match files.inclusions.get(&(file, element.id())) {
                    None => Err(unsupported(file, element)),
                    Some(inclusion) => {
                        let document = &documents[inclusion.file];
                        let is_new = copies.add(inclusion, document, site, inherited)?;
                        included(inclusion, document, site).map(|parent| {
                            open.extend(is_new.then(|| (inclusion.file, parent.children(), container, inherited)));
                        })
                    }
                },
            };
            problems.extend(result.err());
        }
        let mut cause_bytes = 0;
        for (site, private) in groups {
            match Group::read(site.file, site.element).and_then(|it| Ok((self.define_members(&it, site, private)?, it)))
            {
                Ok((members, group)) => self.define_causes(group, site, &members, &mut cause_bytes)?,
                Err(problem) => problems.push(problem),
            }
        }
        Ok(())
    }

    fn enter(&mut self, Site { file, container, element }: Site<'a>) -> Result<ContainerId, Problem> {
        self.containers.enter(container, name_of(file, element)?).ok_or_else(|| {
            let message = format!("components nest more than {MAX_CONTAINER_DEPTH} deep");
            Problem::new("limit", Place::of(file, element), message)
        })
    }

    /// The error is the event that has the name already.
    fn define(&mut self, kind: Kind, name: &'a str, site: Site<'a>, private: bool) -> Result<EventId, EventId> {
        let Site { file, container, element } = site;
        let id = EventId(self.events.len());
        let path = (private && container != MODEL).then(|| self.containers.path(container, name));
        self.names.define(container, name, path.is_some(), id)?;
        self.events.push(Event { kind, name, path, container, file, element, grouping: Grouping::None });
        Ok(id)
    }

    fn twice(&self, first: EventId, second: Site) -> Problem {
        let first = &self.events[first.0];
        let message = format!("`{}` is defined twice", first.name);
        Problem::new("duplicate-event", Place::of(second.file, second.element), message)
            .first_defined(Place::of(first.file, first.element))
    }

    fn define_parameter(&mut self, name: &'a str, site: Site<'a>, private: bool) {
        let private = private && site.container != MODEL;
        match self.parameter_names.define(site.container, name, private, self.parameters.len()) {
            Ok(()) => self.parameters.push(Parameter { site, is_defined_twice: false }),
            Err(first) => self.parameters[first].is_defined_twice = true,
        }
    }

    /// A group defines its members. One may have a definition of its own too, if that gives no rival probability.
    fn define_members(&mut self, group: &Group<'a>, site: Site<'a>, private: bool) -> Result<Vec<EventId>, Problem> {
        let is_bare = |event: &Event<'a>| event.kind == Kind::Basic && content(event.element).next().is_none();
        let define = |&(name, element): &(&'a str, Node<'a, 'a>)| {
            let site = Site { element, ..site };
            let id = match self.define(Kind::Basic, name, site, private) {
                Err(rival) if !is_bare(&self.events[rival.0]) => {
                    return Err(self.twice(rival, site).help("a CCF group defines its members and their probability"));
                }
                Ok(id) | Err(id) => id,
            };
            (self.events[id.0].kind, self.events[id.0].grouping) = (Kind::Gate, Grouping::Member(Vec::new()));
            Ok(id)
        };
        group.members.iter().map(define).collect()
    }

    fn define_causes(
        &mut self,
        group: Group<'a>,
        site: Site<'a>,
        members: &[EventId],
        bytes: &mut usize,
    ) -> Result<(), Problem> {
        let Site { file, container, element } = site;
        for (position, size) in group.sizes().into_iter().enumerate() {
            for taken in members.iter().combinations(size) {
                let written = |member: &&EventId| {
                    let member = &self.events[member.0];
                    member.path.as_deref().unwrap_or(member.name)
                };
                let path = match size == members.len() && size > MAX_MEMBERS_NAMED {
                    true => format!("[{}]", group.name),
                    false => format!("[{}]", taken.iter().map(written).format(" ")),
                };
                *bytes += CAUSE_BYTES + (size + 2) * (path.len() + "`` or ".len());
                if *bytes > MAX_CAUSES_MIB << 20 {
                    let message = format!("the common causes would take more than {MAX_CAUSES_MIB} MiB to write");
                    return Err(Problem::new("limit", Place::of(file, element), message)
                        .help("each set of members up to the highest level is a cause; give fewer levels"));
                }
                let cause = EventId(self.events.len());
                for member in taken {
                    if let Grouping::Member(causes) = &mut self.events[member.0].grouping {
                        causes.push(cause);
                    }
                }
                let (name, grouping) = (group.name, Grouping::Cause { group: self.groups.len(), size: position });
                self.events.push(Event {
                    kind: Kind::Basic,
                    name,
                    path: Some(path),
                    container,
                    file,
                    element,
                    grouping,
                });
            }
        }
        self.groups.push((site, group));
        Ok(())
    }

    /// The position of the parameter that a name means inside `container`.
    pub(super) fn parameter(&self, container: ContainerId, name: &'a str) -> Option<usize> {
        self.parameter_names.lookup(&self.containers, container, name)
    }

    /// The event that a reference inside `container` means. A search for a like name is slow, so `suggests`
    /// says whether the problem may be shown.
    pub(super) fn resolve(
        &self,
        container: ContainerId,
        file: usize,
        element: Node<'a, 'a>,
        expected: Option<Kind>,
        suggests: bool,
    ) -> Result<EventId, Problem> {
        let name = name_of(file, element)?;
        if let Some(id) = self.names.lookup(&self.containers, container, name) {
            let found = self.events[id.0].written_kind();
            return match expected.filter(|&expected| expected != found) {
                None => Ok(id),
                Some(expected) => {
                    let message = format!("`{name}` is a {}, not a {}", found.noun(), expected.noun());
                    Err(Problem::invalid(file, element, message))
                }
            };
        }
        let message = format!("undefined {} `{name}`", expected.map_or("event", Kind::noun));
        let rivals = self.events.iter().filter(|event| expected.is_none_or(|kind| kind == event.written_kind()));
        let help = if self.names.is_private_somewhere(name) {
            "it is private to another container; write its path, as in `tree.component.name`".to_owned()
        } else if let Some(like) = suggests.then(|| suggest(name, rivals.map(|event| event.name))).flatten() {
            format!("did you mean `{like}`? If not, define it, or name the file that does in the same command")
        } else {
            "define it, or name the file that does in the same command".to_owned()
        };
        Err(Problem::new("undefined-event", Place::of(file, element), message).help(help))
    }
}

impl Copies {
    /// False if the container has these definitions already, as when two files include the same data.
    fn add(&mut self, inclusion: &Inclusion, document: &Document, site: Site, private: bool) -> Result<bool, Problem> {
        let is_whole = inclusion.children_of.is_none() && document.root_element().tag_name().name() != "opsa-mef";
        if !self.places.insert((inclusion.file, is_whole, site.container, private)) {
            return Ok(false);
        } else if !self.files.insert(inclusion.file) {
            self.bytes += document.input_text().len().max(LEAST_COPY_BYTES);
        }
        if self.bytes > MAX_COPIED_MIB << 20 {
            let message = format!("files that are included again and again add more than {MAX_COPIED_MIB} MiB");
            return Err(Problem::new("limit", Place::of(site.file, site.element), message));
        }
        Ok(true)
    }
}

/// The node whose children take the place of an `<xi:include>`.
fn included<'a>(inclusion: &Inclusion, document: &'a Document<'a>, site: Site) -> Result<Node<'a, 'a>, Problem> {
    let root = document.root_element();
    let tag = root.tag_name().name();
    let holds_definitions = matches!(tag, "opsa-mef" | "model-data" | "define-fault-tree" | "define-component");
    match inclusion.children_of.as_deref() {
        None => Ok(if tag == "opsa-mef" { root } else { document.root() }),
        Some(wanted) if holds_definitions && (wanted == tag || wanted == "*") => Ok(root),
        Some(_) => {
            let message = format!("the `xpointer` selects no definitions, since that file's root is `<{tag}>`");
            Err(Problem::invalid(site.file, site.element, message))
        }
    }
}

fn is_private(file: usize, element: Node, inherited: bool) -> Result<bool, Problem> {
    match element.attribute("role").map(str::trim) {
        None => Ok(inherited),
        Some("private") => Ok(true),
        Some("public") => Ok(false),
        Some(other) => Err(Problem::invalid(file, element, format!("a role is `public` or `private`, not `{other}`"))),
    }
}

fn unsupported(file: usize, element: Node) -> Problem {
    const EVENT_TREES: &str = "to import the fault trees alone, leave this definition out";
    let tag = element.tag_name().name();
    let help = match tag {
        "define-substitution" => "it rewrites the cut sets; write its effect into the gates",
        "define-alignment" => "its phases set house events; leave it out, and choose their values with `--set`",
        "include" => "use XInclude, or leave it out and name that file in the same command",
        "define-event-tree" | "define-initiating-event" | "define-initiating-event-group" => EVENT_TREES,
        "define-rule" | "define-consequence" | "define-consequence-group" => EVENT_TREES,
        _ => return Problem::invalid(file, element, format!("`<{tag}>` is not an Open-PSA definition")),
    };
    Problem::new("unsupported-open-psa", Place::of(file, element), format!("`<{tag}>` is not supported")).help(help)
}
