//! Whom a bypass list, an allowance or a restriction names.

use authlens_grammar::Diagnostic;
use authlens_grammar::source::Span;

use super::actors::{Actors, App, Rights, Role};
use super::replies::Replies;
use super::teams::Teams;
use crate::imported::Assumptions;
use crate::json::Object;

/// The id of the app behind a workflow's token.
const ACTIONS: u64 = 15368;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Entry {
    Anyone,
    /// Those who have this role or a higher one, with all that counts as an admin.
    Role(Role),
    /// The people who can write.
    Writers,
    Owners,
    Keys,
    Workflows,
    Team(String),
    Person(usize),
    App(usize),
}

/// Reads names, and takes one that the snapshot does not explain for all that it may be.
pub(super) struct Directory<'a> {
    pub(super) replies: &'a Replies<'a>,
    pub(super) actors: Actors,
    pub(super) teams: Teams,
    pub(super) assumptions: &'a mut Assumptions,
}

impl Directory<'_> {
    pub(super) fn members(&mut self, slug: &str, span: Span) -> Result<&[usize], Diagnostic> {
        self.teams.members(slug, span, self.replies, &mut self.actors, self.assumptions)
    }

    fn team(&mut self, slug: String, span: Span) -> Result<Entry, Diagnostic> {
        self.members(&slug, span)?;
        Ok(Entry::Team(slug))
    }

    /// A list of classic protection.
    pub(super) fn users_teams_and_apps(&mut self, list: &Object) -> Result<Vec<Entry>, Diagnostic> {
        let mut entries = Vec::new();
        for user in list.items("users")? {
            entries.extend(self.actors.writer(&user.object()?.required("login")?.string()?).map(Entry::Person));
        }
        for team in list.items("teams")? {
            entries.push(self.team(team.object()?.required("slug")?.string()?, team.start())?);
        }
        for app in list.items("apps")? {
            let app = app.object()?;
            let id = app.optional("id").map(|id| id.integer()).transpose()?;
            entries.extend(self.app(id, app.text("slug")?, app.span));
        }
        Ok(entries)
    }

    fn app(&mut self, id: Option<u64>, slug: Option<String>, span: Span) -> Vec<Entry> {
        if id == Some(ACTIONS) || slug.as_deref() == Some("github-actions") {
            return vec![Entry::Workflows];
        }
        let apps = &mut self.actors.apps;
        if let Some(known) =
            apps.iter().position(|app| id.is_some() && app.id == id || slug.as_ref() == Some(&app.slug))
        {
            return apps[known].rights.contents.then_some(Entry::App(known)).into_iter().collect();
        }
        let slug = slug.unwrap_or_else(|| format!("#{}", id.unwrap_or_default()));
        let message = format!(
            "a rule names `app:{slug}`, but the list of apps is incomplete or lacks it, so it is taken to push, approve and merge"
        );
        self.assumptions.add(Diagnostic::warning("not-seen", message).at(span, "this app"));
        let unseen = apps.iter().find(|app| app.span.is_none()).map(|app| app.rights);
        let rights = unseen.unwrap_or(Rights { contents: true, pull_requests: true, ..Rights::default() });
        apps.push(App { slug, id, rights, is_selective: false, span: Some(span) });
        vec![Entry::App(apps.len() - 1)]
    }

    /// One of a ruleset's `bypass_actors`.
    pub(super) fn bypass_actor(&mut self, actor: &Object) -> Result<Vec<Entry>, Diagnostic> {
        let (kind, id) = (actor.required("actor_type")?.string()?, || actor.required("actor_id")?.integer());
        let people = &self.actors.people;
        let (entries, unknown) = match kind.as_str() {
            "OrganizationAdmin" => return Ok(vec![Entry::Owners]),
            "DeployKey" => return Ok(vec![Entry::Keys]),
            "Integration" => return Ok(self.app(Some(id()?), None, actor.span)),
            "RepositoryRole" => match id()? {
                5 => return Ok(vec![Entry::Role(Role::Admin)]),
                2 => return Ok(vec![Entry::Role(Role::Maintain)]),
                4 => return Ok(vec![Entry::Role(Role::Write)]),
                id => (
                    vec![Entry::Role(Role::Write)],
                    format!("the custom role {id}, so every writer is taken to have it"),
                ),
            },
            "Team" => match self.teams.by_id(id()?, self.replies)? {
                Ok(team) => return Ok(vec![self.team(team.slug, team.span)?]),
                Err(cause) => (
                    vec![Entry::Writers],
                    format!("the team {}, but {cause}, so every writer is taken to be in it", id()?),
                ),
            },
            "User" => {
                let id = id()?;
                if let Some(person) = people.iter().position(|person| person.id == Some(id)) {
                    return Ok(vec![Entry::Person(person)]);
                }
                let may_be = (0..people.len()).filter(|&person| people[person].id.is_none());
                (may_be.map(Entry::Person).collect(), format!("the user {id}, whom `collaborators.json` does not list"))
            }
            _ => (vec![Entry::Anyone], format!("an actor of the unknown type `{kind}`, which is taken to be anyone")),
        };
        let message = format!("the snapshot is incomplete: a bypass list names {unknown}");
        self.assumptions.add(Diagnostic::warning("not-seen", message).at(actor.span, "this actor"));
        Ok(entries)
    }
}
