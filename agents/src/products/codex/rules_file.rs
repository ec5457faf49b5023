//! A `.rules` file, from text to rules. It stands alone, needing only `shlex`.
//!
//! Such a file is a Starlark program. The part evaluated here is strings, f-strings, lists, tuples, `+`, indexing,
//! `split`, variables, `for`, comprehensions and `def`. A fault is `Invalid` only where Codex surely refuses the
//! file too; anything else that is not understood is `Unsupported`.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

const MOST_BYTES: usize = 2 << 20;
/// Of brackets, blocks, calls and lists within lists.
const DEEPEST: usize = 48;
/// A step is a value that is computed, or a byte or item that is copied or compared.
const MOST_STEPS: usize = 20_000_000;
const MOST_RULES: usize = 20_000;

const RULE_FUNCTIONS: [&str; 3] = ["prefix_rule", "network_rule", "host_executable"];
const STANDARD_FUNCTIONS: &str = "abs all any bool bytes chr dict dir enumerate fail float getattr hasattr hash int len \
                                  list max min ord range repr reversed sorted str tuple type zip";
const KEYWORDS: &str = "and break continue def elif else for if in lambda load not or pass return";
const RESERVED: &str = "as assert async await class del except finally from global import is nonlocal raise try while \
                        with yield";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ruling {
    Allow,
    Prompt,
    Forbidden,
}

#[derive(Debug, Default)]
pub(super) struct Rules {
    pub(super) prefixes: Vec<Prefix>,
    pub(super) hosts: Vec<(String, Ruling, Range<usize>)>,
    /// For a program's name, the only paths that count as it.
    pub(super) executables: HashMap<String, Vec<String>>,
}

#[derive(Clone, Debug)]
pub(super) struct Prefix {
    /// The alternatives for each word. Neither it nor any of them is empty.
    pub(super) pattern: Vec<Vec<String>>,
    pub(super) ruling: Ruling,
    /// The call of `prefix_rule`.
    pub(super) bytes: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trouble {
    Invalid,
    Unsupported,
}

/// The message quotes nothing from the file.
#[derive(Debug)]
pub(super) struct Fault {
    pub(super) trouble: Trouble,
    pub(super) at: usize,
    pub(super) message: &'static str,
}

type Parsed<T> = Result<T, Fault>;

pub(super) fn parse(text: &str) -> Result<Rules, Fault> {
    if text.len() > MOST_BYTES {
        return unsupported(0, "it is larger than 2 MiB");
    }
    let program = Parser { tokens: tokens(text)?, ..Parser::default() }.program()?;
    let mut machine = Machine::default();
    machine.run(&program)?;
    machine.check_examples()?;
    Ok(machine.rules)
}

impl Prefix {
    /// Whether a command matches, if its first word is taken to be `program`.
    pub(super) fn matches(&self, program: &str, words: &[String]) -> bool {
        let words = [program].into_iter().chain(words.iter().skip(1).map(String::as_str));
        let agreeing = self.pattern.iter().zip(words).take_while(|(choices, word)| choices.iter().any(|it| it == word));
        agreeing.count() == self.pattern.len()
    }
}

/// The name that a program given by its path also answers to.
pub(super) fn bare_name<'p>(path: &'p str, executables: &HashMap<String, Vec<String>>) -> Option<&'p str> {
    let (_, name) = path.rsplit_once('/')?;
    executables.get(name).is_none_or(|paths| paths.iter().any(|listed| listed == path)).then_some(name)
}

fn invalid<T>(at: usize, message: &'static str) -> Parsed<T> {
    Err(Fault { trouble: Trouble::Invalid, at, message })
}

fn unsupported<T>(at: usize, message: &'static str) -> Parsed<T> {
    Err(Fault { trouble: Trouble::Unsupported, at, message })
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|each| each == word)
}

// ---- Tokens

