//! Wording for a token that the grammar does not allow where it stands.

use super::{Goal, opens_declaration, starts_line, stray};
use crate::diagnostic::{Diagnostic, abridged, alternatives, quoted, suggest};
use crate::lexer::{Lexeme, Lexer, Token};
use crate::source::{FileId, Span};

#[rustfmt::skip]
const DECLARATIONS: [&str; 22] = [
    "principal", "role", "group", "setting", "state", "attribute", "config", "admit", "condition", "stage", "route",
    "outcome", "control", "assert", "table", "import", "var", "action", "routine", "cost", "chance", "absence",
];

pub(super) struct Unexpected<'a> {
    text: &'a str,
    file: FileId,
    goal: Goal,
    /// Terminals by their names in the grammar, without quotes.
    expected: Vec<&'a str>,
    /// `None` at the end of the text.
    found: Option<Lexeme>,
    /// The first token of the broken declaration.
    first: Option<Lexeme>,
    previous: Option<Lexeme>,
    /// The innermost bracket that is still open.
    open: Option<Lexeme>,
    /// The parser's own list of what it expected cannot tell this: it may already have closed the expression.
    is_in_expression: bool,
}

impl<'a> Unexpected<'a> {
    /// The broken declaration starts at `from`, and the token in question at `at`.
    pub(super) fn new(text: &'a str, file: FileId, goal: Goal, from: u32, at: u32, expected: &'a [String]) -> Self {
        let (mut first, mut previous, mut open) = (None, None, Vec::new());
        let mut is_in_expression = goal != Goal::File;
        for lexeme in Lexer::new(text, from).take_while(|lexeme| lexeme.0 < at).filter(|lexeme| !lexeme.1.is_skipped())
        {
            match lexeme.1 {
                _ if lexeme.1.opens() => open.push(lexeme),
                _ if lexeme.1.closes() => drop(open.pop()),
                Token::Admit | Token::When | Token::By | Token::Needs => is_in_expression = true,
                Token::Assign if open.is_empty() => {
                    use Token::{Action, Condition, Outcome, Route, Routine, Stage};
                    is_in_expression =
                        matches!(first, Some((_, Stage | Condition | Route | Outcome | Action | Routine, _)));
                }
                Token::Then => is_in_expression = false,
                _ => {}
            }
            first = first.or(Some(lexeme));
            previous = Some(lexeme);
        }
        let expected = expected.iter().map(|name| name.trim_matches('"')).collect();
        Self {
            text,
            file,
            goal,
            expected,
            found: Lexer::new(text, at).next(),
            first,
            previous,
            open: open.pop(),
            is_in_expression,
        }
    }

    pub(super) fn diagnose(&self) -> Diagnostic {
        let Some(found @ (start, token, end)) = self.found else { return self.unfinished() };
        if self.goal == Goal::File && opens_declaration(self.text, start, token, end) {
            return self.unfinished();
        }
        let (spelling, span) = (self.spelling(found), self.span(found));
        if token == Token::Stray {
            return stray::stray(spelling, span);
        }
        if self.is_in_expression && token == Token::Bar {
            return stray::stray(spelling, span);
        }
        if self.is_in_expression && token == Token::Assign && self.previous.is_some_and(|previous| previous.1.is_name())
        {
            return Diagnostic::error("foreign-syntax", "`=` does not compare").at(span, "here").help("write `==`");
        }
        if let Some(word) = self.word_with_leading_digit(found) {
            let text = abridged(self.spelling(word));
            if self.first.is_some_and(|first| first.1.starts_figure())
                && (token != Token::Integer || self.expects("FRACTION"))
            {
                return Diagnostic::error("syntax", format!("`{text}` is not a number"))
                    .at(self.span(word), "a number has only digits and a point")
                    .help("write it out, with no exponent and no unit, as in 0.000001");
            }
            return Diagnostic::error("syntax", format!("`{text}` is neither a name nor a number"))
                .at(self.span(word), "a plain name cannot start with a digit")
                .help(format!(
                    "put a name in backticks wherever it is used: `{text}`; write a number in decimal digits, with no unit"
                ));
        }
        if self.is_keyword_meant_as_name(token) {
            return Diagnostic::error(
                "keyword-as-name",
                format!("`{spelling}` is a keyword, so it cannot be a plain name"),
            )
            .at(span, "a name belongs here")
            .help(format!("choose another name, or put this one in backticks wherever it is used: `{spelling}`"));
        }
        let shown = if token == Token::QuotedName { quoted(spelling.trim_matches('`')) } else { quoted(spelling) };
        let wanted = if self.looks_like_new_declaration(found) { "a declaration".to_owned() } else { self.wanted() };
        let mut error = Diagnostic::error("syntax", format!("expected {wanted}, found {shown}")).at(span, "unexpected");
        if let Some(open) = self.open
            && matches!(token, Token::CloseParen | Token::CloseBracket | Token::CloseBrace)
            && !self.expects("NAME")
        {
            error = error.at(self.span(open), "this bracket is still open");
        }
        Diagnostic { help: self.advice(found), ..error }
    }

