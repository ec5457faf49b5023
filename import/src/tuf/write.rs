//! A repository as a model: a principal for each key or owner, and a role for each delegation.

use std::collections::BTreeMap;

use authlens_grammar::Diagnostic;
use authlens_grammar::source::Sources;
use authlens_grammar::write::{Code, Declaration, Name, Notes, Writer};
use itertools::Itertools;

use super::Options;
use super::keys::Key;
use super::repository::{Repository, TARGETS, TOP_LEVEL, is_hashed};
use crate::imported::{Assumptions, cite};
use crate::names::Names;

/// A key is called by so many digits of its smallest id.
const DIGITS: usize = 8;
/// No threshold can be met that is larger, and the language has no larger number.
const LARGEST_COUNT: u64 = 1_000_000_000_000_000_000;
const SNAPSHOT_IS_HASHED: &str = "snapshot is hashed";

struct Author<'a> {
    sources: &'a Sources,
    repository: &'a Repository<'a>,
    writer: Writer,
    names: Names,
}

pub(super) fn model(
    sources: &Sources,
    repository: &Repository,
    options: &Options,
    assumptions: &mut Assumptions,
) -> Result<Writer, Diagnostic> {
    let delegations = &repository.delegations;
    let listed =
        delegations[TARGETS..].iter().filter_map(|it| repository.listings[&it.role].as_ref()?.first_path.as_ref());
    let paths: Vec<&String> =
        if options.targets.is_empty() { listed.unique().collect() } else { options.targets.iter().unique().collect() };
    let searches = paths.iter().map(|path| repository.consulted(path)).collect::<Result<Vec<_>, _>>()?;

    let outcomes = delegations
        .iter()
        .map(|it| format!("sign({})", it.role))
        .chain(paths.iter().map(|path| format!("forge({path})")));
    let own = TOP_LEVEL.into_iter().chain(["client", "forged", SNAPSHOT_IS_HASHED]).map(str::to_owned);
    let mut author =
        Author { sources, repository, writer: Writer::default(), names: Names::without(outcomes.chain(own)) };
    author.writer.declare(&Declaration::Import("tuf"), &Notes::default());
    let keys = author.keys(options.owners, assumptions);
    let signers = author.signers(&keys);
    author.forgeries(&signers, paths.into_iter().zip(searches).collect())?;
    Ok(author.writer)
}