#[derive(Clone, Debug, PartialEq)]
enum Token<'t> {
    Name(&'t str),
    /// A keyword or punctuation.
    Sign(&'t str),
    Text(Rc<str>),
    Format(Rc<str>),
    Number(usize),
    Newline,
    Indent,
    Dedent,
    End,
}

fn tokens(text: &str) -> Parsed<Vec<(Token<'_>, Range<usize>)>> {
    let mut found: Vec<(Token, Range<usize>)> = Vec::new();
    let (mut at, mut line_start, mut brackets, mut indents) = (0, Some(0), 0usize, Vec::new());
    while let Some((rest, first)) = text.get(at..).and_then(|rest| Some((rest, rest.chars().next()?))) {
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let gap = match first {
            ' ' => 1,
            '\r' if rest.starts_with("\r\n") => 1,
            '#' => match rest.split_at(until(|each| each == '\n')).0 {
                comment if comment.trim_end_matches('\r').contains('\r') => {
                    return unsupported(at, "a line ends in a lone carriage return");
                }
                comment => comment.len(),
            },
            '\\' if rest.starts_with("\\\n") => 2,
            '\\' if rest.starts_with("\\\r\n") => 3,
            '\t' | '\r' => match rest.split_at(until(|each| !" \t\r".contains(each))) {
                (blank, after) if line_start.is_some() && (after.is_empty() || after.starts_with(['\n', '#'])) => {
                    blank.len()
                }
                _ => return invalid(at, "tabs and lone carriage returns are not allowed"),
            },
            '\n' if brackets > 0 => 1,
            '\n' => {
                found.extend(line_start.is_none().then_some((Token::Newline, at..at)));
                line_start = Some(at + 1);
                1
            }
            _ => 0,
        };
        if gap > 0 {
            at += gap;
            continue;
        }
        if let Some(width) = line_start.take().map(|start| at - start) {
            if width > indents.last().copied().unwrap_or(0) {
                indents.push(width);
                found.push((Token::Indent, at..at));
            }
            while indents.pop_if(|open| *open > width).is_some() {
                found.push((Token::Dedent, at..at));
            }
            if width != indents.last().copied().unwrap_or(0) {
                return invalid(at, "the indentation matches no line above");
            }
        }
        let (word, after) = rest.split_at(until(|each| !each.is_ascii_alphanumeric() && each != '_'));
        let (token, length) = if after.starts_with(['"', '\'']) && matches!(word, "" | "r" | "f" | "fr") {
            let (value, length) = string(after, word.ends_with('r'), at)?;
            (if word.starts_with('f') { Token::Format(value) } else { Token::Text(value) }, word.len() + length)
        } else if after.starts_with(['"', '\'']) && matches!(word, "b" | "br" | "rb") {
            return unsupported(at, "it has a byte string");
        } else if first.is_ascii_digit() {
            (Token::Number(word.parse().or_else(|_| unsupported(at, "it has a number of this form"))?), word.len())
        } else if is_among(RESERVED, word) {
            return invalid(at, "this word is reserved");
        } else if !word.is_empty() {
            (if is_among(KEYWORDS, word) { Token::Sign(word) } else { Token::Name(word) }, word.len())
        } else if "()[]{},;:.=+-*/%<>!&|^~".contains(first) {
            brackets =
                (brackets + usize::from("([{".contains(first))).saturating_sub(usize::from(")]}".contains(first)));
            let is_pair = "=+-*/%<>!&|^".contains(first) && rest.as_bytes().get(1) == Some(&b'=');
            let (sign, _) = rest.split_at(1 + usize::from(is_pair));
            (Token::Sign(sign), sign.len())
        } else {
            return invalid(at, "this character is not Starlark");
        };
        found.push((token, at..at + length));
        at += length;
    }
    found.extend(line_start.is_none().then_some((Token::Newline, at..at)));
    found.extend(indents.iter().map(|_| Token::Dedent).chain([Token::End]).map(|token| (token, at..at)));
    Ok(found)
}

/// The value and the length of the string that `text` starts with.
fn string(text: &str, is_raw: bool, at: usize) -> Parsed<(Rc<str>, usize)> {
    let quote = ["\"\"\"", "'''", "\""].into_iter().find(|quote| text.starts_with(quote)).unwrap_or("'");
    let mut rest = text.strip_prefix(quote).unwrap_or_default().chars();
    let mut value = String::new();
    while !rest.as_str().starts_with(quote) {
        match rest.next() {
            Some('\r') => {}
            Some('\\') => match rest.next() {
                Some(quoted @ ('"' | '\'')) => value.push(quoted),
                Some(other) if is_raw => value.extend(['\\', other]),
                Some('\n') | None => {}
                Some('\r') if rest.as_str().starts_with('\n') => drop(rest.next()),
                Some(kind @ ('x' | 'u' | 'U' | '0'..='7')) => {
                    let digits =
                        rest.as_str().get(..[('x', 2), ('u', 4)].iter().find(|it| it.0 == kind).map_or(0, |it| it.1));
                    let digits = digits.filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()));
                    match digits
                        .and_then(|digits| Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?, digits)))
                    {
                        Some((character, digits)) => {
                            value.push(character);
                            rest.nth(digits.len() - 1);
                        }
                        None => return unsupported(at, "it has an escape of this form"),
                    }
                }
                Some(other) => {
                    match "\\abfnrtv".chars().zip("\\\x07\x08\x0C\n\r\t\x0B".chars()).find(|it| it.0 == other) {
                        Some((_, meant)) => value.push(meant),
                        None => value.extend(['\\', other]),
                    }
                }
            },
            Some(character) if character != '\n' || quote.len() == 3 => value.push(character),
            _ => return invalid(at, "a string is not closed"),
        }
    }
    Ok((value.into(), text.len() - rest.as_str().len() + quote.len()))
}

// ---- Syntax

struct Expression<'t> {
    bytes: Range<usize>,
    form: Form<'t>,
}

