//! JSON values that know where they stand. One is read only when it is asked for, and only one level deep.

use authlens_grammar::Diagnostic;
use authlens_grammar::source::{FileId, Sources, Span, decode};
use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;

/// Adds a file, whatever byte-order mark it has.
pub(crate) fn add_file(sources: &mut Sources, name: &str, bytes: Vec<u8>) -> Result<FileId, Diagnostic> {
    let text = decode(bytes)
        .map_err(|error| Diagnostic::error("unreadable-file", format!("cannot read `{name}`: {error}")))?;
    Ok(sources.add(name.to_owned(), text))
}

/// A well-formed value.
#[derive(Clone, Copy)]
pub(crate) struct Json<'s> {
    text: &'s str,
    pub(crate) span: Span,
}

/// Of two fields with one name, the last counts.
pub(crate) struct Object<'s> {
    pub(crate) span: Span,
    fields: HashMap<String, Json<'s>>,
}

impl<'s> Json<'s> {
    /// The values that follow one another in a file. There is at least one.
    pub(crate) fn all_of(sources: &'s Sources, file: FileId) -> Result<Vec<Self>, Diagnostic> {
        let text = sources.text(file);
        let whole = Json { text, span: Span { file, start: 0, end: text.len() as u32 } };
        let values = serde_json::Deserializer::from_str(text).into_iter().map(|raw| raw.map(|raw| whole.part(raw)));
        let refusal = |why: String, place| {
            Diagnostic::error("invalid-json", format!("`{}` is not JSON", sources.name(file))).at(place, why)
        };
        match values.collect::<Result<Vec<_>, _>>() {
            Ok(values) if values.is_empty() => Err(refusal("it is empty".to_owned(), Span { end: 0, ..whole.span })),
            Ok(values) => Ok(values),
            Err(error) => {
                let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
                let at = text.floor_char_boundary(lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1))
                    as u32;
                Err(refusal(error.to_string(), Span { file, start: at, end: at }))
            }
        }
    }

    /// The one value of a file.
    pub(crate) fn of(sources: &'s Sources, file: FileId) -> Result<Self, Diagnostic> {
        let values = Self::all_of(sources, file)?;
        values.get(1).map_or(Ok(values[0]), |second| Err(second.refusal("the end of the file")))
    }

    fn part(self, raw: &'s RawValue) -> Self {
        let start = self.span.start + (raw.get().as_ptr().addr() - self.text.as_ptr().addr()) as u32;
        Json { text: raw.get(), span: Span { start, end: start + raw.get().len() as u32, ..self.span } }
    }

    /// The value's first character, for a diagnostic that should not show all of it.
    pub(crate) fn start(self) -> Span {
        if self.is_list() || self.is_object() { Span { end: self.span.start + 1, ..self.span } } else { self.span }
    }

    pub(crate) fn refusal(self, expected: &str) -> Diagnostic {
        Diagnostic::error("invalid-json", format!("expected {expected}")).at(self.start(), "found this")
    }

    fn read<T: Deserialize<'s>>(self, expected: &str) -> Result<T, Diagnostic> {
        serde_json::from_str(self.text).map_err(|_| self.refusal(expected))
    }

    /// Whether the two differ in layout at most. One that is nested too deeply to compare differs.
    pub(crate) fn is_same_as(self, other: Self) -> bool {
        let whole = |json: Self| serde_json::from_str::<serde_json::Value>(json.text).ok();
        self.text == other.text || whole(self).is_some_and(|own| Some(own) == whole(other))
    }

    pub(crate) fn is_list(self) -> bool {
        self.text.starts_with('[')
    }

    pub(crate) fn is_object(self) -> bool {
        self.text.starts_with('{')
    }

    pub(crate) fn list(self) -> Result<Vec<Self>, Diagnostic> {
        Ok(self.read::<Vec<&RawValue>>("a list")?.into_iter().map(|raw| self.part(raw)).collect())
    }

    pub(crate) fn object(self) -> Result<Object<'s>, Diagnostic> {
        let fields = self.read::<std::collections::BTreeMap<String, &RawValue>>("an object")?;
        Ok(Object {
            span: self.start(),
            fields: fields.into_iter().map(|(name, raw)| (name, self.part(raw))).collect(),
        })
    }

    pub(crate) fn string(self) -> Result<String, Diagnostic> {
        self.read("a string")
    }

    pub(crate) fn strings(self) -> Result<Vec<String>, Diagnostic> {
        self.list()?.into_iter().map(Self::string).collect()
    }

    pub(crate) fn integer(self) -> Result<u64, Diagnostic> {
        self.read("a whole number")
    }

    /// A whole number, also as `2.0` or `9e15`. One that is too large gives the largest.
    pub(crate) fn count(self) -> Result<usize, Diagnostic> {
        let number = self.read::<f64>("a whole number")?;
        if number >= 0.0 && number.fract() == 0.0 { Ok(number as usize) } else { Err(self.refusal("a whole number")) }
    }

    pub(crate) fn boolean(self) -> Result<bool, Diagnostic> {
        self.read("`true` or `false`")
    }
}

impl<'s> Object<'s> {
    pub(crate) fn empty(span: Span) -> Self {
        Object { span, fields: HashMap::new() }
    }

    /// `None` if it is absent or `null`.
    pub(crate) fn optional(&self, name: &str) -> Option<Json<'s>> {
        self.fields.get(name).copied().filter(|value| value.text != "null")
    }

    /// The items of a list that may be left out.
    pub(crate) fn items(&self, name: &str) -> Result<Vec<Json<'s>>, Diagnostic> {
        self.optional(name).map_or(Ok(Vec::new()), Json::list)
    }

    pub(crate) fn text(&self, name: &str) -> Result<Option<String>, Diagnostic> {
        self.optional(name).map(Json::string).transpose()
    }

    pub(crate) fn flag(&self, name: &str) -> Result<Option<bool>, Diagnostic> {
        self.optional(name).map(Json::boolean).transpose()
    }

    /// An object that may be left out, and is then empty.
    pub(crate) fn inner(&self, name: &str) -> Result<Self, Diagnostic> {
        self.optional(name).map_or(Ok(Object::empty(self.span)), Json::object)
    }

    pub(crate) fn required(&self, name: &str) -> Result<Json<'s>, Diagnostic> {
        let lack = || {
            Diagnostic::error("invalid-json", format!("the field `{name}` is missing"))
                .at(self.span, "from this object")
        };
        self.optional(name).ok_or_else(lack)
    }

    /// In the order of the file.
    pub(crate) fn fields(&self) -> Vec<(&str, Json<'s>)> {
        let mut fields: Vec<_> = self.fields.iter().map(|(name, value)| (name.as_str(), *value)).collect();
        fields.sort_unstable_by_key(|field| field.1.span.start);
        fields
    }
}