    fn unfinished(&self) -> Diagnostic {
        let last = self.previous.map_or(Span { file: self.file, start: 0, end: 0 }, |last| self.span(last));
        if let Some(open) = self.open
            && let Some(close) = [")", "]", "}"].into_iter().find(|close| self.expects(close))
        {
            return Diagnostic::error("unclosed-bracket", format!("this `{}` is never closed", self.spelling(open)))
                .at(self.span(open), "opened here")
                .help(format!("add the `{close}` that ends it"));
        }
        let message = match self.previous {
            Some(previous) => format!("expected {} after {}", self.wanted(), quoted(self.spelling(previous))),
            None => format!("expected {}, found nothing", self.wanted()),
        };
        Diagnostic { help: self.example(), ..Diagnostic::error("syntax", message).at(last, "it ends here") }
    }

    /// `0xAB12` or `2fa`, which the lexer splits in two. The parser may have stopped at either part.
    fn word_with_leading_digit(&self, found: Lexeme) -> Option<Lexeme> {
        let pairs = [self.previous.zip(Some(found)), Some(found).zip(Lexer::new(self.text, found.2).next())];
        pairs.into_iter().flatten().find_map(|pair| match pair {
            ((start, Token::Integer | Token::Fraction, middle), (next, Token::Name | Token::WideName, end))
                if middle == next =>
            {
                Some((start, Token::Name, end))
            }
            _ => None,
        })
    }

    fn is_keyword_meant_as_name(&self, found: Token) -> bool {
        use Token::*;
        let is_operator =
            |token| matches!(token, And | Or | Implies | Except | In | Of | When | By | Needs | Can | Cannot);
        let is_prefix = |token| {
            matches!(token, Any | All | Not | Some | Match | Each | Else | True | False | Everyone | Int | Bool)
        };
        // Where an operand or a type could stand, those words are more likely misplaced than meant as names.
        let is_misplaced = (is_operator(found)
            && (self.expects("everyone") || self.expects("true") || self.expects("*")))
            || (is_prefix(found) && self.expects("everyone"))
            || (found == Int && self.expects("bool"));
        found.is_keyword() && self.expects("NAME") && !is_misplaced
    }

    fn looks_like_new_declaration(&self, found: Lexeme) -> bool {
        self.expects("principal") && found.1.is_name() && starts_line(self.text, found.0)
    }

    /// What could stand here, in a few words.
    fn wanted(&self) -> String {
        let has = |name| self.expects(name);
        if has("match") {
            return "an expression".to_owned();
        }
        if has("everyone") {
            let wanted = match () {
                () if has("*") => "a claim",
                () if has("true") => "a set or a value",
                () if has("[") => "a set or a list in `[ ]`",
                () => "a set",
            };
            return wanted.to_owned();
        }
        if has("true") {
            return "a value".to_owned();
        }
        if has("bool") {
            return "a type".to_owned();
        }
        // Ways to make the last operand longer are many, and seldom what is missing.
        let extends_operand = |name: &str| match name {
            "." | "[" | "INDEX" | "(" | "of" | "in" | "except" | "within" | "for" | "implies" | "==" | "!=" | "<"
            | "<=" | ">" | ">=" => self.expected.len() > 2,
            _ => DECLARATIONS.contains(&name) || name.starts_with("START_") || name == "FRACTION",
        };
        let words = self.expected.iter().filter(|name| !extends_operand(name)).map(|&name| match name {
            "NAME" => "a name".to_owned(),
            "INTEGER" if has("FRACTION") => "a number".to_owned(),
            "INTEGER" => "an integer".to_owned(),
            "STRING" => "a path in double quotes".to_owned(),
            _ => quoted(name),
        });
        let wanted = alternatives(words.chain(has("principal").then(|| "a declaration".to_owned())));
        if wanted.is_empty() { "nothing more".to_owned() } else { wanted }
    }

