//! A client's search for a path, as section 5.6.7 of the specification gives it.

use authlens_grammar::Diagnostic;
use glob::Pattern;
use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use sha2::{Digest, Sha256};

use super::files::missing;
use super::repository::{Repository, TARGETS};
use crate::json::{Json, Object};

/// The delegations of one role, by the paths that they cover. Each is known by its position in the repository.
#[derive(Default)]
pub(super) struct Matcher {
    by_hash_prefix: HashMap<String, Vec<usize>>,
    /// A pattern for each segment of a path, by the first of them if that is plain text.
    by_first_segment: HashMap<Option<String>, Vec<(usize, Vec<Pattern>)>>,
}

impl Matcher {
    pub(super) fn add(&mut self, delegation: usize, terms: &Object) -> Result<(), Diagnostic> {
        match (terms.optional("paths"), terms.optional("path_hash_prefixes")) {
            (Some(paths), None) => {
                paths.list()?.into_iter().try_for_each(|pattern| self.add_pattern(delegation, pattern))
            }
            (None, Some(prefixes)) => {
                prefixes
                    .strings()?
                    .into_iter()
                    .for_each(|it| self.by_hash_prefix.entry(it).or_default().push(delegation));
                Ok(())
            }
            _ => Err(Diagnostic::error("invalid-tuf", "a delegation has either `paths` or `path_hash_prefixes`")
                .at(terms.span, "this one has both, or neither")),
        }
    }

    fn add_pattern(&mut self, delegation: usize, written: Json) -> Result<(), Diagnostic> {
        // Within a segment, `**` is `*`.
        let text: String = written.string()?.chars().dedup_by(|a, b| (*a, *b) == ('*', '*')).collect();
        let segments = text
            .split('/')
            .map(Pattern::new)
            .collect::<Result<_, _>>()
            .map_err(|_| written.refusal("a shell pattern"))?;
        let first = text.split('/').next().filter(|first| !first.contains(['*', '?', '[']));
        self.by_first_segment.entry(first.map(str::to_owned)).or_default().push((delegation, segments));
        Ok(())
    }

    /// In the order of the file.
    fn matching(&self, segments: &[&str], hash: &str) -> impl Iterator<Item = usize> {
        let by_hash = (0..=hash.len()).filter_map(|length| self.by_hash_prefix.get(&hash[..length])).flatten().copied();
        let patterns = [None, Some(segments[0].to_owned())]
            .into_iter()
            .filter_map(|first| self.by_first_segment.get(&first))
            .flatten();
        let fits = |patterns: &[Pattern]| {
            patterns.len() == segments.len()
                && patterns.iter().zip(segments).all(|(pattern, segment)| pattern.matches(segment))
        };
        by_hash.chain(patterns.filter(|it| fits(&it.1)).map(|it| it.0)).sorted().dedup()
    }
}

impl Repository<'_> {
    /// The delegations by which a client reaches roles, up to the first role that lists the path. Any of them can forge it.
    pub(super) fn consulted(&self, path: &str) -> Result<Vec<usize>, Diagnostic> {
        let (segments, hash) = (Vec::from_iter(path.split('/')), format!("{:x}", Sha256::digest(path)));
        let (mut consulted, mut visited, mut waiting) = (Vec::new(), HashSet::new(), vec![TARGETS]);
        while let Some(position) = waiting.pop() {
            let delegation = &self.delegations[position];
            if !visited.insert(&delegation.role) {
                continue;
            }
            consulted.push(position);
            let unread = || missing(&delegation.role).at(delegation.span, format!("a client consults it for `{path}`"));
            let listing = self.listings[&delegation.role].as_ref().ok_or_else(unread)?;
            if listing.paths.contains(path) {
                break;
            }
            let goes_on = |child: &usize| !self.delegations[*child].is_terminating;
            let children: Vec<usize> =
                listing.children.matching(&segments, &hash).take_while_inclusive(goes_on).collect();
            if !children.iter().all(goes_on) {
                waiting.clear();
            }
            waiting.extend(children.into_iter().rev());
        }
        Ok(consulted)
    }
}
