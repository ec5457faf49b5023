//! The code owners and the layers of protection, who gets past them all, and the claim.

use authlens_grammar::source::Span;
use authlens_grammar::write::{Code, Name};
use itertools::Itertools;

use super::{Author, fixed};
use crate::github::actors::Role;
use crate::github::codeowners::{Owners, Ownership};
use crate::github::layers::{
    CLASSIC_FIELDS, COUNT_FIELD, Classic, Level, MOST_APPROVALS, RULESET_FIELDS, Reviews, Ruleset,
};
use crate::github::lists::Entry;
use crate::github::replies::Fact;

/// The role that stands for a layer, and what the layer asks of `who`.
pub(super) struct Layer {
    name: Name<'static>,
    allows: Code,
    /// The sets whose members it treats apart.
    lists: Vec<Code>,
}

impl Author<'_> {
    /// Shutting the branch is no fix, so such a switch is a setting only where it is on.
    fn barrier(&mut self, name: &str, fact: Fact<bool>) -> Code {
        if fact.value { self.setting(name, fact) } else { fixed("false") }
    }

    fn owner_approves(&mut self, name: &str, owners: &Owners) -> Code {
        let members = self.list(&owners.entries);
        let (name, sole) = (self.own(name), Code::set(self.people(owners.sole.iter().copied())));
        self.declare("group $ = $", &[&name, &members], Some(owners.span));
        Code::new("github.owner_approves($, $, $)", &[&name, &sole, &self.own("approvers")])
    }

    pub(super) fn code_owners(&mut self) {
        self.writer.blank_line();
        let (doc, approves, span) = match &self.repository.ownership {
            Ownership::Unowned(span) => (Some("No code owner guards the file."), fixed("true"), *span),
            Ownership::EveryPath(owners) => (None, self.owner_approves("code_owners", owners), Some(owners.span)),
            Ownership::Path { owners, of_file } => {
                let of_path = self.owner_approves("code_owners", owners);
                let of_file =
                    of_file.as_ref().map_or(fixed("true"), |it| self.owner_approves("owners_of_codeowners", it));
                let arms = "match {\ngithub.pull_request == codeowners_rewrite => $,\nelse => github.codeowners_rewritten or $,\n}";
                (None, Code::new(arms, &[&of_file, &of_path]), Some(owners.span))
            }
        };
        self.documented(doc, "control github.code_owner by $", &[&approves], span);
    }

    /// Declares a layer's role, which acts once a pull request has its reviews. Gives whether it needs one.
    fn reviews(&mut self, layer: &Name, prefix: &str, reviews: &Reviews, fields: [&str; 3]) -> Code {
        let needs_pull_request = self.setting(&format!("{prefix}require_pull_request"), reviews.needs_pull_request);
        let count = self.own(&format!("{prefix}{COUNT_FIELD}"));
        self.declare("setting $: 0..$ = $", &[&count, &MOST_APPROVALS, &reviews.count.value], reviews.count.span);
        let facts = [reviews.dismisses_stale, reviews.guards_last_push, reviews.needs_owner];
        let switches = fields
            .into_iter()
            .zip(facts)
            .map(|(field, fact)| self.setting(&format!("{prefix}{field}"), fact))
            .collect_vec();
        let headcount = self.repository.actors.people.iter().filter(|person| person.role >= Role::Write).count() as u64;
        let (approvers, bots) = (self.own("approvers"), self.own("approving_bots"));
        let arguments = [count].into_iter().chain(switches).chain([approvers, bots, Code::new("$", &[&headcount])]);
        self.declare("control $ by $", &[layer, &call("has_reviews", arguments)], reviews.needs_pull_request.span);
        needs_pull_request
    }

    fn layer(&mut self, name: &str, doc: &str, span: Span) -> Name<'static> {
        self.writer.blank_line();
        let name = self.names.fresh(name);
        self.documented(Some(doc), "role $", &[&name], Some(span));
        name
    }

    /// Declares the stage that says whether a layer lets `who` through, and gives a call of it.
    fn allows(
        &mut self,
        layer: &Name,
        rule: &'static str,
        arguments: impl IntoIterator<Item = Code>,
        span: Span,
    ) -> Code {
        let (stage, who) = (self.names.fresh(&format!("{}_allows", layer.text())), self.own("who"));
        let arguments = [who.clone(), Code::new("$", &[layer])].into_iter().chain(arguments);
        self.declare("stage $($) = $", &[&stage, &who, &call(rule, arguments)], Some(span));
        Code::new("$($)", &[&stage, &who])
    }

    pub(super) fn classic(&mut self, classic: &Classic) -> Layer {
        let name = self.layer("protection", "Classic branch protection.", classic.span);
        let needs_pull_request = self.reviews(&name, "", &classic.reviews, CLASSIC_FIELDS);
        let allowed = [Entry::Role(Role::Maintain)].into_iter().chain(classic.allowed.iter().cloned()).collect_vec();
        let allowed = if classic.is_restricted.value { &allowed[..] } else { &[] };
        let (admins, allowed, excused) = (self.admin_rights(), self.list(allowed), self.list(&classic.excused));
        let arguments = [
            self.setting("enforce_admins", classic.binds_admins),
            admins.clone(),
            self.barrier("lock_branch", classic.is_locked),
            self.barrier("restrict_pushes", classic.is_restricted),
            allowed.clone(),
            needs_pull_request,
            excused.clone(),
        ];
        let allows = self.allows(&name, "classic_lets_through", arguments, classic.span);
        Layer { name, allows, lists: vec![admins, allowed, excused] }
    }

    pub(super) fn ruleset(&mut self, ruleset: &Ruleset) -> Layer {
        let prefix = format!("ruleset_{}", ruleset.id);
        let name = self.layer(&prefix, &format!("The ruleset \"{}\".", ruleset.name), ruleset.span);
        let needs_pull_request = self.reviews(&name, &format!("{prefix}_"), &ruleset.reviews, RULESET_FIELDS);
        let lists = vec![self.list(&ruleset.always), self.list(&ruleset.on_merge)];
        let arguments = [
            fixed(match ruleset.level {
                Level::Repository => "Repository",
                Level::Organisation => "Organization",
                Level::Enterprise => "Enterprise",
            }),
            self.barrier(&format!("{prefix}_restrict_updates"), ruleset.restricts_updates),
            needs_pull_request,
        ];
        let allows =
            self.allows(&name, "ruleset_lets_through", arguments.into_iter().chain(lists.clone()), ruleset.span);
        Layer { name, allows, lists }
    }

    pub(super) fn last_steps(&mut self, layers: &[Layer]) {
        self.writer.blank_line();
        let (who, roles) = (self.own("who"), layers.iter().map(|it| Code::new("$", &[&it.name])));
        self.declare("control github.every_review by $", &[&conjunction(roles.collect())], None);
        let archived = self.repository.is_archived;
        let is_open = archived.value.then(|| fixed("github.is_unarchived"));
        let asked = conjunction(is_open.into_iter().chain(layers.iter().map(|it| it.allows.clone())).collect());
        let allows = self.own("every_layer_allows");
        self.declare("stage $($) = $", &[&allows, &who, &asked], archived.span.filter(|_| archived.value));
        let lists = layers.iter().flat_map(|it| &it.lists).filter(|list| **list != fixed("{}"));
        let (listed, pushers) = (self.group("listed", lists.unique().cloned(), None), self.own("pushers"));
        let (gets_through, actors) = (self.own("gets_through"), self.own("actors"));
        self.documented(
            Some("Only those on some list can do more than all can, so only they are tried one by one."),
            "stage $($) = any $ and $($) or some $ in $ within $ { $($) }",
            &[&gets_through, &actors, &actors, &allows, &pushers, &who, &actors, &listed, &allows, &who],
            None,
        );
        for (role, group) in [("branch_pusher", pushers), ("branch_merger", self.own("mergers"))] {
            self.declare("control github.$ by $($)", &[&Name::new(role), &gets_through, &group], None);
        }
        self.writer.blank_line();
        let (doc, people) =
            ("No change lands with fewer than two people. A key or an app is nobody.", self.own("people"));
        self.documented(Some(doc), "assert two_people: github.land_by_trick needs 2 of $", &[&people], None);
    }
}

fn conjunction(parts: Vec<Code>) -> Code {
    if parts.is_empty() { fixed("true") } else { Code::join(parts, " and ") }
}

/// A call of a stage of `std/github`, with a line for each argument.
fn call(stage: &'static str, arguments: impl IntoIterator<Item = Code>) -> Code {
    Code::new("github.$(\n$,\n)", &[&Name::new(stage), &Code::join(arguments, ",\n")])
}
