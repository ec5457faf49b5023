//! The teams of an organisation. Members are read only for those that something names.

use std::collections::BTreeMap;

use authlens_grammar::Diagnostic;
use authlens_grammar::source::Span;
use hashbrown::HashMap;
use itertools::Itertools;

use super::actors::{Actors, Role};
use super::replies::{Replies, Reply};
use crate::imported::Assumptions;
use crate::json::Object;

#[derive(Clone)]
pub(super) struct Team {
    pub(super) slug: String,
    id: u64,
    writes: bool,
    /// Whether it is visible and can itself write, if the snapshot says.
    pub(super) can_own: Option<bool>,
    pub(super) span: Span,
}

pub(super) struct Members {
    /// Those who can write.
    pub(super) writers: Vec<usize>,
    pub(super) span: Span,
}

pub(super) struct Teams {
    /// Those with access to the repository, by their slugs in lower case.
    with_access: Reply<HashMap<String, Team>>,
    pub(super) named: BTreeMap<String, Members>,
}

impl Team {
    fn read(team: &Object) -> Result<Self, Diagnostic> {
        let writes = match team.optional("permissions") {
            Some(permissions) => Some(Role::of(&permissions.object()?)? >= Role::Write),
            None => match team.text("permission")?.as_deref() {
                Some("push" | "write" | "maintain" | "admin") => Some(true),
                Some("pull" | "read" | "triage") => Some(false),
                _ => None,
            },
        };
        let can_own = match [writes, team.text("privacy")?.map(|it| it == "closed")] {
            [Some(false), _] | [_, Some(false)] => Some(false),
            [writes, is_visible] => writes.and(is_visible),
        };
        let (slug, id) = (team.required("slug")?, team.required("id")?.integer()?);
        Ok(Team { slug: slug.string()?, id, writes: writes == Some(true), can_own, span: slug.span })
    }

    fn all(replies: &Replies, name: &str) -> Result<Reply<Vec<Self>>, Diagnostic> {
        match replies.list(name)? {
            Ok(teams) => teams.iter().map(Team::read).try_collect().map(Ok),
            Err(gap) => Ok(Err(gap)),
        }
    }
}

impl Teams {
    pub(super) fn read(
        replies: &Replies,
        is_personal: bool,
        assumptions: &mut Assumptions,
    ) -> Result<Self, Diagnostic> {
        let teams = if is_personal { Ok(Vec::new()) } else { Team::all(replies, "teams.json")? };
        if let Err(gap) = &teams {
            assumptions.add(gap.warning("no team is known, though no rule names one"));
        }
        let with_access = teams.map(|teams| teams.into_iter().map(|it| (it.slug.to_lowercase(), it)).collect());
        Ok(Teams { with_access, named: BTreeMap::new() })
    }

    fn with_access(&self) -> Result<&HashMap<String, Team>, Diagnostic> {
        self.with_access.as_ref().map_err(|gap| gap.refusal("a team that a rule names is not known"))
    }

    pub(super) fn by_slug(&self, slug: &str) -> Result<Option<Team>, Diagnostic> {
        Ok(self.with_access()?.get(&slug.to_lowercase()).cloned())
    }

    /// The team, or why the snapshot does not explain it.
    pub(super) fn by_id(&self, id: u64, replies: &Replies) -> Result<Result<Team, String>, Diagnostic> {
        if let Some(team) = self.with_access()?.values().filter(|team| team.id == id).min_by_key(|team| &team.slug) {
            return Ok(Ok(team.clone()));
        }
        Ok(match Team::all(replies, "org-teams.json")? {
            Ok(teams) => teams.into_iter().find(|team| team.id == id).ok_or("`org-teams.json` lacks it".to_owned()),
            Err(gap) => Err(gap.cause()),
        })
    }

    /// Notes that a rule names the team.
    pub(super) fn members(
        &mut self,
        slug: &str,
        span: Span,
        replies: &Replies,
        actors: &mut Actors,
        assumptions: &mut Assumptions,
    ) -> Result<&[usize], Diagnostic> {
        let writes = self.by_slug(slug)?.is_some_and(|team| team.writes);
        if !self.named.contains_key(slug) {
            let so = format!("the members of the team `{slug}` are not known");
            let file = format!("teams/{slug}.json");
            let listed = replies.list(&file)?.map_err(|gap| gap.refusal(&so))?;
            if writes {
                actors.complete(&listed, Role::Write, &file, assumptions)?;
            }
            let logins: Vec<String> = listed.iter().map(|user| user.required("login")?.string()).try_collect()?;
            let writers = logins.iter().filter_map(|login| actors.writer(login)).sorted_unstable().dedup().collect();
            self.named.insert(slug.to_owned(), Members { writers, span: listed.first().map_or(span, |it| it.span) });
        }
        Ok(&self.named[slug].writers)
    }
}
