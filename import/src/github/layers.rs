//! What protects a branch: its classic rule, and each ruleset that applies to it.

use authlens_grammar::Diagnostic;
use authlens_grammar::source::Span;
use itertools::Itertools;

use super::lists::{Directory, Entry};
use super::patterns::{Reading, ref_matches};
use super::replies::Fact;
use crate::json::{Json, Object};

/// GitHub lets no rule ask for more.
pub(super) const MOST_APPROVALS: u64 = 10;

/// A writer can meet each of these alone, or it does not bear on changing a branch that exists.
const HARMLESS_RULES: [&str; 9] = [
    "creation",
    "deletion",
    "non_fast_forward",
    "required_linear_history",
    "required_signatures",
    "required_status_checks",
    "required_deployments",
    "merge_queue",
    "branch_name_pattern",
];

/// The names of the fields of [`Reviews`] in classic protection, and in a ruleset.
pub(super) const CLASSIC_FIELDS: [&str; 3] =
    ["dismiss_stale_reviews", "require_last_push_approval", "require_code_owner_reviews"];
pub(super) const RULESET_FIELDS: [&str; 3] =
    ["dismiss_stale_reviews_on_push", "require_last_push_approval", "require_code_owner_review"];
pub(super) const COUNT_FIELD: &str = "required_approving_review_count";

#[derive(Default)]
pub(super) struct Reviews {
    pub(super) needs_pull_request: Fact<bool>,
    pub(super) count: Fact<u64>,
    pub(super) dismisses_stale: Fact<bool>,
    pub(super) guards_last_push: Fact<bool>,
    pub(super) needs_owner: Fact<bool>,
}

pub(super) struct Classic {
    pub(super) span: Span,
    pub(super) reviews: Reviews,
    pub(super) binds_admins: Fact<bool>,
    pub(super) is_locked: Fact<bool>,
    pub(super) is_restricted: Fact<bool>,
    pub(super) allowed: Vec<Entry>,
    pub(super) excused: Vec<Entry>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Repository,
    Organisation,
    Enterprise,
}

pub(super) struct Ruleset {
    pub(super) id: u64,
    pub(super) name: String,
    pub(super) span: Span,
    pub(super) level: Level,
    pub(super) reviews: Reviews,
    pub(super) restricts_updates: Fact<bool>,
    pub(super) always: Vec<Entry>,
    pub(super) on_merge: Vec<Entry>,
}

pub(super) struct Branch {
    pub(super) name: String,
    pub(super) is_default: bool,
}

impl Reviews {
    fn read(needs_pull_request: Fact<bool>, rule: &Object, fields: [&str; 3]) -> Result<Self, Diagnostic> {
        let field = rule.optional(COUNT_FIELD);
        let count =
            Fact { value: field.map_or(Ok(0), Json::integer)?, span: Some(field.map_or(rule.span, |it| it.span)) };
        if let Some(field) = field.filter(|_| count.value > MOST_APPROVALS) {
            return Err(field.refusal(&format!("at most {MOST_APPROVALS} approvals")));
        }
        let [stale, last_push, owner] = fields.map(|name| Fact::flag(rule, name, false));
        Ok(Reviews {
            needs_pull_request,
            count,
            dismisses_stale: stale?,
            guards_last_push: last_push?,
            needs_owner: owner?,
        })
    }
}

impl Classic {
    /// `None` if the plan has no such protection. An unprotected branch has every switch off.
    pub(super) fn read(branch: &Branch, directory: &mut Directory) -> Result<Option<Self>, Diagnostic> {
        let rule = match directory.replies.object(&format!("protection/{}.json", branch.name))? {
            Ok(rule) => rule,
            Err(gap) if gap.asks_to_upgrade() => return Ok(None),
            Err(gap) => {
                let refusal = || gap.refusal(&format!("what protects `{}` is not known", branch.name));
                Object::empty(gap.saying("404", "Branch not protected").ok_or_else(refusal)?)
            }
        };
        const REVIEWS: &str = "required_pull_request_reviews";
        let reviews = rule.inner(REVIEWS)?;
        Ok(Some(Classic {
            span: rule.span,
            reviews: Reviews::read(Fact::presence(&rule, REVIEWS), &reviews, CLASSIC_FIELDS)?,
            binds_admins: Fact::flag(&rule.inner("enforce_admins")?, "enabled", false)?,
            is_locked: Fact::flag(&rule.inner("lock_branch")?, "enabled", false)?,
            is_restricted: Fact::presence(&rule, "restrictions"),
            allowed: directory.users_teams_and_apps(&rule.inner("restrictions")?)?,
            excused: directory.users_teams_and_apps(&reviews.inner("bypass_pull_request_allowances")?)?,
        }))
    }
}