enum Form<'t> {
    Constant(Value),
    Name(&'t str),
    /// Literal text, each piece followed by a variable's name or by nothing.
    Format(Vec<(String, Option<String>)>),
    Sequence {
        items: Vec<Expression<'t>>,
        is_list: bool,
    },
    Sum(Vec<Expression<'t>>),
    Index(Box<[Expression<'t>; 2]>),
    Split(Box<Expression<'t>>, Option<Rc<str>>),
    Comprehension(Box<Expression<'t>>, Vec<Loop<'t>>),
    Call(&'t str, Vec<(Option<&'t str>, Expression<'t>)>),
}

struct Loop<'t> {
    names: Vec<&'t str>,
    over: Expression<'t>,
}

enum Statement<'t> {
    Evaluate(Option<&'t str>, Expression<'t>),
    For(Loop<'t>, Vec<Statement<'t>>),
    Define(&'t str, Vec<(&'t str, Option<Expression<'t>>)>, Vec<Statement<'t>>),
    Return(Option<Expression<'t>>),
}

#[derive(Default)]
struct Parser<'t> {
    tokens: Vec<(Token<'t>, Range<usize>)>,
    position: usize,
    depth: usize,
    is_in_function: bool,
    /// Starlark refuses an unknown name even in code that never runs.
    bound: HashSet<&'t str>,
    used: Vec<(&'t str, usize)>,
}

impl<'t> Parser<'t> {
    fn program(mut self) -> Parsed<Vec<Statement<'t>>> {
        let statements = self.statements(&Token::End)?;
        let is_known =
            |name| self.bound.contains(name) || RULE_FUNCTIONS.contains(&name) || is_among(STANDARD_FUNCTIONS, name);
        match self.used.iter().find(|(name, _)| !is_known(name)) {
            Some(&(_, at)) => invalid(at, "this name is not defined"),
            None => Ok(statements),
        }
    }

    fn peek(&self, ahead: usize) -> &Token<'t> {
        self.tokens.get(self.position + ahead).map_or(&Token::End, |(token, _)| token)
    }

    fn at(&self) -> usize {
        self.tokens.get(self.position).or(self.tokens.last()).map_or(0, |(_, bytes)| bytes.start)
    }

    fn since(&self, start: usize, form: Form<'t>) -> Expression<'t> {
        let last = self.tokens.get(self.position.saturating_sub(1));
        Expression { bytes: start..last.map_or(start, |(_, bytes)| bytes.end), form }
    }

    fn take(&mut self, token: &Token) -> bool {
        let is_next = self.peek(0) == token;
        self.position += usize::from(is_next);
        is_next
    }

    fn take_sign(&mut self, sign: &str) -> bool {
        self.take(&Token::Sign(sign))
    }

    /// The fault for an unexpected token. `starlark` are the signs that the whole language allows here.
    fn stray<T>(&self, starlark: &str) -> Parsed<T> {
        match self.peek(0) {
            Token::Sign(sign) if is_among(starlark, sign) => unsupported(self.at(), "it uses this part of Starlark"),
            _ => invalid(self.at(), "the syntax is not Starlark"),
        }
    }

    fn expect(&mut self, sign: &str, starlark: &str) -> Parsed<()> {
        if self.take_sign(sign) { Ok(()) } else { self.stray(starlark) }
    }

    fn new_name(&mut self, starlark: &str) -> Parsed<&'t str> {
        let &Token::Name(name) = self.peek(0) else { return self.stray(starlark) };
        if RULE_FUNCTIONS.contains(&name) || is_among("True False None", name) {
            return unsupported(self.at(), "it redefines a built-in name");
        }
        self.position += 1;
        self.bound.insert(name);
        Ok(name)
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > DEEPEST { unsupported(self.at(), "it is nested too deeply") } else { Ok(()) }
    }

    /// Items up to `close`, with commas between them and maybe one after.
    fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.take_sign(close) {
            items.push(item(self)?);
            if !self.take_sign(",") {
                self.expect(close, "")?;
                break;
            }
        }
        Ok(items)
    }

    fn statements(&mut self, end: &Token) -> Parsed<Vec<Statement<'t>>> {
        let mut statements = Vec::new();
        while !self.take(end) {
            if self.take_sign("for") {
                statements.push(Statement::For(self.loop_head()?, self.block()?));
            } else if self.take_sign("def") {
                statements.push(self.definition()?);
            } else {
                statements.extend(self.line()?);
            }
        }
        Ok(statements)
    }

    fn block(&mut self) -> Parsed<Vec<Statement<'t>>> {
        self.expect(":", "- ,")?;
        if !self.take(&Token::Newline) {
            return self.line();
        }
        self.deepen()?;
        let statements = if self.take(&Token::Indent) { self.statements(&Token::Dedent) } else { self.stray("") };
        self.depth -= 1;
        statements
    }

    fn definition(&mut self) -> Parsed<Statement<'t>> {
        if self.is_in_function {
            return unsupported(self.at(), "it defines a function within another");
        }
        let name = self.new_name("")?;
        let (outer, used_before) = (std::mem::take(&mut self.bound), self.used.len());
        self.expect("(", "")?;
        let (mut seen, mut had_default) = (HashSet::new(), false);
        let parameters = self.separated(")", |parser| {
            let name = parser.new_name("* /")?;
            if parser.peek(0) == &Token::Sign(":") {
                return parser.stray(":");
            }
            let default = parser.take_sign("=").then(|| parser.expression()).transpose()?;
            if !seen.insert(name) || had_default && default.is_none() {
                return invalid(parser.at(), "a parameter is repeated or out of order");
            }
            had_default = default.is_some();
            Ok((name, default))
        })?;
        self.is_in_function = true;
        let body = self.block()?;
        self.is_in_function = false;
        let (locals, used) = (std::mem::replace(&mut self.bound, outer), self.used.split_off(used_before));
        self.used.extend(used.into_iter().filter(|(name, _)| !locals.contains(name)));
        Ok(Statement::Define(name, parameters, body))
    }

    fn line(&mut self) -> Parsed<Vec<Statement<'t>>> {
        let mut statements = Vec::new();
        loop {
            if self.is_in_function && self.take_sign("return") {
                let has_value = !matches!(self.peek(0), Token::Newline | Token::Sign(";"));
                statements.push(Statement::Return(has_value.then(|| self.expression()).transpose()?));
            } else if !self.take_sign("pass") {
                let is_assignment = matches!((self.peek(0), self.peek(1)), (Token::Name(_), Token::Sign("=")));
                let name = is_assignment.then(|| self.new_name("")).transpose()?;
                self.position += usize::from(is_assignment);
                statements.push(Statement::Evaluate(name, self.expression()?));
            }
            let goes_on = self.take_sign(";");
            if self.take(&Token::Newline) {
                return Ok(statements);
            } else if (self.peek(0), self.peek(1)) == (&Token::Sign(","), &Token::Newline) {
                return invalid(self.at(), "a comma follows the statement");
            } else if !goes_on {
                return self.stray(", = : += -= *= /= %= &= |= ^=");
            }
        }
    }

    fn loop_head(&mut self) -> Parsed<Loop<'t>> {
        let mut names = vec![self.new_name("( [")?];
        while self.take_sign(",") {
            names.push(self.new_name("( [ in")?);
        }
        self.expect("in", "[ .")?;
        Ok(Loop { names, over: self.expression()? })
    }

    fn expression(&mut self) -> Parsed<Expression<'t>> {
        const OPERATORS: &str = "if and or not in - * / % < > <= >= == != & | ^ (";
        let (start, depth) = (self.at(), self.depth);
        self.deepen()?;
        let first = self.term()?;
        let mut rest = Vec::new();
        while self.take_sign("+") {
            self.depth = depth + 1;
            rest.push(self.term()?);
        }
        self.depth = depth;
        match self.peek(0) {
            Token::Sign(sign) if is_among(OPERATORS, sign) => self.stray(OPERATORS),
            _ if rest.is_empty() => Ok(first),
            _ => Ok(self.since(start, Form::Sum([first].into_iter().chain(rest).collect()))),
        }
    }

    fn term(&mut self) -> Parsed<Expression<'t>> {
        let start = self.at();
        let mut form = self.operand()?;
        loop {
            let subject = self.since(start, form);
            form = if self.take_sign("[") {
                if self.peek(0) == &Token::Sign(":") {
                    return self.stray(":");
                }
                let position = self.expression()?;
                self.expect("]", ": ,")?;
                Form::Index(Box::new([subject, position]))
            } else if self.take_sign(".") {
                let (separator, length) = match [0, 1, 2, 3].map(|ahead| self.peek(ahead)) {
                    [Token::Name("split"), Token::Sign("("), Token::Sign(")"), _] => (None, 3),
                    [Token::Name("split"), Token::Sign("("), Token::Text(text), Token::Sign(")")]
                        if !text.is_empty() =>
                    {
                        (Some(text.clone()), 4)
                    }
                    _ => return unsupported(self.at(), "it calls this method"),
                };
                self.position += length;
                Form::Split(Box::new(subject), separator)
            } else {
                return Ok(subject);
            };
            self.deepen()?;
        }
    }

    fn operand(&mut self) -> Parsed<Form<'t>> {
        let (token, at) = (self.peek(0).clone(), self.at());
        self.position += 1;
        Ok(match token {
            Token::Text(text) => Form::Constant(Value::Text(text)),
            Token::Number(number) => Form::Constant(Value::Number(number)),
            Token::Format(text) => Form::Format(format_pieces(&text, at)?),
            Token::Name("True" | "False" | "None") => Form::Constant(Value::Other),
            Token::Name(name) => {
                self.used.push((name, at));
                if self.take_sign("(") { Form::Call(name, self.arguments()?) } else { Form::Name(name) }
            }
            Token::Sign("[") if self.take_sign("]") => Form::Sequence { items: Vec::new(), is_list: true },
            Token::Sign("(") if self.take_sign(")") => Form::Sequence { items: Vec::new(), is_list: false },
            Token::Sign(open @ ("[" | "(")) => self.bracketed(open == "[")?,
            _ => {
                self.position -= 1;
                return self.stray("{ - + ~ * . not lambda if load break continue");
            }
        })
    }

    fn bracketed(&mut self, is_list: bool) -> Parsed<Form<'t>> {
        let close = if is_list { "]" } else { ")" };
        let first = self.expression()?;
        if self.take_sign(",") {
            let items = [first].into_iter().chain(self.separated(close, Self::expression)?).collect();
            return Ok(Form::Sequence { items, is_list });
        }
        let mut loops = Vec::new();
        while is_list && self.take_sign("for") {
            loops.push(self.loop_head()?);
        }
        self.expect(close, "")?;
        Ok(match (is_list, loops.is_empty()) {
            (false, _) => first.form,
            (true, true) => Form::Sequence { items: vec![first], is_list },
            (true, false) => Form::Comprehension(Box::new(first), loops),
        })
    }

    fn arguments(&mut self) -> Parsed<Vec<(Option<&'t str>, Expression<'t>)>> {
        let mut named = HashSet::new();
        self.separated(")", |parser| {
            let name = match (parser.peek(0), parser.peek(1)) {
                (&Token::Name(name), Token::Sign("=")) => Some(name),
                (Token::Sign("*"), _) => return parser.stray("*"),
                _ => None,
            };
            if !name.map_or(named.is_empty(), |name| named.insert(name)) {
                return invalid(parser.at(), "an argument is repeated or out of order");
            }
            parser.position += if name.is_some() { 2 } else { 0 };
            Ok((name, parser.expression()?))
        })
    }
}

