//! Reads the six sections of a policy, and checks that each name is declared.

use std::iter::Peekable;
use std::vec::IntoIter;

use authlens_grammar::source::{FileId, Sources, Span};
use authlens_grammar::{Diagnostic, printable, suggest};
use hashbrown::HashMap;

/// Roles and users are positions in their lists.
pub(super) struct Policy<'t> {
    pub(super) roles: Vec<Word<'t>>,
    pub(super) users: Vec<Word<'t>>,
    /// By role, ascending.
    pub(super) holders: Vec<Vec<usize>>,
    /// Those that revoke, and then those that assign.
    pub(super) rules: Vec<Rule>,
    pub(super) goal: (usize, Span),
}

pub(super) struct Rule {
    pub(super) span: Span,
    pub(super) administrator: usize,
    /// Each role that the user must hold, or must lack. `None` for a rule that revokes.
    pub(super) precondition: Option<Vec<(usize, bool)>>,
    pub(super) target: usize,
}

/// A name, or one other character. It is empty at the end of the file.
#[derive(Clone, Copy)]
pub(super) struct Word<'t> {
    pub(super) text: &'t str,
    pub(super) span: Span,
}

struct Parser<'t> {
    words: Peekable<IntoIter<Word<'t>>>,
    end: Word<'t>,
}

/// The roles or the users.
struct Declared<'t> {
    noun: &'static str,
    list: Vec<Word<'t>>,
    positions: HashMap<&'t str, usize>,
}

fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn words(text: &str, file: FileId) -> Vec<Word<'_>> {
    let (mut words, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let length = rest.find(|each| !is_name_part(each)).unwrap_or(rest.len()).max(first.len_utf8());
        let start = (text.len() - rest.len()) as u32;
        words.push(Word { text: &rest[..length], span: Span { file, start, end: start + length as u32 } });
        rest = rest[length..].trim_start();
    }
    words
}

pub(super) fn policy(sources: &Sources, file: FileId) -> Result<Policy<'_>, Diagnostic> {
    let words = words(sources.text(file), file);
    let end = Word { text: "", span: words.last().map_or(Span { file, start: 0, end: 0 }, |last| last.span) };
    let mut parser = Parser { words: words.into_iter().peekable(), end };
    let (roles, users) = (parser.declarations("Roles", "role")?, parser.declarations("Users", "user")?);
    let mut holders = vec![Vec::new(); roles.list.len()];
    for (user, role) in
        parser.tuples("UA", |parser, _| Ok((parser.member(&users, ",")?, parser.member(&roles, ">")?)))?
    {
        holders[role].push(user);
    }
    for users in &mut holders {
        users.sort_unstable();
        users.dedup();
    }
    let mut rules = parser.tuples("CR", |parser, span| {
        Ok(Rule {
            span,
            administrator: parser.member(&roles, ",")?,
            precondition: None,
            target: parser.member(&roles, ">")?,
        })
    })?;
    rules.extend(parser.tuples("CA", |parser, span| {
        let (administrator, precondition) = (parser.member(&roles, ",")?, Some(parser.precondition(&roles)?));
        Ok(Rule { span, administrator, precondition, target: parser.member(&roles, ">")? })
    })?);
    let heading = parser.expect("Goal")?;
    let goal = (parser.member(&roles, ";")?, heading.span);
    match parser.words.next() {
        Some(more) => Err(unexpected(more, "the end of the file")),
        None => Ok(Policy { roles: roles.list, users: users.list, holders, rules, goal }),
    }
}

fn unexpected(found: Word, wanted: &str) -> Diagnostic {
    let shown =
        if found.text.is_empty() { "the end of the file".to_owned() } else { format!("`{}`", printable(found.text)) };
    Diagnostic::error("invalid-arbac", format!("expected {wanted}, found {shown}")).at(found.span, "here").help(
        "a policy has the sections Roles, Users, UA, CR, CA and Goal, in this order, each ended by `;`, and no comments; \
         a name is made of ASCII letters, digits and `_`",
    )
}

impl<'t> Parser<'t> {
    fn skip(&mut self, text: &str) -> Option<Word<'t>> {
        self.words.next_if(|word| word.text.eq_ignore_ascii_case(text))
    }

    fn expect(&mut self, text: &str) -> Result<Word<'t>, Diagnostic> {
        self.skip(text).ok_or_else(|| unexpected(self.words.next().unwrap_or(self.end), &format!("`{text}`")))
    }

    fn name(&mut self, noun: &str) -> Result<Word<'t>, Diagnostic> {
        let word = self.words.next().unwrap_or(self.end);
        if word.text.starts_with(is_name_part) { Ok(word) } else { Err(unexpected(word, &format!("a {noun}"))) }
    }

    fn declarations(&mut self, heading: &str, noun: &'static str) -> Result<Declared<'t>, Diagnostic> {
        self.expect(heading)?;
        let mut declared = Declared { noun, list: Vec::new(), positions: HashMap::new() };
        while self.skip(";").is_none() {
            let word = self.name(noun)?;
            if declared.positions.try_insert(word.text, declared.list.len()).is_ok() {
                declared.list.push(word);
            }
            self.skip(",");
        }
        Ok(declared)
    }

    /// `read` is given the place of a tuple's `<`, and takes the rest.
    fn tuples<T>(
        &mut self,
        heading: &str,
        read: impl Fn(&mut Self, Span) -> Result<T, Diagnostic>,
    ) -> Result<Vec<T>, Diagnostic> {
        self.expect(heading)?;
        let mut tuples = Vec::new();
        while self.skip(";").is_none() {
            let opening =
                self.skip("<").ok_or_else(|| unexpected(self.words.next().unwrap_or(self.end), "`<` or `;`"))?;
            tuples.push(read(self, opening.span)?);
            self.skip(",");
        }
        Ok(tuples)
    }

    /// A declared name, and then `after`.
    fn member(&mut self, declared: &Declared, after: &str) -> Result<usize, Diagnostic> {
        let position = declared.find(self.name(declared.noun)?)?;
        self.expect(after).map(|_| position)
    }

    fn precondition(&mut self, roles: &Declared) -> Result<Vec<(usize, bool)>, Diagnostic> {
        let mut demands = Vec::new();
        loop {
            let (must_hold, role) = (self.skip("-").is_none(), self.name("role")?);
            let is_true = role.text == "TRUE"
                || role.text.eq_ignore_ascii_case("true") && !roles.positions.contains_key(role.text);
            if !(must_hold && is_true) {
                demands.push((roles.find(role)?, must_hold));
            }
            if self.skip("&").is_none() {
                return self.expect(",").map(|_| demands);
            }
        }
    }
}

impl Declared<'_> {
    fn find(&self, Word { text, span }: Word) -> Result<usize, Diagnostic> {
        self.positions.get(text).copied().ok_or_else(|| {
            let help = match suggest(text, self.list.iter().map(|word| word.text)) {
                Some(near) => format!("did you mean `{near}`? Letter case matters in a name"),
                None => format!("list it among the {}s", self.noun),
            };
            Diagnostic::error("invalid-arbac", format!("the {} `{text}` is not declared", self.noun))
                .at(span, "here")
                .help(help)
        })
    }
}