impl Ruleset {
    /// Those that ask something of a change to the branch.
    pub(super) fn read_all(branch: &Branch, directory: &mut Directory) -> Result<Vec<Self>, Diagnostic> {
        let listed = match directory.replies.list("rulesets.json")? {
            Err(gap) if gap.asks_to_upgrade() => Vec::new(),
            reply => reply.map_err(|gap| gap.refusal("the rulesets are not known"))?,
        };
        let ids: Vec<u64> = listed.iter().map(|it| it.required("id")?.integer()).try_collect()?;
        let mut rulesets = Vec::new();
        for id in ids.into_iter().unique() {
            let ruleset = directory.replies.object(&format!("rulesets/{id}.json"))?;
            let ruleset = ruleset.map_err(|gap| gap.refusal(&format!("the rules of ruleset {id} are not known")))?;
            let own_id = ruleset.required("id")?;
            if own_id.integer()? != id {
                return Err(own_id.refusal(&format!("ruleset {id}")));
            }
            if applies(id, &ruleset, branch, directory)? {
                rulesets.extend(Ruleset::read(id, &ruleset, directory)?);
            }
        }
        Ok(rulesets)
    }

    fn read(id: u64, ruleset: &Object, directory: &mut Directory) -> Result<Option<Self>, Diagnostic> {
        let (mut reviews, mut restricts_updates) = (None, Fact::default());
        for rule in ruleset.required("rules")?.list()? {
            let rule = rule.object()?;
            let (kind, parameters) = (rule.required("type")?, rule.inner("parameters")?);
            let is_on = Fact { value: true, span: Some(kind.span) };
            match kind.string()?.as_str() {
                "pull_request" if reviews.is_some() => return Err(kind.refusal("one `pull_request` rule at most")),
                "pull_request" => {
                    reviews = Some(Reviews::read(is_on, &parameters, RULESET_FIELDS)?);
                    if !parameters.items("required_reviewers")?.is_empty() {
                        not_counted(id, "has `required_reviewers`", parameters.span, directory);
                    }
                }
                "update" => restricts_updates = is_on,
                name if HARMLESS_RULES.contains(&name) => {}
                name => not_counted(id, &format!("has a rule of the type `{name}`"), kind.span, directory),
            }
        }
        if reviews.is_none() && !restricts_updates.value {
            return Ok(None);
        }
        let (mut always, mut on_merge) = (Vec::new(), Vec::new());
        if ruleset.optional("bypass_actors").is_none() {
            let message = format!(
                "`rulesets/{id}.json` is incomplete: it hides its `bypass_actors`, so anyone is taken to bypass it"
            );
            let warning = Diagnostic::warning("not-seen", message).at(ruleset.span, "this ruleset");
            directory.assumptions.add(warning.help("save it as someone who can edit it"));
            always.push(Entry::Anyone);
        }
        for actor in ruleset.items("bypass_actors")? {
            let actor = actor.object()?;
            let list =
                if actor.text("bypass_mode")?.as_deref() == Some("pull_request") { &mut on_merge } else { &mut always };
            list.extend(directory.bypass_actor(&actor)?);
        }
        let level = match ruleset.text("source_type")?.as_deref() {
            Some("Repository") => Level::Repository,
            Some("Organization") => Level::Organisation,
            Some("Enterprise") => Level::Enterprise,
            _ => {
                let message =
                    format!("ruleset {id} has no known `source_type`, so any admin is taken to be able to remove it");
                directory.assumptions.add(Diagnostic::warning("not-seen", message).at(ruleset.span, "this ruleset"));
                Level::Repository
            }
        };
        let (name, span, reviews) =
            (ruleset.text("name")?.unwrap_or_default(), ruleset.span, reviews.unwrap_or_default());
        Ok(Some(Ruleset { id, name, span, level, reviews, restricts_updates, always, on_merge }))
    }
}

fn not_counted(id: u64, what: &str, span: Span, directory: &mut Directory) {
    let message = format!("ruleset {id} {what}, which is not modelled, and is taken to stop nobody");
    directory.assumptions.add(Diagnostic::warning("not-modelled", message).at(span, "here"));
}

fn applies(id: u64, ruleset: &Object, branch: &Branch, directory: &mut Directory) -> Result<bool, Diagnostic> {
    for (field, wanted, others) in
        [("enforcement", "active", ["disabled", "evaluate"]), ("target", "branch", ["tag", "repository"])]
    {
        match ruleset.text(field)? {
            Some(value) if value == wanted => continue,
            Some(value) if others.contains(&value.as_str()) => {}
            Some(value) => not_counted(id, &format!("has the `{field}` `{value}`"), ruleset.span, directory),
            None => not_counted(id, &format!("has no `{field}`"), ruleset.span, directory),
        }
        return Ok(false);
    }
    let names = ruleset.inner("conditions")?.inner("ref_name")?;
    let [include, exclude] =
        ["include", "exclude"].map(|list| names.optional(list).map_or(Ok(Vec::new()), Json::strings));
    let (include, exclude, full_name) = (include?, exclude?, format!("refs/heads/{}", branch.name));
    let [in_ruby, if_plain] = [Reading::Ruby, Reading::Plain].map(|reading| {
        let matches = |pattern: &String| match pattern.as_str() {
            "~ALL" => true,
            "~DEFAULT_BRANCH" => branch.is_default,
            _ => ref_matches(pattern, &full_name, reading),
        };
        include.iter().any(matches) && !exclude.iter().any(matches)
    });
    if in_ruby != if_plain {
        not_counted(id, "has a pattern with `\\` or `[^`", names.span, directory);
    }
    Ok(in_ruby && if_plain)
}
