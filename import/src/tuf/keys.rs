//! Keys, told apart by what they are and not by their ids.

use std::collections::BTreeSet;

use authlens_grammar::Diagnostic;
use authlens_grammar::source::Span;
use base64::prelude::{BASE64_STANDARD, Engine};
use hashbrown::HashMap;

use crate::json::Json;

/// Every encoding of a public key ends alike, for at least this many hex digits.
const TAIL: usize = 64;

pub(super) struct Key {
    /// Never empty.
    pub(super) ids: BTreeSet<String>,
    pub(super) owners: BTreeSet<String>,
    pub(super) is_online: bool,
    pub(super) span: Span,
}

#[derive(Default)]
pub(super) struct Keys {
    pub(super) all: Vec<Key>,
    positions: HashMap<String, usize>,
}

impl Keys {
    /// Gives the key's position.
    pub(super) fn add(&mut self, id: &str, described: Json) -> Result<usize, Diagnostic> {
        let fields = described.object()?;
        let position = *self.positions.entry(identity(fields.required("keyval")?)?).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push(Key { ids: BTreeSet::new(), owners: BTreeSet::new(), is_online: false, span: fields.span });
        }
        let key = &mut self.all[position];
        key.ids.insert(id.to_owned());
        key.owners.extend(fields.optional("x-tuf-on-ci-keyowner").map(Json::string).transpose()?);
        key.is_online |= fields.optional("x-tuf-on-ci-online-uri").is_some();
        Ok(position)
    }
}

/// The same for a key in hex and in PEM. A keyless signer has an identity and an issuer in place of a public key.
fn identity(value: Json) -> Result<String, Diagnostic> {
    let fields = value.object()?;
    let Some(public) = fields.optional("public") else {
        return Ok(format!("{:?}", [fields.required("identity")?.string()?, fields.required("issuer")?.string()?]));
    };
    let body: String = public.string()?.split("-----").step_by(2).flat_map(str::split_whitespace).collect();
    let hex = match BASE64_STANDARD.decode(&body) {
        _ if body.bytes().all(|byte| byte.is_ascii_hexdigit()) => body.to_ascii_lowercase(),
        Ok(bytes) => bytes.iter().map(|byte| format!("{byte:02x}")).collect(),
        Err(_) => return Ok(body),
    };
    Ok(hex[hex.len().saturating_sub(TAIL)..].to_owned())
}
