//! What `gh api` left in a file: data, perhaps in pages, or the body of an error.

use authlens_grammar::Diagnostic;
use authlens_grammar::source::{FileId, Sources, Span};
use hashbrown::HashMap;

use crate::json::{Json, Object};

pub(super) struct Replies<'s> {
    pub(super) sources: &'s Sources,
    /// By their names within the folder. One that is not text is an error only if it is asked for.
    pub(super) files: HashMap<String, Result<FileId, Diagnostic>>,
}

pub(super) type Reply<T> = Result<T, Gap>;

/// A file that is missing, or holds an error.
#[derive(Clone)]
pub(super) struct Gap {
    name: String,
    body: Option<ErrorBody>,
}

#[derive(Clone)]
struct ErrorBody {
    message: String,
    status: Option<String>,
    span: Span,
}

impl<'s> Replies<'s> {
    fn file(&self, name: &str) -> Result<Reply<FileId>, Diagnostic> {
        Ok(self.files.get(name).cloned().transpose()?.ok_or_else(|| Gap { name: name.to_owned(), body: None }))
    }

    /// The objects of all pages, whether those follow one another or `--slurp` put them in a list.
    pub(super) fn list(&self, name: &str) -> Result<Reply<Vec<Object<'s>>>, Diagnostic> {
        let file = match self.file(name)? {
            Ok(file) => file,
            Err(gap) => return Ok(Err(gap)),
        };
        let mut values = Json::all_of(self.sources, file)?;
        let has_one_value = values.len() == 1;
        for _ in ["pages", "items"] {
            let inner = |value: Json<'s>| if value.is_list() { value.list() } else { Ok(vec![value]) };
            values = values.into_iter().map(inner).collect::<Result<Vec<_>, _>>()?.concat();
        }
        let objects = values.into_iter().map(Json::object).collect::<Result<Vec<_>, _>>()?;
        let Some(body) = objects.iter().find_map(ErrorBody::of) else { return Ok(Ok(objects)) };
        let gap = Gap { name: name.to_owned(), body: Some(body) };
        if has_one_value && objects.len() == 1 { Ok(Err(gap)) } else { Err(gap.refusal("some of its pages are lost")) }
    }

    pub(super) fn object(&self, name: &str) -> Result<Reply<Object<'s>>, Diagnostic> {
        match self.list(name)?.map(<[Object; 1]>::try_from) {
            Ok(Ok([object])) => Ok(Ok(object)),
            Ok(Err(_)) => Err(Diagnostic::error("invalid-json", format!("`{name}` should hold one object"))),
            Err(gap) => Ok(Err(gap)),
        }
    }

    /// A file of the repository, as it is.
    pub(super) fn raw(&self, name: &str) -> Result<Reply<FileId>, Diagnostic> {
        let file = self.file(name)?;
        let Ok(id) = file else { return Ok(file) };
        let text = self.sources.text(id).trim_start();
        let is_json = text.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
        if !is_json {
            return Ok(file);
        }
        match self.object(name)? {
            Err(gap) => Ok(Err(gap)),
            Ok(object) => {
                Err(Diagnostic::error("error-reply", format!("`{name}` holds JSON, and not the file itself"))
                    .at(object.span, "this describes it")
                    .help("save it with `-H \"Accept: application/vnd.github.raw+json\"`"))
            }
        }
    }
}

impl ErrorBody {
    fn of(object: &Object) -> Option<Self> {
        let message = object.optional("message")?;
        let status = object.optional("status");
        let status = status.and_then(|it| it.string().or_else(|_| it.integer().map(|code| code.to_string())).ok());
        Some(ErrorBody { message: message.string().ok()?, status, span: message.span })
    }
}

impl Gap {
    pub(super) fn is_missing(&self) -> bool {
        self.body.is_none()
    }

    /// The place of the error, if it is this one. A status alone does not tell "there is none" from "you may not look".
    pub(super) fn saying(&self, status: &str, start: &str) -> Option<Span> {
        let body = self.body.as_ref()?;
        (body.message.starts_with(start) && body.status.as_ref().is_none_or(|it| it == status)).then_some(body.span)
    }

    /// The repository's plan lacks the feature.
    pub(super) fn asks_to_upgrade(&self) -> bool {
        self.saying("403", "Upgrade to").is_some()
    }

    pub(super) fn cause(&self) -> String {
        let Some(ErrorBody { message, status, .. }) = &self.body else { return format!("`{}` is missing", self.name) };
        let status = status.as_ref().map(|status| format!(" {status}")).unwrap_or_default();
        format!("`{}` holds the error{status} \"{message}\"", self.name)
    }

    fn placed(&self, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = diagnostic.help("save the snapshot again, as an owner of the organisation");
        self.body.iter().fold(diagnostic, |it, body| it.at(body.span, "GitHub's reply"))
    }

    pub(super) fn refusal(&self, so: &str) -> Diagnostic {
        let code = if self.is_missing() { "missing-file" } else { "error-reply" };
        self.placed(Diagnostic::error(code, format!("{}, so {so}", self.cause())))
    }

    pub(super) fn warning(&self, so: &str) -> Diagnostic {
        self.placed(Diagnostic::warning("not-seen", format!("{}, so {so}", self.cause())))
    }
}

/// A value of the snapshot. One that was assumed has no place.
#[derive(Clone, Copy, Default)]
pub(super) struct Fact<T> {
    pub(super) value: T,
    pub(super) span: Option<Span>,
}

impl Fact<bool> {
    /// A field, or if it is left out, the value that protects less.
    pub(super) fn flag(object: &Object, name: &str, otherwise: bool) -> Result<Self, Diagnostic> {
        let span = object.optional(name).map_or(object.span, |it| it.span);
        Ok(Fact { value: object.flag(name)?.unwrap_or(otherwise), span: Some(span) })
    }

    /// Whether there is such a field.
    pub(super) fn presence(object: &Object, name: &str) -> Self {
        let field = object.optional(name);
        Fact { value: field.is_some(), span: Some(field.map_or(object.span, Json::start)) }
    }
}
