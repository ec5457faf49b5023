//! A repository as a model: principals and groups, a setting for each switch, and who holds each role of `std/github`.

mod actors;
mod layers;

use authlens_grammar::source::{Sources, Span};
use authlens_grammar::write::{Code, Name, Notes, Part, Writer};
use hashbrown::HashMap;

use super::actors::{App, Rights};
use super::replies::Fact;
use super::repository::Repository;
use crate::imported::cite;
use crate::names::Names;

struct Author<'a> {
    sources: &'a Sources,
    repository: &'a Repository,
    writer: Writer,
    names: Names,
    people: Vec<Name<'static>>,
    apps: Vec<Name<'static>>,
    /// The model's own names, by what they would be called if no login were in the way.
    own: HashMap<String, Name<'static>>,
}

pub(super) fn model(sources: &Sources, repository: &Repository) -> Writer {
    let (writer, names, people, apps, own) = Default::default();
    let mut author = Author { sources, repository, writer, names, people, apps, own };
    let path = repository.path.as_ref().map_or("whichever file is easiest".to_owned(), |path| format!("`{path}`"));
    author
        .writer
        .comment(&format!("Who can change {path} on the branch `{}` of {}.", repository.branch, repository.name));
    author.writer.code("import \"std/github\" as github", &[], &Notes::default());
    let keys = author.principals();
    author.groups(keys);
    author.roles();
    author.code_owners();
    let mut layers: Vec<_> = repository.classic.iter().map(|classic| author.classic(classic)).collect();
    layers.extend(repository.rulesets.iter().map(|ruleset| author.ruleset(ruleset)));
    author.last_steps(&layers);
    author.writer
}

fn fixed(text: &'static str) -> Code {
    Code::new(text, &[])
}

impl Author<'_> {
    fn own(&mut self, wanted: &str) -> Code {
        if !self.own.contains_key(wanted) {
            let name = self.names.fresh(wanted);
            self.own.insert(wanted.to_owned(), name);
        }
        Code::new("$", &[&self.own[wanted]])
    }

    fn declare(&mut self, template: &'static str, parts: &[&dyn Part], span: Option<Span>) {
        self.documented(None, template, parts, span);
    }

    fn documented(&mut self, doc: Option<&str>, template: &'static str, parts: &[&dyn Part], span: Option<Span>) {
        let origin = span.and_then(|span| cite(self.sources, span).origin);
        self.writer.code(template, parts, &Notes { doc, origin });
    }

    fn group(&mut self, name: &str, members: impl IntoIterator<Item = Code>, span: Option<Span>) -> Code {
        let name = self.own(name);
        self.declare("group $ = $", &[&name, &Code::set(members)], span);
        name
    }

    fn setting(&mut self, name: &str, fact: Fact<bool>) -> Code {
        let name = self.own(name);
        self.declare("setting $: bool = $", &[&name, &fact.value], fact.span);
        name
    }

    fn people(&self, positions: impl IntoIterator<Item = usize>) -> Vec<Code> {
        positions.into_iter().map(|person| Code::new("$", &[&self.people[person]])).collect()
    }

    fn apps(&self, has: impl Fn(Rights) -> bool) -> Vec<Code> {
        let apps = self.repository.actors.apps.iter().zip(&self.apps);
        apps.filter(|(app, _): &(&App, _)| has(app.rights)).map(|(_, name)| Code::new("$", &[name])).collect()
    }
}