    fn advice(&self, found: Lexeme) -> Option<String> {
        let spelling = self.spelling(found);
        let next = Lexer::new(self.text, found.2).next().map(|(_, next, _)| next);
        let previous = self.previous.map(|(_, previous, _)| previous);
        let declaration = self.first.map(|(_, first, _)| first);
        let keywords = self.expected.iter().copied().filter(|name| name.starts_with(|c: char| c.is_ascii_lowercase()));
        if found.1 == Token::Name
            && spelling.len() > 1
            && let Some(keyword) = suggest(spelling, keywords)
        {
            return Some(format!("did you mean `{keyword}`?"));
        }
        if self.looks_like_new_declaration(found) {
            return Some(format!("a declaration starts with one of: {}", DECLARATIONS.join(", ")));
        }
        let advice = match found.1 {
            Token::Assign if declaration == Some(Token::State) => {
                "a state has no default: narrow it with `admit`, or make it a `setting`"
            }
            Token::Assign if declaration == Some(Token::Var) && self.expects(":") => {
                "a var has a type, as in `var done: bool = false`; a set is `var group owners = {alice}`"
            }
            Token::Equal | Token::Colon if self.expects("=") => "write `=`",
            Token::Not if next == Some(Token::In) => "write `not x in s`",
            Token::Int if self.expects("bool") => "a variable needs a range, such as `0..1000`",
            Token::DotDot | Token::Integer if declaration.is_some_and(is_definition) && self.expects("int") => {
                "an integer parameter has the type `int`"
            }
            Token::Fraction => "only an outcome's weight, a cost, a chance and an absence may have a fraction",
            Token::String if self.expects("NAME") => "a name takes no quotes; an unusual one goes in backticks",
            Token::Of if previous == Some(Token::All) || previous == Some(Token::Any) => "leave out `of`: `any {a, b}`",
            Token::OpenBrace | Token::Everyone if self.expects("match") => {
                "say how many of the set must act: `any {a, b}`, `all {a, b}` or `2 of {a, b, c}`"
            }
            Token::CloseParen if previous == Some(Token::OpenParen) && !self.expects("match") => {
                "leave out the empty parentheses"
            }
            Token::Equal
            | Token::NotEqual
            | Token::Less
            | Token::LessOrEqual
            | Token::Greater
            | Token::GreaterOrEqual => {
                "a comparison has a variable on the left and one value on the right: `amount > 5 and amount < 9`"
            }
            _ if self.open.is_some() && self.expects(",") && (found.1.is_name() || starts_line(self.text, found.0)) => {
                "is a comma missing before this?"
            }
            _ => return self.example(),
        };
        Some(advice.to_owned())
    }

    /// A well-formed declaration of the kind that is broken.
    fn example(&self) -> Option<String> {
        let example = match (self.goal, self.first.map(|(_, first, _)| first)) {
            (Goal::Condition, _) => "shift == night and not outage",
            (Goal::Claim, _) => "wire needs 2 of everyone when not outage",
            (Goal::File, first) => match first? {
                Token::Import => "import \"lib.auth\" as lib",
                Token::Principal => "principal alice, teller[3]",
                Token::Role => "role bot, key[3]",
                Token::Group => "group staff = {alice, teller} except teller[1]",
                Token::Table => "table staff from \"staff.csv\" { \"User ID\" as id: principal, boss: member, site }",
                Token::Setting => "setting review: bool = true",
                Token::Attribute => "attribute amount: 0..1000 = 0",
                Token::State => "state shift: day | night",
                Token::Config => "config relaxed { review = false }",
                Token::Admit => "admit outage implies shift == night",
                Token::Condition => "condition large = amount > 100",
                Token::Stage => "stage approval(maker) = any manager except maker",
                Token::Route => "route counter when not outage = alice and any teller",
                Token::Outcome => "outcome wire weight 2 { amount = 500 } = alice and any teller",
                Token::Var => "var approved: bool = false",
                Token::Action | Token::Routine => "action push(d in dev) when not locked = d then { pushers += d }",
                Token::Control => "control bot by alice or bob",
                Token::Cost => "cost {alice, teller} = 5_000",
                Token::Chance => "chance teller = 0.05",
                Token::Absence => "absence everyone = 0.05",
                Token::Assert => "assert four_eyes: wire needs 2 of everyone",
                _ => return None,
            },
        };
        Some(format!("for example: `{example}`"))
    }

    fn expects(&self, terminal: &str) -> bool {
        self.expected.contains(&terminal)
    }

    fn spelling(&self, (start, _, end): Lexeme) -> &'a str {
        &self.text[start as usize..end as usize]
    }

    fn span(&self, (start, _, end): Lexeme) -> Span {
        Span { file: self.file, start, end }
    }
}

fn is_definition(token: Token) -> bool {
    matches!(token, Token::Stage | Token::Condition)
}