fn format_pieces(text: &str, at: usize) -> Parsed<Vec<(String, Option<String>)>> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_');
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some((before, (name, after))) =
        rest.split_once('{').and_then(|(before, inside)| Some((before, inside.split_once('}')?)))
    {
        pieces.push((before.to_owned(), Some(name.to_owned())));
        rest = after;
    }
    pieces.push((rest.to_owned(), None));
    let is_simple = pieces.iter().all(|(text, name)| !text.contains(['{', '}']) && name.as_deref().is_none_or(is_name));
    if is_simple { Ok(pieces) } else { unsupported(at, "it has an f-string of this form") }
}

// ---- Evaluation

#[derive(Clone)]
enum Value {
    Text(Rc<str>),
    Number(usize),
    Sequence {
        items: Rc<[Value]>,
        is_list: bool,
        depth: usize,
    },
    /// A position among the machine's functions.
    Function(usize),
    /// `True`, `False` or `None`, which no rule takes.
    Other,
}

#[derive(Clone)]
struct Function<'p> {
    names: Rc<[&'p str]>,
    defaults: Rc<[Option<Value>]>,
    body: &'p [Statement<'p>],
}

#[derive(Default)]
struct Machine<'p> {
    rules: Rules,
    /// A rule's position, a command, and whether the rule must match it.
    examples: Vec<(usize, Vec<String>, bool)>,
    globals: HashMap<&'p str, Value>,
    /// The variables of the running function and of the comprehensions within it, the innermost last.
    scopes: Vec<HashMap<&'p str, Value>>,
    functions: Vec<Function<'p>>,
    steps: usize,
    depth: usize,
    /// The start of the latest expression.
    at: usize,
}

