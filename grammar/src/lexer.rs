//! Text to tokens. Every byte is white space, a comment or part of some token, so lexing cannot fail.

use logos::Logos;

use crate::name::plain_name_length;

/// A token's kind. Its value is read from the text by whoever needs it.
#[rustfmt::skip]
#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\n\r\x0B\x0C]+")]
#[logos(skip(r"//[^\n\r]*", allow_greedy = true))]
pub enum Token {
    #[token("admit")] Admit,
    #[token("all")] All,
    #[token("and")] And,
    #[token("any")] Any,
    #[token("as")] As,
    #[token("assert")] Assert,
    #[token("attribute")] Attribute,
    #[token("bool")] Bool,
    #[token("by")] By,
    #[token("can")] Can,
    #[token("cannot")] Cannot,
    #[token("condition")] Condition,
    #[token("config")] Config,
    #[token("control")] Control,
    #[token("each")] Each,
    #[token("else")] Else,
    #[token("everyone")] Everyone,
    #[token("except")] Except,
    #[token("false")] False,
    #[token("group")] Group,
    #[token("implies")] Implies,
    #[token("import")] Import,
    #[token("in")] In,
    #[token("int")] Int,
    #[token("match")] Match,
    #[token("needs")] Needs,
    #[token("not")] Not,
    #[token("of")] Of,
    #[token("or")] Or,
    #[token("outcome")] Outcome,
    #[token("principal")] Principal,
    #[token("role")] Role,
    #[token("route")] Route,
    #[token("setting")] Setting,
    #[token("some")] Some,
    #[token("stage")] Stage,
    #[token("state")] State,
    #[token("survives")] Survives,
    #[token("true")] True,
    #[token("weight")] Weight,
    #[token("when")] When,
    #[token("(")] OpenParen,
    #[token(")")] CloseParen,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("..")] DotDot,
    #[token("|")] Bar,
    #[token("*")] Star,
    #[token("=")] Assign,
    #[token("=>")] Arrow,
    #[token("+=")] Add,
    #[token("-=")] Remove,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessOrEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterOrEqual,

    /// These words are names, except where no name could stand.
    Absence,
    Action,
    Chance,
    Cost,
    For,
    From,
    Routine,
    Table,
    Then,
    Var,
    Within,
    /// These are names, except before a brace that no name could stand before.
    Eventually,
    Unopposed,

    /// A name of ASCII characters.
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*(-[A-Za-z0-9_]+)*")] Name,
    /// Any other name without backticks.
    WideName,
    #[regex(r"`[^`\n\r]*`")] QuotedName,
    #[regex(r"[0-9]+(_[0-9]+)*")] Integer,
    #[regex(r"[0-9]+(_[0-9]+)*\.[0-9]+(_[0-9]+)*")] Fraction,
    /// `[12]`. One token in place of three, since generated models are mostly lists of instances.
    #[regex(r"\[[0-9]{1,9}\]")] Index,
    #[regex(r#""[^"\n\r]*""#)] String,

    /// Habits from other languages that can be reported and skipped.
    #[regex(r"#[^\n\r]*", allow_greedy = true)] HashComment,
    #[token("/*", skip_block_comment)] BlockComment,
    #[token(";")] Semicolon,
    /// Whatever else is not of this language.
    #[regex(r"&&|\|\||->|<>|=<|===|!==")] Stray,

    /// Never in the text: put before it, to have the parser read a lone condition or claim.
    StartCondition,
    StartClaim,
}

fn skip_block_comment(lexer: &mut logos::Lexer<'_, Token>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*/").map_or(rest.len(), |end| end + 2));
}

impl Token {
    /// These keywords occur nowhere else, which is what lets the parser recover at them.
    pub fn starts_declaration(self) -> bool {
        use Token::*;
        matches!(
            self,
            Import
                | Principal
                | Role
                | Group
                | Setting
                | Attribute
                | State
                | Config
                | Admit
                | Condition
                | Stage
                | Route
                | Outcome
                | Control
                | Assert
                | Table
                | Var
                | Action
                | Routine
        ) || self.starts_figure()
    }

    pub fn starts_figure(self) -> bool {
        matches!(self, Token::Cost | Token::Chance | Token::Absence)
    }

    pub(crate) fn opens(self) -> bool {
        matches!(self, Token::OpenParen | Token::OpenBracket | Token::OpenBrace)
    }

    pub(crate) fn closes(self) -> bool {
        matches!(self, Token::CloseParen | Token::CloseBracket | Token::CloseBrace)
    }

    pub fn is_name(self) -> bool {
        matches!(self, Token::Name | Token::WideName | Token::QuotedName)
    }

    /// No name may follow it.
    fn ends_operand(self) -> bool {
        use Token::*;
        let is_literal = matches!(self, True | False | Integer | Fraction | String);
        is_literal || self.is_name() || self.closes() || matches!(self, Index | Everyone | Star | Bool | Int)
    }

    /// Reported, and then read as white space.
    pub fn is_skipped(self) -> bool {
        matches!(self, Token::HashComment | Token::BlockComment | Token::Semicolon)
    }

