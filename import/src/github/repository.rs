//! All that a snapshot says about one branch and one path.

use authlens_grammar::Diagnostic;
use itertools::Itertools;

use super::Options;
use super::actors::Actors;
use super::codeowners::{Ownership, ownership};
use super::layers::{Branch, Classic, Reviews, Ruleset};
use super::lists::Directory;
use super::replies::{Fact, Replies};
use super::teams::Teams;
use crate::imported::Assumptions;

pub(super) struct Repository {
    pub(super) name: String,
    pub(super) branch: String,
    pub(super) path: Option<String>,
    pub(super) is_personal: bool,
    pub(super) is_private: bool,
    pub(super) is_archived: Fact<bool>,
    pub(super) allows_forks: Fact<bool>,
    pub(super) runs_workflows: Fact<bool>,
    pub(super) workflows_approve: Fact<bool>,
    pub(super) actors: Actors,
    pub(super) teams: Teams,
    pub(super) classic: Option<Classic>,
    pub(super) rulesets: Vec<Ruleset>,
    pub(super) ownership: Ownership,
}

impl Repository {
    pub(super) fn read(
        replies: &Replies,
        options: &Options,
        assumptions: &mut Assumptions,
    ) -> Result<Self, Diagnostic> {
        let path = options.path.as_deref().map(file_path).transpose()?;
        let repo = replies.object("repo.json")?.map_err(|gap| gap.refusal("the repository is not known"))?;
        let owner = repo.required("owner")?.object()?;
        let (login, is_personal) = (owner.required("login")?.string()?, owner.required("type")?.string()? == "User");
        let default_branch = repo.required("default_branch")?.string()?;
        let name = options.branch.clone().unwrap_or_else(|| default_branch.clone());
        let branch = Branch { is_default: name == default_branch, name };

        let mut switch = |file, field, so| match replies.object(file)? {
            Ok(object) => object.required(field).and_then(|_| Fact::flag(&object, field, true)),
            Err(gap) => {
                assumptions.add(gap.warning(so));
                Ok(Fact { value: true, span: None })
            }
        };
        let runs_workflows = switch("actions-permissions.json", "enabled", "Actions is taken to be enabled")?;
        let workflows_approve = switch(
            "actions-workflow-permissions.json",
            "can_approve_pull_request_reviews",
            "workflows are taken to be able to approve",
        )?;

        let (actors, teams) =
            (Actors::read(replies, is_personal, assumptions)?, Teams::read(replies, is_personal, assumptions)?);
        let mut directory = Directory { replies, actors, teams, assumptions };
        let (classic, rulesets) =
            (Classic::read(&branch, &mut directory)?, Ruleset::read_all(&branch, &mut directory)?);
        let needs_owner = reviews(classic.as_ref(), &rulesets).any(|it| it.needs_owner.value);
        let ownership = ownership(path.as_deref(), &login, needs_owner, &mut directory)?;
        Ok(Repository {
            name: repo.text("full_name")?.unwrap_or(login),
            branch: branch.name,
            path,
            is_personal,
            is_private: repo.flag("private")? == Some(true)
                && repo.text("visibility")?.is_none_or(|it| it == "private"),
            is_archived: Fact::flag(&repo, "archived", false)?,
            allows_forks: Fact::flag(&repo, "allow_forking", true)?,
            runs_workflows,
            workflows_approve,
            actors: directory.actors,
            teams: directory.teams,
            classic,
            rulesets,
            ownership,
        })
    }

    /// Of each layer.
    pub(super) fn reviews(&self) -> impl Iterator<Item = &Reviews> {
        reviews(self.classic.as_ref(), &self.rulesets)
    }
}

fn reviews<'r>(classic: Option<&'r Classic>, rulesets: &'r [Ruleset]) -> impl Iterator<Item = &'r Reviews> {
    classic.map(|it| &it.reviews).into_iter().chain(rulesets.iter().map(|it| &it.reviews))
}

/// As CODEOWNERS sees it.
fn file_path(given: &str) -> Result<String, Diagnostic> {
    let is_file = !matches!(given.rsplit('/').next(), Some("" | "."));
    if !is_file || given.contains('\\') || given.split('/').contains(&"..") {
        let refusal = Diagnostic::error("usage", format!("`{given}` is not the path of a file in a repository"));
        return Err(refusal.help("write it from the root, with `/` and without `..`, as in `src/main.rs`"));
    }
    Ok(given.split('/').filter(|name| !matches!(*name, "" | ".")).join("/"))
}