impl<'p> Machine<'p> {
    fn spend(&mut self, steps: usize) -> Parsed<()> {
        self.steps = self.steps.saturating_add(steps);
        let is_over = self.steps > MOST_STEPS || self.rules.prefixes.len() + self.rules.hosts.len() > MOST_RULES;
        if is_over { unsupported(self.at, "it computes too much") } else { Ok(()) }
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.spend(16)?;
        self.depth += 1;
        let done = if self.depth > DEEPEST { unsupported(self.at, "it is nested too deeply") } else { work(self) };
        self.depth -= 1;
        done
    }

    fn set(&mut self, name: &'p str, value: Value) -> Parsed<()> {
        self.scopes.last_mut().unwrap_or(&mut self.globals).insert(name, value);
        self.spend(name.len())
    }

    fn get(&mut self, name: &str) -> Parsed<Value> {
        self.spend(name.len())?;
        let found = self.scopes.iter().rev().chain([&self.globals]).find_map(|scope| scope.get(name));
        match found {
            Some(value) => Ok(value.clone()),
            None if RULE_FUNCTIONS.contains(&name) || is_among(STANDARD_FUNCTIONS, name) => {
                unsupported(self.at, "it uses this built-in function")
            }
            None => invalid(self.at, "this name has no value yet"),
        }
    }

