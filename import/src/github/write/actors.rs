//! The principals and their groups, and which of them can open, push and approve.

use authlens_grammar::source::Span;
use authlens_grammar::write::{Code, Name};
use itertools::Itertools;

use super::{Author, fixed};
use crate::github::actors::Role;
use crate::github::lists::Entry;

impl Author<'_> {
    /// Gives the keys. Logins are named first, so that each keeps its name.
    pub(super) fn principals(&mut self) -> Vec<Code> {
        let actors = &self.repository.actors;
        self.writer.blank_line();
        let mut principal = |name: &str, matters: bool, span| {
            let name = self.names.fresh(name);
            if matters {
                self.declare("principal $", &[&name], span);
            }
            name
        };
        let people = actors.people.iter().map(|it| principal(&it.login, true, Some(it.span))).collect();
        let apps = actors.apps.iter().map(|it| principal(&format!("app:{}", it.slug), it.matters(), it.span)).collect();
        let keys = actors
            .keys
            .iter()
            .map(|it| Code::new("$", &[&principal(&format!("key:{}", it.title), true, it.span)]))
            .collect();
        (self.people, self.apps) = (people, apps);
        keys
    }

    pub(super) fn groups(&mut self, keys: Vec<Code>) {
        let people = &self.repository.actors.people;
        self.writer.blank_line();
        self.group("organisation_owners", self.people(people.iter().positions(|it| it.owns_organisation)), None);
        let mut higher = None;
        for (name, role) in
            [("admins", Role::Admin), ("maintainers", Role::Maintain), ("writers", Role::Write), ("people", Role::Read)]
        {
            let holders = || people.iter().positions(|person| person.role == role);
            let members = higher.into_iter().chain(self.people(holders()));
            higher = Some(self.group(name, members, holders().next().map(|first| people[first].span)));
        }
        let (writers, keys) = (self.own("writers"), self.group("keys", keys, None));
        let bots =
            self.apps(|it| it.contents && it.pull_requests).into_iter().chain([fixed("github.approving_workflow")]);
        let bots = self.group("approving_bots", bots, None);
        self.group("approvers", [writers.clone(), bots], None);
        let others = [fixed("github.any_workflow"), fixed("github.added_account")];
        let mergers =
            self.group("mergers", [writers].into_iter().chain(self.apps(|it| it.contents)).chain(others), None);
        self.group("pushers", [mergers, keys, fixed("github.added_key")], None);
    }

    pub(super) fn roles(&mut self) {
        let repository = self.repository;
        self.writer.blank_line();
        let forks = self.setting("allow_forking", repository.allows_forks);
        let enabled = self.setting("actions_enabled", repository.runs_workflows);
        let approve = self.setting("can_approve_pull_request_reviews", repository.workflows_approve);
        self.declare(
            "control github.any_workflow by github.runs_workflow($)",
            &[&enabled],
            repository.runs_workflows.span,
        );
        self.declare(
            "control github.approving_workflow by $ and github.any_workflow",
            &[&approve],
            repository.workflows_approve.span,
        );
        let [owners, admins, writers, people, approvers, keys] =
            ["organisation_owners", "admins", "writers", "people", "approvers", "keys"].map(|it| self.own(it));
        let readers = Code::new("$ except $", &[&people, &writers]);
        self.declare("control github.fork_pusher by $ and any $", &[&forks, &readers], repository.allows_forks.span);
        self.declare("control github.any_colleague by $ != {}", &[&writers], None);
        for (role, group, apps) in [
            ("any_admin", admins, self.apps(|it| it.administration)),
            ("organisation_owner", owners, self.apps(|it| it.organisation)),
            ("approving_author", approvers, Vec::new()),
            ("other_author", readers, self.apps(|it| it.pull_requests && !it.contents)),
            ("approving_pusher", writers, self.apps(|it| it.contents && it.pull_requests)),
            ("other_pusher", keys, self.apps(|it| it.contents && !it.pull_requests)),
        ] {
            let holders = union([group].into_iter().chain(apps).collect());
            self.declare("control github.$ by any $", &[&Name::new(role), &holders], None);
        }
    }

    /// The set that a list names. It first declares the groups that no list has named yet.
    pub(super) fn list(&mut self, entries: &[Entry]) -> Code {
        let mut parts = Vec::new();
        for entry in entries {
            match entry {
                Entry::Anyone => parts.push(self.own("pushers")),
                Entry::Role(role) => {
                    parts.push(self.admin_rights());
                    let lower = [(Role::Maintain, "maintainers"), (Role::Write, "writers")];
                    parts.extend(lower.into_iter().find(|it| it.0 == *role).map(|it| self.own(it.1)));
                }
                Entry::Writers => parts.push(self.own("writers")),
                Entry::Owners => parts.push(self.own("organisation_owners")),
                Entry::Keys => parts.extend([self.own("keys"), fixed("github.added_key")]),
                Entry::Workflows => parts.push(fixed("github.any_workflow")),
                Entry::Team(slug) => {
                    let team = &self.repository.teams.named[slug];
                    parts.push(self.once(&format!("team:{slug}"), Some(team.span), |this| {
                        this.people(team.writers.iter().copied())
                    }));
                }
                Entry::Person(person) => parts.extend(self.people([*person])),
                Entry::App(app) => parts.push(Code::new("$", &[&self.apps[*app]])),
            }
        }
        union(parts.into_iter().unique().collect())
    }

    fn once(&mut self, name: &str, span: Option<Span>, members: impl FnOnce(&mut Self) -> Vec<Code>) -> Code {
        if self.own.contains_key(name) {
            return self.own(name);
        }
        let members = members(self);
        self.group(name, members, span)
    }

    /// All that a rule treats as an admin.
    pub(super) fn admin_rights(&mut self) -> Code {
        self.once("treated_as_admins", None, |this| {
            let added = [fixed("github.added_account"), fixed("github.added_key")];
            [this.own("admins"), this.own("keys")]
                .into_iter()
                .chain(this.apps(|it| it.administration))
                .chain(added)
                .collect()
        })
    }
}

fn union(parts: Vec<Code>) -> Code {
    <[Code; 1]>::try_from(parts).map_or_else(Code::set, |[only]| only)
}
