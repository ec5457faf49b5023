//! `--format json`. A document is written piece by piece, one result a line, so that no list is held whole.

mod band;
pub mod diff;
pub mod explain;
pub mod fix;
pub mod risk;
mod runs;
pub mod verify;

pub use band::add_band;
pub use runs::add_runs;

use std::io::{self, Write};

use authlens_grammar::model::{ActorId, Claim, Type, Value, VariableId, VariableKind};
use authlens_grammar::{Failure, Model, Severity, is_unprintable};
use authlens_solver::{Counterexample, Sizes, State, Stopped, Verdict};
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use serde_json::{Value as Json, json};

use crate::resolved::{Decision, Profile};
use crate::sets::named_sizes;

/// The top level of a command's output. However the command ends, [`Self::close`] makes it well formed.
pub struct Document {
    /// The field that holds the results.
    list: Option<&'static str>,
    is_open: bool,
    fields: Vec<(&'static str, Json)>,
    diagnostics: Vec<Json>,
}

impl Document {
    pub fn listing(field: &'static str) -> Self {
        Self { list: Some(field), ..Self::plain() }
    }

    /// A document with no list of results. It always has `diagnostics`.
    pub fn plain() -> Self {
        Self { list: None, is_open: false, fields: Vec::new(), diagnostics: Vec::new() }
    }

    pub fn is_plain(&self) -> bool {
        self.list.is_none()
    }

    /// What must be written before the next result.
    pub fn begin_item(&mut self) -> String {
        match std::mem::replace(&mut self.is_open, true) {
            true => ",\n  ".to_owned(),
            false => format!("{{\"version\": 1, \"{}\": [\n  ", self.list.unwrap_or("results")),
        }
    }

    pub fn add_field(&mut self, name: &'static str, value: Json) {
        self.fields.push((name, value));
    }

    pub fn add_assumptions(&mut self, model: &Model) {
        self.fields
            .extend(Some(model.assumptions()).filter(|all| !all.is_empty()).map(|all| ("assumptions", all.into())));
    }

    pub(crate) fn with_assumptions(mut self, model: &Model) -> Self {
        self.add_assumptions(model);
        self
    }

    pub fn add_diagnostics(&mut self, Failure { sources, diagnostics }: &Failure) {
        self.diagnostics.extend(diagnostics.iter().map(|diagnostic| {
            let span = diagnostic.labels.first().map(|(span, _)| *span);
            let (line, column) = span.map(|span| sources.position(span)).unzip();
            let severity = match diagnostic.severity {
                Severity::Error => "error",
                Severity::Warning => "warning",
            };
            json!({
                "severity": severity, "code": diagnostic.code, "message": diagnostic.message,
                "file": span.map(|span| sources.name(span.file)), "line": line, "column": column,
                "help": diagnostic.help,
            })
        }));
    }

    /// The whole document, with these results.
    pub fn with_results(mut self, results: impl IntoIterator<Item = Vec<u8>>, stopped: Option<Stopped>) -> String {
        let mut out = Vec::new();
        for result in results {
            out.extend(self.begin_item().bytes().chain(result));
        }
        out.extend(self.close(stopped));
        String::from_utf8_lossy(&out).into_owned()
    }

    /// The rest of the document.
    pub fn close(mut self, stopped: Option<Stopped>) -> Vec<u8> {
        let mut out = Vec::from(if self.is_open { "\n]" } else { "{\"version\": 1" });
        if let Some(list) = self.list.filter(|_| !self.is_open && self.diagnostics.is_empty()) {
            field(&mut out, list, &json!([]));
        }
        if self.is_plain() || !self.diagnostics.is_empty() {
            self.fields.push(("diagnostics", self.diagnostics.into()));
        }
        self.fields.extend(stopped.map(|stopped| match stopped {
            Stopped::Timeout => ("stopped", "timeout".into()),
            Stopped::Memory => ("stopped", "memory".into()),
            Stopped::Cancelled => ("stopped", "cancelled".into()),
            Stopped::NoCutoff => ("stopped", "no_cutoff".into()),
        }));
        self.fields.iter().for_each(|(name, value)| field(&mut out, name, value));
        out.extend_from_slice(b"}\n");
        out
    }
}

pub fn profile(profile: &Profile) -> Vec<u8> {
    let measures = &profile.measures;
    let mut out = object("model", &profile.source);
    field(&mut out, "config", &profile.config_name());
    if let Some(by) = profile.by {
        field(&mut out, "by", &Pairs(|| [assignment(profile.model, by)]));
    }
    field(&mut out, "system_authority", &measures.system_authority);
    field(&mut out, "separation", &measures.separation);
    field(&mut out, "by_min_size", &Pairs(|| measures.by_min_size.iter().copied()));
    field(&mut out, "unrealizable", &measures.unrealizable);
    field(&mut out, "complete", &(profile.undecided == 0));
    field(&mut out, "principal_authority", &Pairs(|| profile.scores()));
    out.push(b'}');
    out
}

pub struct Verdicts<'a> {
    states: States<'a>,
    has_violations: bool,
}