    /// Gives the value of a `return`, if one is reached.
    fn run(&mut self, statements: &'p [Statement<'p>]) -> Parsed<Option<Value>> {
        for statement in statements {
            self.spend(16)?;
            match statement {
                Statement::Evaluate(name, expression) => {
                    let value = self.evaluate(expression)?;
                    name.map(|name| self.set(name, value)).transpose()?;
                }
                Statement::For(head, body) => {
                    for item in self.iterate(&head.over)?.iter() {
                        self.bind(&head.names, item)?;
                        if let Some(returned) = self.nested(|machine| machine.run(body))? {
                            return Ok(Some(returned));
                        }
                    }
                }
                Statement::Define(name, parameters, body) => {
                    self.spend(64 * (parameters.len() + 1))?;
                    let defaults = parameters.iter().map(|(_, default)| default.as_ref());
                    let defaults =
                        defaults.map(|it| it.map(|it| self.evaluate(it)).transpose()).collect::<Parsed<_>>()?;
                    self.set(name, Value::Function(self.functions.len()))?;
                    self.functions.push(Function { names: parameters.iter().map(|it| it.0).collect(), defaults, body });
                }
                Statement::Return(value) => {
                    return value.as_ref().map_or(Ok(Value::Other), |it| self.evaluate(it)).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn iterate(&mut self, over: &'p Expression<'p>) -> Parsed<Rc<[Value]>> {
        match self.evaluate(over)? {
            Value::Sequence { items, .. } => Ok(items),
            _ => invalid(over.bytes.start, "a loop needs a list"),
        }
    }

    fn bind(&mut self, names: &[&'p str], item: &Value) -> Parsed<()> {
        match (names, item) {
            ([name], _) => self.set(name, item.clone()),
            (_, Value::Sequence { items, .. }) if items.len() == names.len() => {
                names.iter().zip(items.iter()).try_for_each(|(name, item)| self.set(name, item.clone()))
            }
            _ => invalid(self.at, "an item does not fit the loop's variables"),
        }
    }

    fn sequence(&mut self, items: Vec<Value>, is_list: bool) -> Parsed<Value> {
        self.spend(8 * items.len())?;
        let inner = items.iter().map(|item| if let Value::Sequence { depth, .. } = item { *depth } else { 0 });
        match inner.max().unwrap_or(0) + 1 {
            depth if depth > DEEPEST => unsupported(self.at, "it is nested too deeply"),
            depth => Ok(Value::Sequence { items: items.into(), is_list, depth }),
        }
    }

    fn evaluate(&mut self, expression: &'p Expression<'p>) -> Parsed<Value> {
        self.at = expression.bytes.start;
        self.nested(|machine| machine.compute(expression))
    }

    fn compute(&mut self, Expression { bytes, form }: &'p Expression<'p>) -> Parsed<Value> {
        match form {
            Form::Constant(value) => Ok(value.clone()),
            Form::Name(name) => self.get(name),
            Form::Format(pieces) => self.format(pieces),
            Form::Sequence { items, is_list } => {
                let items = items.iter().map(|item| self.evaluate(item)).collect::<Parsed<_>>()?;
                self.sequence(items, *is_list)
            }
            Form::Sum(terms) => {
                let mut sum = None;
                for term in terms {
                    let value = self.evaluate(term)?;
                    sum = Some(if let Some(sum) = sum { self.add(sum, value)? } else { value });
                }
                Ok(sum.unwrap_or(Value::Other))
            }
            Form::Index(parts) => match (self.evaluate(&parts[0])?, self.evaluate(&parts[1])?) {
                (Value::Sequence { items, .. }, Value::Number(position)) => {
                    items.get(position).cloned().map_or(invalid(bytes.start, "an index is out of range"), Ok)
                }
                (Value::Sequence { .. }, Value::Text(_)) => {
                    invalid(bytes.start, "a comma is missing between two lists")
                }
                _ => unsupported(bytes.start, "it has an index of this form"),
            },
            Form::Split(subject, separator) => {
                let Value::Text(text) = self.evaluate(subject)? else {
                    return invalid(bytes.start, "`split` needs a string");
                };
                self.spend(8 * text.len() + separator.as_deref().map_or(0, str::len))?;
                let words: Vec<&str> = separator
                    .as_deref()
                    .map_or_else(|| text.split_whitespace().collect(), |by| text.split(by).collect());
                self.sequence(words.into_iter().map(|word| Value::Text(word.into())).collect(), true)
            }
            Form::Comprehension(item, loops) => {
                let mut items = Vec::new();
                self.scopes.push(HashMap::new());
                self.comprehend(item, loops, &mut items)?;
                self.scopes.pop();
                self.sequence(items, true)
            }
            Form::Call(name, arguments) => {
                let given = arguments.iter().map(|(name, value)| Ok((*name, self.evaluate(value)?)));
                let given = given.collect::<Parsed<_>>()?;
                self.at = bytes.start;
                self.call(name, given, bytes)
            }
        }
    }

    fn format(&mut self, pieces: &[(String, Option<String>)]) -> Parsed<Value> {
        let mut whole = String::new();
        for (text, name) in pieces {
            let value = match name.as_deref().map(|name| self.get(name)).transpose()? {
                Some(Value::Text(value)) => value,
                Some(_) => return unsupported(self.at, "it formats a value that is no string"),
                None => Rc::default(),
            };
            self.spend(text.len() + value.len())?;
            whole.extend([text.as_str(), &value]);
        }
        Ok(Value::Text(whole.into()))
    }

    fn add(&mut self, left: Value, right: Value) -> Parsed<Value> {
        match (left, right) {
            (Value::Text(left), Value::Text(right)) => {
                self.spend(left.len() + right.len())?;
                Ok(Value::Text([&*left, &*right].concat().into()))
            }
            (Value::Sequence { items, is_list, .. }, Value::Sequence { items: more, is_list: is_too, .. })
                if is_list == is_too =>
            {
                self.sequence([&*items, &*more].concat(), is_list)
            }
            (Value::Number(_), _) | (_, Value::Number(_)) => unsupported(self.at, "it does arithmetic"),
            _ => invalid(self.at, "`+` joins values of different types"),
        }
    }

    fn comprehend(&mut self, item: &'p Expression<'p>, loops: &'p [Loop<'p>], items: &mut Vec<Value>) -> Parsed<()> {
        let Some((head, inner)) = loops.split_first() else {
            return self.evaluate(item).map(|value| items.push(value));
        };
        self.iterate(&head.over)?.iter().try_for_each(|each| {
            self.bind(&head.names, each)?;
            self.nested(|machine| machine.comprehend(item, inner, items))
        })
    }

    /// The arguments in the order of `names`.
    fn arrange(&mut self, names: &[&str], given: Vec<(Option<&str>, Value)>) -> Parsed<Vec<Option<Value>>> {
        let mut slots = vec![None; names.len()];
        for (position, (name, value)) in given.into_iter().enumerate() {
            self.spend(name.map_or(0, |name| name.len().saturating_mul(names.len())))?;
            let position = name.map_or(Some(position), |name| names.iter().position(|own| *own == name));
            match position.and_then(|position| slots.get_mut(position)) {
                Some(slot @ None) => *slot = Some(value),
                _ => return invalid(self.at, "the function takes no such argument"),
            }
        }
        Ok(slots)
    }

    fn call(&mut self, name: &str, given: Vec<(Option<&str>, Value)>, bytes: &Range<usize>) -> Parsed<Value> {
        match name {
            "prefix_rule" => self.prefix_rule(given, bytes)?,
            "network_rule" => self.network_rule(given, bytes)?,
            "host_executable" => self.host_executable(given)?,
            _ => {
                let position = if let Value::Function(position) = self.get(name)? { Some(position) } else { None };
                let Some(function) = position.and_then(|position| self.functions.get(position)).cloned() else {
                    return invalid(self.at, "this is not a function");
                };
                let values = self.arrange(&function.names, given)?;
                let outer = std::mem::replace(&mut self.scopes, vec![HashMap::new()]);
                for ((name, default), value) in function.names.iter().zip(function.defaults.iter()).zip(values) {
                    let Some(value) = value.or(default.clone()) else {
                        return invalid(self.at, "an argument is missing");
                    };
                    self.set(name, value)?;
                }
                let returned = self.run(function.body)?;
                self.scopes = outer;
                return Ok(returned.unwrap_or(Value::Other));
            }
        }
        Ok(Value::Other)
    }

    // ---- Codex's three functions

    fn text(&mut self, value: Option<&Value>, otherwise: &'static str) -> Parsed<String> {
        let Some(Value::Text(text)) = value else { return invalid(self.at, otherwise) };
        self.spend(text.len() + 16)?;
        Ok(text.to_string())
    }

    fn list(&self, value: Option<&Value>, otherwise: &'static str) -> Parsed<Rc<[Value]>> {
        match value {
            Some(Value::Sequence { items, is_list: true, .. }) => Ok(items.clone()),
            _ => invalid(self.at, otherwise),
        }
    }

    fn texts(&mut self, value: Option<&Value>, otherwise: &'static str) -> Parsed<Vec<String>> {
        self.list(value, otherwise)?.iter().map(|item| self.text(Some(item), otherwise)).collect()
    }

    fn ruling(&self, word: &str) -> Parsed<Ruling> {
        match word {
            "allow" => Ok(Ruling::Allow),
            "prompt" => Ok(Ruling::Prompt),
            "forbidden" => Ok(Ruling::Forbidden),
            _ => invalid(self.at, "`decision` must be \"allow\", \"prompt\" or \"forbidden\""),
        }
    }

    fn justification(&mut self, value: Option<&Value>) -> Parsed<()> {
        const FAULT: &str = "`justification` must be a string with words in it";
        if value.is_some() && self.text(value, FAULT)?.trim().is_empty() { invalid(self.at, FAULT) } else { Ok(()) }
    }

    fn prefix_rule(&mut self, given: Vec<(Option<&str>, Value)>, bytes: &Range<usize>) -> Parsed<()> {
        const PATTERN: &str = "`pattern` must be a list of strings and lists of strings, none of the lists empty";
        const EXAMPLE: &str = "`match` and `not_match` must be lists of commands";
        let slots = self.arrange(&["pattern", "decision", "match", "not_match", "justification"], given)?;
        let slot = |position: usize| slots.get(position).and_then(Option::as_ref);
        let decision = slot(1).map(|word| self.text(Some(word), "`decision` must be a string")).transpose()?;
        let ruling = self.ruling(decision.as_deref().unwrap_or("allow"))?;
        self.justification(slot(4))?;
        let mut pattern = Vec::new();
        for word in self.list(slot(0), PATTERN)?.iter() {
            let is_one = matches!(word, Value::Text(_));
            pattern.push(if is_one { vec![self.text(Some(word), PATTERN)?] } else { self.texts(Some(word), PATTERN)? });
            self.spend(16)?;
        }
        if pattern.is_empty() || pattern.iter().any(Vec::is_empty) {
            return invalid(self.at, PATTERN);
        }
        let cost = pattern.iter().flatten().map(|word| word.len() + 1).sum();
        for (examples, must_match) in [(slot(2), true), (slot(3), false)].into_iter().filter(|it| it.0.is_some()) {
            for example in self.list(examples, EXAMPLE)?.iter() {
                let words = match example {
                    Value::Text(_) => shlex::split(&self.text(Some(example), EXAMPLE)?).unwrap_or_default(),
                    _ => self.texts(Some(example), EXAMPLE)?,
                };
                if words.is_empty() {
                    return invalid(self.at, EXAMPLE);
                }
                self.spend(cost)?;
                self.examples.push((self.rules.prefixes.len(), words, must_match));
            }
        }
        self.rules.prefixes.push(Prefix { pattern, ruling, bytes: bytes.clone() });
        Ok(())
    }

    fn network_rule(&mut self, given: Vec<(Option<&str>, Value)>, bytes: &Range<usize>) -> Parsed<()> {
        const FAULT: &str = "`network_rule` needs a bare `host` without wildcards, a known `protocol` and a `decision`";
        let slots = self.arrange(&["host", "protocol", "decision", "justification"], given)?;
        let slot = |position: usize| slots.get(position).and_then(Option::as_ref);
        let (host, protocol, decision) =
            (self.text(slot(0), FAULT)?, self.text(slot(1), FAULT)?, self.text(slot(2), FAULT)?);
        self.justification(slot(3))?;
        let host = host.trim();
        let host = host.split_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |it| it.0);
        let host = host.trim_end_matches('.').to_lowercase();
        let is_protocol = is_among("http https https_connect http-connect socks5_tcp socks5_udp", &protocol);
        if !is_protocol || host.is_empty() || host.contains(['/', '?', '#', '*', ' ']) {
            return invalid(self.at, FAULT);
        }
        let ruling = if decision == "deny" { Ruling::Forbidden } else { self.ruling(&decision)? };
        self.rules.hosts.push((host, ruling, bytes.clone()));
        Ok(())
    }

    fn host_executable(&mut self, given: Vec<(Option<&str>, Value)>) -> Parsed<()> {
        const FAULT: &str = "`host_executable` needs a bare `name`, and absolute `paths` that end in it";
        let slots = self.arrange(&["name", "paths"], given)?;
        let slot = |position: usize| slots.get(position).and_then(Option::as_ref);
        let (name, paths) = (self.text(slot(0), FAULT)?, self.texts(slot(1), FAULT)?);
        if paths.iter().any(|path| path.contains(['\\', ':', '~'])) {
            return unsupported(self.at, "it has a path whose meaning depends on the system");
        }
        let fits = |path: &String| path.starts_with('/') && path.rsplit('/').next() == Some(&name);
        if matches!(name.as_str(), "" | "." | "..") || name.contains('/') || !paths.iter().all(fits) {
            return invalid(self.at, FAULT);
        }
        self.rules.executables.insert(name, paths);
        Ok(())
    }

    /// After the whole file, since a later `host_executable` counts.
    fn check_examples(&mut self) -> Parsed<()> {
        let listed = self.rules.executables.values().map(Vec::len).max().unwrap_or(0);
        self.spend(self.examples.len().saturating_mul(listed))?;
        for (position, words, must_match) in &self.examples {
            let (Some(rule), Some(program)) = (self.rules.prefixes.get(*position), words.first()) else { continue };
            let mut names = [program.as_str()].into_iter().chain(bare_name(program, &self.rules.executables));
            match (names.any(|name| rule.matches(name, words)), must_match) {
                (false, true) => {
                    return invalid(rule.bytes.start, "the rule does not match one of its `match` examples");
                }
                (true, false) => return invalid(rule.bytes.start, "the rule matches one of its `not_match` examples"),
                _ => {}
            }
        }
        Ok(())
    }
}