impl Author<'_> {
    /// Gives each key's name.
    fn keys(&mut self, by_owner: bool, assumptions: &mut Assumptions) -> Vec<Name<'static>> {
        let (all, sources) = (&self.repository.keys.all, self.sources);
        let short = |key: &Key| key.ids.iter().take(1).flat_map(|id| id.chars().take(DIGITS)).collect::<String>();
        let names: Vec<Name> = all.iter().map(|key| self.names.fresh(&short(key))).collect();
        let in_order = || all.iter().zip(&names).sorted_by_key(|(_, name)| name.text());
        let mut owned = BTreeMap::<&String, Vec<(&Key, &Name)>>::new();
        self.writer.blank_line();
        for (key, name) in in_order() {
            if key.ids.len() > 1 {
                let message = format!(
                    "the key `{}` has {} ids, and counts once for each that a role lists",
                    name.text(),
                    key.ids.len()
                );
                assumptions.add(
                    Diagnostic::warning("key-with-two-ids", message)
                        .at(key.span, "this key")
                        .help(format!("the ids are {}", key.ids.iter().join(", "))),
                );
            }
            let held = (!key.owners.is_empty()).then(|| format!("Held by {}.", key.owners.iter().join(" and ")));
            let doc = held.as_deref().or(key.is_online.then_some("An online key."));
            let owners = key.owners.iter().filter(|_| by_owner);
            let template = if owners.clone().next().is_some() { "role $" } else { "principal $" };
            self.writer.code(template, &[name], &Notes { doc, ..cite(sources, key.span) });
            owners.for_each(|owner| owned.entry(owner).or_default().push((key, name)));
        }
        if by_owner && let unowned @ [_, ..] = &in_order().filter(|it| it.0.owners.is_empty()).collect_vec()[..] {
            let (first, more) = (unowned[0].1.text(), unowned.len() - 1);
            let which = if more == 0 { format!("`{first}`") } else { format!("`{first}` and {more} more") };
            assumptions.add(Diagnostic::warning(
                "not-seen",
                format!("a key that names no owner ({which}) has a holder of its own"),
            ));
        }
        for (owner, keys) in owned {
            let (owner, notes) = (self.names.fresh(owner), cite(sources, keys[0].0.span));
            self.writer.code("principal $", &[&owner], &notes);
            self.writer.code("control $ by $", &[&Code::set(keys.iter().map(|it| it.1)), &owner], &notes);
        }
        names
    }

    /// Declares who can sign under each delegation, and gives the roles that stand for them.
    fn signers(&mut self, keys: &[Name]) -> Vec<Name<'static>> {
        let (delegations, mut signers) = (&self.repository.delegations, Vec::new());
        self.writer.blank_line();
        for (position, delegation) in delegations.iter().enumerate() {
            let notes = cite(self.sources, delegation.span);
            let signer = match TOP_LEVEL.get(position) {
                Some(&role) => Name::new(role),
                None => self.names.fresh(&format!("{} from {}", delegation.role, delegation.parent)),
            };
            if position >= TARGETS {
                self.writer.code("role $", &[&signer], &notes);
            }
            let counted =
                delegation.keys.iter().sorted_by_key(|&&key| keys[key].text()).dedup_with_count().collect_vec();
            let listed = match counted.iter().all(|&(ids, _)| ids == 1) {
                true => Code::set(counted.iter().map(|&(_, &key)| &keys[key])),
                false => {
                    let items = counted.iter().map(|&(ids, &key)| Code::new("$: $", &[&keys[key], &(ids as u64)]));
                    Code::new("[$]", &[&Code::join(items, ", ")])
                }
            };
            self.writer.code(
                "control $ by $ of $",
                &[&signer, &delegation.threshold.min(LARGEST_COUNT), &listed],
                &notes,
            );
            signers.push(signer);
        }
        self.writer.blank_line();
        let by_role = (0..delegations.len()).into_group_map_by(|&position| &delegations[position].role);
        for (role, positions) in by_role.into_iter().sorted_by_key(|(_, positions)| positions[0]) {
            let (name, ways) =
                (Name::new(format!("sign({role})")), Code::join(positions.iter().map(|&at| &signers[at]), " or "));
            self.writer.code(
                "outcome $ weight 0 = $",
                &[&name, &ways],
                &cite(self.sources, delegations[positions[0]].span),
            );
        }
        signers
    }

    /// `searches` has each path, with the delegations that a client consults for it.
    fn forgeries(&mut self, signers: &[Name], searches: Vec<(&String, Vec<usize>)>) -> Result<(), Diagnostic> {
        let Repository { delegations, snapshot, timestamp, .. } = self.repository;
        if searches.is_empty() {
            return Ok(());
        }
        self.writer.blank_line();
        let (snapshot_is_hashed, mut file_is_hashed) = (Name::new(SNAPSHOT_IS_HASHED), BTreeMap::new());
        let roles = searches.iter().flat_map(|search| &search.1).map(|&at| delegations[at].role.as_str()).unique();
        for (meta, role) in roles.map(|role| (snapshot, role)).chain([(timestamp, "snapshot")]) {
            let name = if role == "snapshot" {
                snapshot_is_hashed.clone()
            } else {
                self.names.fresh(&format!("{role} is hashed"))
            };
            let (is_so, place) = is_hashed(meta, role)?;
            self.writer.code("setting $: bool = $", &[&name, &is_so], &cite(self.sources, place));
            file_is_hashed.insert(role, name);
        }
        self.writer.blank_line();
        for (path, consulted) in searches {
            let way = |&at: &usize| {
                Code::new(
                    "forged($, $, $)",
                    &[&signers[at], &file_is_hashed[delegations[at].role.as_str()], &snapshot_is_hashed],
                )
            };
            let (name, ways) = (Name::new(format!("forge({path})")), Code::join(consulted.iter().map(way), " or "));
            let last = delegations[consulted.last().copied().unwrap_or(TARGETS)].span;
            self.writer.code("outcome $ = root or $", &[&name, &ways], &cite(self.sources, last));
        }
        self.writer.blank_line();
        let doc = Some("No one key, or with owners no one holder, is enough to forge a file.");
        self.writer.code("assert two_parties: * needs 2 of everyone", &[], &Notes { doc, origin: None });
        Ok(())
    }
}
