//! The current file of each role: `ROLE.json` or `VERSION.ROLE.json`, whichever has the highest version.

use std::path::Path;

use authlens_grammar::Diagnostic;
use authlens_grammar::source::{FileId, Sources};
use hashbrown::HashMap;
use percent_encoding::percent_decode_str;

use crate::json::{Json, Object};

pub(super) struct Files<'s> {
    sources: &'s Sources,
    /// The files that may be a role's, each with the version in its name. A role's name may itself start with a number.
    by_role: HashMap<String, Vec<(FileId, Option<u64>)>>,
}

impl<'s> Files<'s> {
    pub(super) fn new(sources: &'s Sources) -> Self {
        let mut by_role = HashMap::<_, Vec<_>>::new();
        for file in sources.ids() {
            let stem = Path::new(sources.name(file)).file_stem().unwrap_or_default().to_string_lossy();
            let versioned = stem.split_once('.').and_then(|(version, role)| Some((role, Some(version.parse().ok()?))));
            for (role, version) in versioned.into_iter().chain([(&*stem, None)]) {
                let decoded = Some(percent_decode_str(role).decode_utf8_lossy()).filter(|decoded| decoded != role);
                for name in decoded.into_iter().chain([role.into()]) {
                    by_role.entry(name.into_owned()).or_default().push((file, version));
                }
            }
        }
        Files { sources, by_role }
    }

    /// The `signed` part of the role's file, which must be of this `_type`. `None`: there is no such file.
    pub(super) fn current(&self, role: &str, kind: &str) -> Result<Option<Object<'s>>, Diagnostic> {
        let mut found: Vec<(u64, Json)> = Vec::new();
        for &(file, named_version) in self.by_role.get(role).into_iter().flatten() {
            let signed = Json::of(self.sources, file)?.object()?.required("signed")?;
            let version = signed.object()?.required("version")?;
            if named_version.is_some_and(|named| version.integer().is_ok_and(|own| own != named)) {
                let message = format!("the name of `{}` gives another version than it has", self.sources.name(file));
                return Err(Diagnostic::error("invalid-tuf", message).at(version.span, "this one"));
            }
            found.push((version.integer()?, signed));
        }
        let Some(&(version, signed)) = found.iter().max_by_key(|found| found.0) else { return Ok(None) };
        if let Some((_, other)) = found.iter().find(|(own, other)| *own == version && !other.is_same_as(signed)) {
            let error =
                Diagnostic::error("invalid-tuf", format!("two different files are version {version} of `{role}`"));
            return Err(error.at(signed.start(), "this one").at(other.start(), "and this one"));
        }
        let signed = signed.object()?;
        let stated = signed.required("_type")?;
        if stated.string()?.eq_ignore_ascii_case(kind) {
            Ok(Some(signed))
        } else {
            Err(stated.refusal(&format!("the type `{kind}`")))
        }
    }

    pub(super) fn top_level(&self, role: &str) -> Result<Object<'s>, Diagnostic> {
        self.current(role, role)?.ok_or_else(|| missing(role))
    }
}

pub(super) fn missing(role: &str) -> Diagnostic {
    Diagnostic::error("missing-file", format!("the metadata has no file for the role `{role}`"))
        .help(format!("add `{role}.json`, or `VERSION.{role}.json`"))
}