    pub fn is_keyword(self) -> bool {
        (self as u8) <= (Token::When as u8)
    }
}

/// A token between its first byte and the byte after its last.
pub type Lexeme = (u32, Token, u32);

#[derive(Clone)]
pub struct Lexer<'a> {
    words: logos::Lexer<'a, Token>,
    /// `None` before the first token.
    previous: Option<Token>,
}

impl<'a> Lexer<'a> {
    /// `start` must be the start of a character.
    pub fn new(text: &'a str, start: u32) -> Self {
        let mut lexer = Token::lexer(text);
        lexer.bump(start as usize);
        Self { words: lexer, previous: None }
    }

    /// Lexes again from `start`, by Unicode's rules. `None` for white space.
    ///
    /// Keeping these rules out of the automaton keeps it small, and quick on ASCII.
    #[cold]
    fn wide(&mut self, start: usize) -> Option<Lexeme> {
        let text = self.words.source();
        let rest = &text[start..];
        let first = rest.chars().next()?;
        let (token, length) = match plain_name_length(rest) {
            0 => (Token::Stray, first.len_utf8()),
            length => (Token::WideName, length),
        };
        self.words = Self::new(text, (start + length) as u32).words;
        (!first.is_whitespace()).then_some((start as u32, token, (start + length) as u32))
    }

    /// Whether the word just read goes on with a character outside ASCII.
    fn word_continues(&self) -> bool {
        let rest = self.words.remainder();
        rest.strip_prefix('-').unwrap_or(rest).starts_with(unicode_ident::is_xid_continue)
    }

    #[cold]
    fn opens_brace(&self) -> bool {
        self.clone().word().is_some_and(|next| next.1 == Token::OpenBrace)
    }

    /// What a plain name is where no name could stand, or at the start.
    #[cold]
    fn contextual(&self) -> Token {
        use Token::*;
        let keyword = match self.words.slice() {
            "absence" => Absence,
            "action" => Action,
            "chance" => Chance,
            "cost" => Cost,
            "for" => For,
            "from" => From,
            "routine" => Routine,
            "table" => Table,
            "then" => Then,
            "var" => Var,
            "within" => Within,
            _ => return self.operator(),
        };
        if self.previous.is_some() {
            return keyword;
        }
        // At the start, only a declaration's heading makes it one.
        if keyword.starts_figure() {
            return if self.is_before_set() { keyword } else { Name };
        }
        let mut rest =
            Lexer { previous: Option::Some(if keyword == Routine { Routine } else { Comma }), ..self.clone() };
        let is_heading = match (keyword, rest.next().map(|next| next.1), rest.next().map(|next| next.1)) {
            (Var, Option::Some(Group), _) | (Routine, Option::Some(Action), _) => true,
            (Table, Option::Some(name), Option::Some(From))
            | (Var, Option::Some(name), Option::Some(Colon))
            | (Action, Option::Some(name), Option::Some(OpenParen | When | Assign | Then)) => name.is_name(),
            _ => false,
        };
        if is_heading { keyword } else { Name }
    }

    /// Whether a figure's set comes next. A name may have arguments or `within` after it too, but then no `=`.
    fn is_before_set(&self) -> bool {
        let mut rest = self.clone();
        match rest.word() {
            Some((_, Token::Everyone | Token::OpenBrace, _)) => true,
            Some((_, next, _)) if next.is_name() && rest.words.slice() != "within" => true,
            Some((_, Token::Name | Token::OpenParen, _)) => std::iter::from_fn(|| rest.word())
                .take_while(|next| !next.1.starts_declaration())
                .any(|next| next.1 == Token::Assign),
            _ => false,
        }
    }

    /// What a plain name is where an expression could start.
    #[inline]
    fn operator(&self) -> Token {
        use Token::{Config, Dot, Except, In, Outcome, Within};
        let keyword = match self.words.slice() {
            "eventually" => Token::Eventually,
            "unopposed" => Token::Unopposed,
            _ => return Token::Name,
        };
        let is_named_here = matches!(self.previous, Some(In | Except | Within | Dot | Outcome | Config));
        if !is_named_here && self.opens_brace() { keyword } else { Token::Name }
    }

    #[inline]
    fn word(&mut self) -> Option<Lexeme> {
        loop {
            let token = self.words.next()?;
            let span = self.words.span();
            if let Ok(token) = token {
                let is_suspect = matches!(self.words.source().as_bytes().get(span.end), Some(b'-' | 0x80..));
                if !(is_suspect && (token == Token::Name || token.is_keyword()) && self.word_continues()) {
                    return Some((span.start as u32, token, span.end as u32));
                }
            }
            if let Some(lexeme) = self.wide(span.start) {
                return Some(lexeme);
            }
        }
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    #[inline]
    fn next(&mut self) -> Option<Lexeme> {
        let (start, mut token, end) = self.word()?;
        if token == Token::Name {
            let is_no_place_for_a_name = self.previous.is_none_or(|it| it.ends_operand() || it == Token::Routine);
            token = if is_no_place_for_a_name { self.contextual() } else { self.operator() };
        }
        if !token.is_skipped() {
            self.previous = Some(token);
        }
        Some((start, token, end))
    }
}