impl<'a> Verdicts<'a> {
    pub fn new(model: &'a Model, has_violations: bool) -> Self {
        Self { states: States::new(model), has_violations }
    }

    pub fn result(
        &self,
        Decision { config, assertion, verdict, accepted, violations, depth, .. }: &Decision,
    ) -> Vec<u8> {
        let model = self.states.model;
        let assertion = &model.assertions[*assertion];
        let mut out = object("assertion", &assertion.name.text);
        field(&mut out, "config", &model.configs[*config].name.text);
        let word = match verdict {
            Some(Verdict::Holds { .. }) => "holds",
            Some(Verdict::Fails(_)) => "fails",
            None => "unknown",
        };
        field(&mut out, "verdict", &word);
        field(&mut out, "vacuous", &matches!(verdict, Some(Verdict::Holds { vacuous: true })));
        depth.inspect(|depth| field(&mut out, "depth", depth));
        accepted.inspect(|accepted| field(&mut out, "accepted", accepted));
        key(&mut out, "counterexample");
        match verdict {
            Some(Verdict::Fails(counterexample)) => out.extend(self.counterexample(counterexample, assertion.claim)),
            _ => append(&mut out, &Json::Null),
        }
        match violations {
            Some(violations) => {
                let each: Vec<_> = violations.iter().map(|found| self.counterexample(found, assertion.claim)).collect();
                key(&mut out, "violations");
                out.extend([&b"["[..], &each.join(&b", "[..]), b"]"].concat());
            }
            None if self.has_violations => field(&mut out, "violations", &Json::Null),
            None => {}
        }
        out.push(b'}');
        out
    }

    fn counterexample(&self, found: &Counterexample, claim: Claim) -> Vec<u8> {
        let model = self.states.model;
        let mut out = object("outcome", &model.outcomes[found.outcome].name.text);
        add_sizes(&mut out, model, &found.sizes);
        field(&mut out, "state", &self.states.of(&found.state));
        if !found.attributes.is_empty() {
            field(&mut out, "attributes", &Pairs(|| found.attributes.iter().map(|&each| assignment(model, each))));
        }
        let members = if matches!(claim, Claim::Survives(_)) { "missing" } else { "coalition" };
        field(&mut out, members, &actor_names(model, &found.members));
        add_runs(&mut out, model, &found.runs);
        out.push(b'}');
        out
    }
}

/// Writes states without going through the model's other variables each time.
pub struct States<'a> {
    model: &'a Model,
    variables: Vec<VariableId>,
}

impl<'a> States<'a> {
    pub fn new(model: &'a Model) -> Self {
        let variables = model.variables.ids().filter(|&id| model.variables[id].kind == VariableKind::State).collect();
        Self { model, variables }
    }

    pub fn of(&self, state: &State) -> impl Serialize {
        let model = self.model;
        Pairs(move || self.variables.iter().map(move |&id| assignment(model, (id, state.value(model, id)))))
    }
}

/// An integer is a string, since it may pass 2^53.
fn assignment(model: &Model, (variable, value): (VariableId, Value)) -> (&str, Json) {
    let variable = &model.variables[variable];
    (&variable.name.text, if variable.ty == Type::Bool { (value != 0).into() } else { variable.ty.show(value).into() })
}

/// The field `sizes`, if there is an open class.
pub fn add_sizes(out: &mut Vec<u8>, model: &Model, sizes: &Sizes) {
    if !sizes.is_empty() {
        field(
            out,
            "sizes",
            &Pairs(|| named_sizes(model, sizes).into_iter().map(|(name, size)| (name, size.to_string()))),
        );
    }
}

pub fn actor_names(model: &Model, actors: &[ActorId]) -> Vec<String> {
    actors.iter().map(|&actor| model.actor_name(actor)).collect()
}

/// The start of an object, up to the end of its first field.
pub fn object(name: &str, value: &impl Serialize) -> Vec<u8> {
    let mut out = format!("{{\"{name}\": ").into_bytes();
    append(&mut out, value);
    out
}

/// A later field of an object, up to its value.
pub fn key(out: &mut Vec<u8>, name: &str) {
    [", \"", name, "\": "].iter().for_each(|piece| out.extend_from_slice(piece.as_bytes()));
}

pub fn field(out: &mut Vec<u8>, name: &str, value: &impl Serialize) {
    key(out, name);
    append(out, value);
}

pub fn to_bytes(value: &impl Serialize) -> Vec<u8> {
    let mut out = Vec::new();
    append(&mut out, value);
    out
}

pub fn append(out: &mut Vec<u8>, value: &impl Serialize) {
    // Writing to memory cannot fail, and every key is a string or an integer.
    let _ = value.serialize(&mut serde_json::Serializer::with_formatter(out, Spaced));
}

/// An object of the pairs that a function yields, in their order.
pub struct Pairs<F>(pub F);

impl<F: Fn() -> I, I: IntoIterator<Item = (K, V)>, K: Serialize, V: Serialize> Serialize for Pairs<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0())
    }
}

/// One line, with a space after `,` and `:`, and safe to print to a terminal.
struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, character)) = text.char_indices().find(|&(_, character)| is_unprintable(character)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(character))?;
            text = &text[at + character.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}
