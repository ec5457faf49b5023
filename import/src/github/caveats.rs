//! What the answers for a repository rest on, beyond GitHub's documentation and the snapshot.

use authlens_grammar::Diagnostic;
use itertools::Itertools;

use super::codeowners::Ownership;
use super::layers::Level;
use super::lists::Entry;
use super::repository::Repository;
use crate::imported::Assumptions;

pub(super) fn add(repository: &Repository, assumptions: &mut Assumptions) {
    let Repository { actors, rulesets, .. } = repository;
    let mut add = |message: String| assumptions.add(Diagnostic::warning("not-modelled", message));
    let has_bots = !actors.keys.is_empty() || actors.apps.iter().any(|app| app.matters());
    let has_upper_rules = rulesets.iter().any(|it| it.level != Level::Repository);
    let needs_owner = repository.reviews().any(|it| it.needs_owner.value);
    let left_out = [
        (true, "stolen tokens, existing workflows and bots, auto-merge"),
        (has_bots, "who holds a key or an app"),
        (repository.is_personal, "the apps of a personal repository"),
        (!repository.teams.named.is_empty(), "changes to teams"),
        (has_upper_rules, "enterprise owners"),
        (has_upper_rules && needs_owner, "an admin who takes away a code owner's access"),
        (true, "force pushes, and renaming or recreating the branch"),
    ];
    add(format!("the rules come from GitHub's documentation, and leave out {}", those_that_bear(&left_out, ", ")));
    if !repository.is_private {
        add("nobody opens a pull request from an account outside the snapshot, though the repository is not private: \
             with a second account, one required approval may mean one person"
            .to_owned());
    }
    if let Some(person) = actors.people.iter().find(|person| person.has_custom_role) {
        add(format!(
            "a custom role, such as that of `{}`, cannot bypass or edit rules beyond its base role",
            person.login
        ));
    }

    let guards_last_push = repository.reviews().any(|it| it.guards_last_push.value);
    let has_sole_owner = match &repository.ownership {
        Ownership::Unowned(_) => false,
        Ownership::EveryPath(owners) => !owners.sole.is_empty(),
        Ownership::Path { owners, of_file } => of_file.iter().chain([owners]).any(|it| !it.sole.is_empty()),
    };
    let lists = || {
        rulesets
            .iter()
            .flat_map(|it| [&it.always, &it.on_merge])
            .chain(repository.classic.iter().flat_map(|it| [&it.allowed, &it.excused]))
    };
    let stale = || repository.reviews().filter(|it| it.needs_pull_request.value).map(|it| it.dismisses_stale.value);
    let inferred = [
        (guards_last_push, "the last pusher's approval counts towards the number"),
        (guards_last_push && repository.runs_workflows.value, "a workflow's push counts as someone else's"),
        (has_bots && repository.runs_workflows.value, "keys and apps can run workflows"),
        (lists().flatten().contains(&Entry::Workflows), "a list that names Actions admits whoever runs a workflow"),
        (needs_owner && has_sole_owner, "an author who is a path's only owner needs no owner's approval"),
        (!stale().all_equal(), "an approval that one layer dismisses stands in the others"),
        (
            repository.classic.as_ref().is_some_and(|it| it.binds_admins.value && !it.excused.is_empty()),
            "an allowance to bypass pull requests holds under `enforce_admins`",
        ),
        (lists().flatten().any(|it| matches!(it, Entry::Role(_))), "higher roles and deploy keys match a listed role"),
        (repository.is_personal && !actors.keys.is_empty(), "a deploy key counts as an admin"),
        (actors.apps.iter().any(|app| app.matters()), "an app can do all that its permissions name"),
        (
            actors.apps.iter().any(|app| app.matters() && app.is_selective),
            "an app on selected repositories is on this one",
        ),
        (has_upper_rules, "an admin can add accounts and keys of its own"),
    ];
    if inferred.iter().any(|it| it.0) {
        add(format!("where the documentation is silent, more is allowed: {}", those_that_bear(&inferred, "; ")));
    }
}

fn those_that_bear(clauses: &[(bool, &str)], separator: &str) -> String {
    clauses.iter().filter(|clause| clause.0).map(|clause| clause.1).join(separator)
}
