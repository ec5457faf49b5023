//! The one writer of `.auth` text. No name, comment or file name that it is given can change what a model means.
//!
//! ```
//! use authlens_grammar::write::{Declaration, Expr, Name, Notes, Writer};
//!
//! let mut writer = Writer::default();
//! writer.declare(&Declaration::Principal(Name::new("night shift")), &Notes::default());
//! let body = Expr::name("night shift");
//! writer.declare(&Declaration::Outcome { name: Name::new("open"), weight: 1, body }, &Notes::default());
//! assert_eq!(writer.finish(), "principal `night shift`\noutcome open = `night shift`\n");
//! ```

mod code;
mod expr;
mod name;
mod probability;

pub use code::{Code, Part};
pub use expr::{Expr, Value};
pub use name::Name;
pub use probability::Probability;

use crate::origin::Origin;
use crate::printable::is_unprintable;
use expr::separated;

const INDENT: &str = "    ";

#[derive(Clone, Debug)]
pub enum Declaration<'a> {
    /// A module of the standard library.
    Import(&'static str),
    /// Any other declaration.
    Code(Code),
    Principal(Name<'a>),
    Principals(Vec<Name<'a>>),
    Group {
        name: Name<'a>,
        is_var: bool,
        members: Vec<Name<'a>>,
    },
    /// An action that adds its one parameter to a var group, or removes it.
    Membership {
        name: Name<'a>,
        parameter: Name<'a>,
        group: Name<'a>,
        adds: bool,
        when: Option<Expr<'a>>,
        requirement: Expr<'a>,
    },
    /// An assertion that not even everyone can realise an outcome.
    Impossible {
        name: Name<'a>,
        outcome: Name<'a>,
    },
    BoolSetting {
        name: Name<'a>,
        default: bool,
    },
    BoolState(Name<'a>),
    Chance {
        principal: Name<'a>,
        probability: Probability,
    },
    Config {
        name: Name<'a>,
        settings: Vec<Commented<(Name<'a>, Value<'a>)>>,
    },
    Stage {
        name: Name<'a>,
        body: Expr<'a>,
    },
    Outcome {
        name: Name<'a>,
        weight: u64,
        body: Expr<'a>,
    },
    /// An outcome that any one of the alternatives reaches.
    Alternatives {
        name: Name<'a>,
        weight: u64,
        alternatives: Vec<Commented<Expr<'a>>>,
    },
}

/// A part of a declaration that has a line to itself.
#[derive(Clone, Debug)]
pub struct Commented<T> {
    pub part: T,
    pub comment: Option<String>,
}

/// The comments that the parser reads into the model.
#[derive(Clone, Debug, Default)]
pub struct Notes<'a> {
    /// Written as one `///` line.
    pub doc: Option<&'a str>,
    pub origin: Option<Origin<'a>>,
}

#[derive(Clone, Debug, Default)]
pub struct Writer {
    out: String,
}

impl Writer {
    /// A comment on a line of its own.
    pub fn comment(&mut self, text: &str) {
        self.remark("// ", text);
        self.out.push('\n');
    }

    /// What the model takes for granted. It must come before the first declaration.
    pub fn assumption(&mut self, text: &str) {
        self.remark(crate::assumption::MARK, text);
        self.out.push('\n');
    }

    /// [`Self::declare`], for a [`Code::new`].
    pub fn code(&mut self, template: &'static str, parts: &[&dyn Part], notes: &Notes) {
        self.declare(&Declaration::Code(Code::new(template, parts)), notes);
    }

    pub fn blank_line(&mut self) {
        self.out.push('\n');
    }

    pub fn declare(&mut self, declaration: &Declaration, notes: &Notes) {
        if let Some(doc) = notes.doc {
            self.remark("/// ", doc);
            self.out.push('\n');
        }
        let last_comment = self.text(declaration);
        match &notes.origin {
            None => self.end_line(last_comment),
            Some(origin) => {
                self.out.push(' ');
                origin.write(&mut self.out);
                self.out.push('\n');
                last_comment.into_iter().for_each(|comment| self.comment(comment));
            }
        }
    }

    pub fn finish(self) -> String {
        self.out
    }

    /// Leaves the last line open, and returns the comment that belongs on it.
    fn text<'d>(&mut self, declaration: &'d Declaration) -> Option<&'d str> {
        match declaration {
            Declaration::Import(module) => self.out.extend(["import \"std/", module, "\""]),
            Declaration::Code(code) => self.out.push_str(code.as_str()),
            Declaration::Principal(name) => self.heading("principal ", name, ""),
            Declaration::Principals(names) => {
                self.out.push_str("principal ");
                separated(names, ", ", &mut self.out, Name::write);
            }
            Declaration::Group { name, is_var, members } => {
                self.heading(if *is_var { "var group " } else { "group " }, name, " = {");
                separated(members, ", ", &mut self.out, Name::write);
                self.out.push('}');
            }
            Declaration::Membership { name, parameter, group, adds, when, requirement } => {
                self.heading("action ", name, "(");
                self.heading("", parameter, " in everyone)");
                for (word, expr) in when.iter().map(|when| (" when ", when)).chain([(" = ", requirement)]) {
                    self.out.push_str(word);
                    expr.write(&mut self.out);
                }
                self.heading(" then { ", group, if *adds { " += " } else { " -= " });
                self.heading("", parameter, " }");
            }
            Declaration::Impossible { name, outcome } => {
                self.heading("assert ", name, ": everyone cannot ");
                outcome.write(&mut self.out);
            }
            Declaration::BoolSetting { name, default } => {
                self.heading("setting ", name, ": bool = ");
                Value::Bool(*default).write(&mut self.out);
            }
            Declaration::BoolState(name) => self.heading("state ", name, ": bool"),
            Declaration::Chance { principal, probability } => {
                self.heading("chance ", principal, " = ");
                probability.write(&mut self.out);
            }
            Declaration::Config { name, settings } => {
                self.heading("config ", name, " {\n");
                for Commented { part: (setting, value), comment } in settings {
                    self.heading(INDENT, setting, " = ");
                    value.write(&mut self.out);
                    self.out.push(',');
                    self.end_line(comment.as_deref());
                }
                self.out.push('}');
            }
            Declaration::Stage { name, body } => {
                self.heading("stage ", name, " = ");
                body.write(&mut self.out);
            }
            Declaration::Outcome { name, weight, body } => {
                self.outcome_heading(name, *weight);
                self.out.push(' ');
                body.write(&mut self.out);
            }
            Declaration::Alternatives { name, weight, alternatives } => {
                self.outcome_heading(name, *weight);
                return self.alternatives(alternatives);
            }
        }
        None
    }

    fn alternatives<'d>(&mut self, alternatives: &'d [Commented<Expr>]) -> Option<&'d str> {
        if alternatives.is_empty() {
            self.out.push_str(" false");
        }
        let mut comment = None;
        for (position, alternative) in alternatives.iter().enumerate() {
            self.end_line(comment);
            self.out.extend([INDENT, if position == 0 { "" } else { "or " }]);
            // Nothing that can be written binds less tightly than `or`.
            alternative.part.write(&mut self.out);
            comment = alternative.comment.as_deref();
        }
        comment
    }

    fn heading(&mut self, before: &str, name: &Name, after: &str) {
        self.out.push_str(before);
        name.write(&mut self.out);
        self.out.push_str(after);
    }

    fn outcome_heading(&mut self, name: &Name, weight: u64) {
        self.heading("outcome ", name, "");
        if weight != 1 {
            self.out.push_str(" weight ");
            Value::Integer(weight).write(&mut self.out);
        }
        self.out.push_str(" =");
    }

    fn end_line(&mut self, comment: Option<&str>) {
        if let Some(comment) = comment {
            self.remark(" // ", comment);
        }
        self.out.push('\n');
    }

    /// A line break would end the comment, and let its text into the model.
    fn remark(&mut self, mark: &str, text: &str) {
        self.out.push_str(mark);
        self.out.extend(text.chars().map(|each| if is_unprintable(each) { ' ' } else { each }));
    }
}
