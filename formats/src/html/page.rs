//! Fills the templates.

use authlens_api::resolved::Stopped;
use authlens_api::words::counted;
use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, Error, UndefinedBehavior};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::chapter::Chapter;
use super::words::assignment;
use super::{assertions, outcomes, profiles, risk, scores};
use crate::escape::markup;

/// Raise it when a program that reads the page's data would have to change.
const FORMAT_VERSION: u32 = 1;

const TEMPLATES: [(&str, &str); 9] = [
    ("page.html", include_str!("templates/page.html")),
    ("section.html", include_str!("templates/section.html")),
    ("incomplete.html", include_str!("templates/incomplete.html")),
    ("measures.html", include_str!("templates/measures.html")),
    ("profiles.html", include_str!("templates/profiles.html")),
    ("axes.html", include_str!("templates/axes.html")),
    ("risk.html", include_str!("templates/risk.html")),
    ("outcomes.html", include_str!("templates/outcomes.html")),
    ("assertions.html", include_str!("templates/assertions.html")),
];

const STYLE: &str = concat!(
    include_str!("style/base.css"),
    include_str!("style/profiles.css"),
    include_str!("style/findings.css"),
    include_str!("style/outcomes.css"),
    include_str!("style/media.css"),
);

/// A part of the report that can stand by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Section {
    /// The verdict on each assertion, with who breaks it and how.
    Assertions,
    /// System Authority, Separation and Principal Authority, and how the configurations compare.
    Measures,
    /// The cheapest coalition, compromise and loss of each outcome.
    Risk,
}

impl Section {
    fn template(self) -> &'static str {
        match self {
            Section::Assertions => "assertions.html",
            Section::Measures => "measures.html",
            Section::Risk => "risk.html",
        }
    }
}

pub(super) struct Page<'a> {
    pub(super) chapters: Vec<Chapter<'a>>,
    /// The conditions of `--given`.
    pub(super) given: &'a [String],
    pub(super) stopped: Option<Stopped>,
    /// A section that stands by itself links to no other.
    pub(super) only: Option<Section>,
}

pub(super) fn render(page: &Page) -> Result<String, Error> {
    let mut environment = Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build()?);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_formatter(|out, _, value| {
        let text = value.to_string();
        Ok(out.write_str(&if value.is_safe() { text } else { markup(&text) })?)
    });
    for (name, source) in TEMPLATES {
        environment.add_template(name, source)?;
    }

    let chapters = page.chapters.iter().enumerate().map(|(number, chapter)| {
        let unweighted = chapter.model.outcomes.items().iter().filter(|outcome| outcome.weight == 0.0).count();
        json!({
            "source": chapter.source,
            "contents": ([
                counted(chapter.profiles.len(), "configuration"),
                counted(chapter.model.outcomes.len(), "outcome"),
                counted(chapter.model.assertions.len(), "assertion"),
            ].join(", ")),
            "has_choice": chapter.model.configs.len() > 1,
            "overrides": chapter.overrides.iter().map(|&set| assignment(chapter.model, set)).collect::<Vec<_>>(),
            "assumptions": chapter.model.assumptions(),
            "unweighted": (unweighted > 0).then(|| counted(unweighted, "outcome")),
            "remarks": chapter.remarks,
            "scores": scores::view(chapter, number),
            "risk": risk::view(chapter),
            "assertions": assertions::view(chapter, number),
        })
    });
    // A browser hashes the script after it has normalised the line ends.
    let script = concat!(include_str!("search.js"), include_str!("page.js")).replace("\r\n", "\n");
    let has_risk = page.chapters.iter().any(|chapter| !chapter.model.figures.is_empty());
    let context = json!({
        "format_version": FORMAT_VERSION,
        "release": env!("CARGO_PKG_VERSION"),
        "stopped": page.stopped.map(|stopped| stopped.to_string()),
        "given": page.given,
        "chapters": chapters.collect::<Vec<_>>(),
        "headline": assertions::headline(&page.chapters),
        "verdicts": assertions::tally(&page.chapters),
        "profiles": profiles::view(&page.chapters),
        // Without `<`, no text can end the element that holds it.
        "data": page.only.is_none().then(|| outcomes::data(&page.chapters).to_string().replace('<', "\\u003c")),
        "is_whole": page.only.is_none(),
        "section": page.only.map(Section::template),
        "has_risk": has_risk,
        "style": ([STYLE, if has_risk { include_str!("style/risk.css") } else { "" }].concat()),
        "script_hash": BASE64_STANDARD.encode(Sha256::digest(&script)),
        "script": script,
    });
    let template = if page.only.is_some() { "section.html" } else { "page.html" };
    Ok(environment.get_template(template)?.render(Serde(context))? + "\n")
}
