//! The roles of a repository, and the delegations that say who signs for each.

use authlens_grammar::Diagnostic;
use authlens_grammar::source::{Sources, Span};
use hashbrown::{HashMap, HashSet};

use super::files::Files;
use super::keys::Keys;
use super::search::Matcher;
use crate::imported::Assumptions;
use crate::json::{Json, Object};

/// The first delegations are root's, in this order.
pub(super) const TOP_LEVEL: [&str; 4] = ["root", "timestamp", "snapshot", "targets"];
pub(super) const TARGETS: usize = 3;

/// Keys and a threshold belong to a delegation, since two parents can name one role.
pub(super) struct Delegation {
    pub(super) parent: String,
    pub(super) role: String,
    /// A key's position, once for each of its ids.
    pub(super) keys: Vec<usize>,
    pub(super) threshold: u64,
    pub(super) is_terminating: bool,
    pub(super) span: Span,
}

/// What the file of `targets` or of a delegated role says.
pub(super) struct Listing {
    pub(super) first_path: Option<String>,
    pub(super) paths: HashSet<String>,
    pub(super) children: Matcher,
}

pub(super) struct Repository<'s> {
    pub(super) keys: Keys,
    pub(super) delegations: Vec<Delegation>,
    /// `None` for a role without a file.
    pub(super) listings: HashMap<String, Option<Listing>>,
    /// The `meta` of the snapshot, and of the timestamp.
    pub(super) snapshot: Object<'s>,
    pub(super) timestamp: Object<'s>,
}

impl<'s> Repository<'s> {
    pub(super) fn read(sources: &'s Sources, assumptions: &mut Assumptions) -> Result<Self, Diagnostic> {
        let files = Files::new(sources);
        let (root, meta) = (files.top_level("root")?, |role| files.top_level(role)?.required("meta")?.object());
        let (keys, delegations, listings) = Default::default();
        let mut repository =
            Repository { keys, delegations, listings, snapshot: meta("snapshot")?, timestamp: meta("timestamp")? };
        let (keys, roles) = (root.required("keys")?.object()?, root.required("roles")?.object()?);
        for role in TOP_LEVEL {
            repository.delegate(("root", role), &roles.required(role)?.object()?, &keys, assumptions)?;
        }
        let mut next = TARGETS;
        while let Some(Delegation { role, span, .. }) = repository.delegations.get(next) {
            let (role, span) = (role.clone(), *span);
            next += 1;
            if repository.listings.contains_key(&role) {
                continue;
            }
            let signed =
                if role == "targets" { Some(files.top_level(&role)?) } else { files.current(&role, "targets")? };
            if signed.is_none() {
                let message =
                    format!("the role `{role}` has no file here, so its paths and its delegations are left out");
                assumptions.add(Diagnostic::warning("not-seen", message).at(span, "delegated here"));
            }
            let listing = signed.map(|signed| repository.listing(&role, &signed, assumptions)).transpose()?;
            repository.listings.insert(role, listing);
        }
        Ok(repository)
    }

    fn listing(&mut self, role: &str, signed: &Object, assumptions: &mut Assumptions) -> Result<Listing, Diagnostic> {
        let targets = signed.required("targets")?.object()?;
        let paths: Vec<String> = targets.fields().into_iter().map(|(path, _)| path.to_owned()).collect();
        let mut children = Matcher::default();
        if let Some(delegations) = signed.optional("delegations").map(Json::object).transpose()? {
            if let Some(succinct) = delegations.optional("succinct_roles") {
                let error = Diagnostic::error("unsupported-tuf", "`succinct_roles` (TAP 15) is not read");
                return Err(error.at(succinct.start(), "these roles could forge a path"));
            }
            let keys = delegations.required("keys")?.object()?;
            for child in delegations.required("roles")?.list()? {
                let child = child.object()?;
                let name = child.required("name")?;
                if TOP_LEVEL.contains(&name.string()?.as_str()) {
                    return Err(name.refusal("the name of a role that is not one of the top four"));
                }
                children.add(self.delegations.len(), &child)?;
                self.delegate((role, &name.string()?), &child, &keys, assumptions)?;
            }
        }
        Ok(Listing { first_path: paths.first().cloned(), paths: paths.into_iter().collect(), children })
    }

    fn delegate(
        &mut self,
        (parent, role): (&str, &str),
        terms: &Object,
        keys: &Object,
        assumptions: &mut Assumptions,
    ) -> Result<(), Diagnostic> {
        let threshold = terms.required("threshold")?;
        if threshold.integer()? == 0 {
            return Err(threshold.refusal("a threshold of 1 or more"));
        }
        let (mut listed, mut seen) = (Vec::new(), HashSet::new());
        for written in terms.required("keyids")?.list()? {
            let id = written.string()?;
            let doubt = match keys.optional(&id) {
                _ if !seen.insert(id.clone()) => "is listed twice, and counts once",
                None => "has no key, and cannot sign",
                Some(key) => {
                    listed.push(self.keys.add(&id, key)?);
                    continue;
                }
            };
            assumptions.add(
                Diagnostic::warning("odd-key-id", format!("the id `{id}` of the role `{role}` {doubt}"))
                    .at(written.span, "here"),
            );
        }
        let is_terminating = terms.optional("terminating").map(Json::boolean).transpose()? == Some(true);
        let (parent, role, threshold) = (parent.to_owned(), role.to_owned(), threshold.integer()?);
        self.delegations.push(Delegation { parent, role, keys: listed, threshold, is_terminating, span: terms.span });
        Ok(())
    }
}

/// Whether a `meta` gives hashes for the role's file, and where it speaks of that file.
pub(super) fn is_hashed(meta: &Object, role: &str) -> Result<(bool, Span), Diagnostic> {
    let Some(entry) = meta.optional(&format!("{role}.json")).map(Json::object).transpose()? else {
        return Ok((false, meta.span));
    };
    let hashes = entry.optional("hashes").map(Json::object).transpose()?;
    Ok((hashes.is_some_and(|hashes| !hashes.fields().is_empty()), entry.span))
}
