//! A shell line's commands, as tree-sitter's grammar for bash finds them.

use std::cell::RefCell;

use tree_sitter::{Node, Parser};

#[derive(Clone, Debug, Default)]
pub struct Script {
    /// Every simple command, in order, also those in pipes, lists, subshells, loops and substitutions.
    pub commands: Vec<Command>,
    /// The text of each `export`, `unset`, `[ ... ]` and the like, which the grammar does not count as commands.
    pub builtins: Vec<String>,
    /// Every redirection to or from a file, and every here-document.
    pub redirects: Vec<Redirect>,
    pub has_error: bool,
    /// It has `$(...)`, backticks or `<(...)`.
    pub has_substitution: bool,
    /// Only commands of literal words, joined by `&&`, `||`, `;`, `|` and line breaks.
    pub is_plain: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Command {
    /// As typed, with its leading assignments but without redirections after it.
    pub text: String,
    /// The same, with the redirections that are its own.
    pub text_with_redirects: String,
    /// `A=1`, as typed.
    pub assignments: Vec<String>,
    /// The program and its arguments.
    pub words: Vec<Word>,
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// As typed.
    pub text: String,
    /// Without its quotes. `None` if it has a variable, a substitution or a glob.
    pub literal: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Redirect {
    /// `>`, `>>`, `<`, `&>`, `>&`, `<<` and so on, without a descriptor's number.
    pub operator: String,
    pub target: Word,
}

impl Word {
    /// Its literal value, or else its text.
    pub fn value(&self) -> &str {
        self.literal.as_deref().unwrap_or(&self.text)
    }
}

const PLAIN: [&str; 17] = [
    "program",
    "list",
    "pipeline",
    "command",
    "command_name",
    "word",
    "string",
    "string_content",
    "raw_string",
    "number",
    "concatenation",
    "&&",
    "||",
    ";",
    "|",
    "\"",
    "\n",
];

thread_local! {
    static PARSER: RefCell<Option<Parser>> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok().map(|()| parser)
    });
}

impl Script {
    pub fn parse(line: &str) -> Script {
        let Some(tree) = PARSER.with_borrow_mut(|parser| parser.as_mut()?.parse(line, None)) else {
            return Script { has_error: true, ..Script::default() };
        };
        let has_error = tree.root_node().has_error();
        let mut script = Script { has_error, is_plain: !has_error, ..Script::default() };
        let mut open = vec![tree.root_node()];
        while let Some(node) = open.pop() {
            script.is_plain &= PLAIN.contains(&node.kind());
            match node.kind() {
                "command" => script.commands.push(command(node, line)),
                "declaration_command" | "unset_command" | "test_command" => script.builtins.push(text(node, line)),
                "command_substitution" | "process_substitution" => script.has_substitution = true,
                "file_redirect" | "heredoc_redirect" | "herestring_redirect" => {
                    script.redirects.push(redirect(node, line))
                }
                _ => {}
            }
            open.extend(children(node).into_iter().rev());
        }
        script.is_plain &= script.commands.iter().flat_map(|command| &command.words).all(|word| word.literal.is_some());
        script
    }
}

fn children(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).collect()
}

fn text(node: Node, line: &str) -> String {
    line.get(node.byte_range()).unwrap_or_default().to_owned()
}

fn command(node: Node, line: &str) -> Command {
    let statement = node.parent().filter(|parent| parent.kind() == "redirected_statement").unwrap_or(node);
    let mut command =
        Command { text: text(node, line), text_with_redirects: text(statement, line), ..Command::default() };
    for child in children(node) {
        match child.kind() {
            "variable_assignment" => command.assignments.push(text(child, line)),
            kind if kind.ends_with("_redirect") || kind == "comment" => {}
            _ => command.words.push(word(child, line)),
        }
    }
    command
}

fn redirect(node: Node, line: &str) -> Redirect {
    let parts = children(node);
    let operator = parts.iter().position(|part| !part.is_named()).unwrap_or_default();
    Redirect {
        operator: parts.get(operator).map(|&part| text(part, line)).unwrap_or_default(),
        target: parts.get(operator + 1).map(|&part| word(part, line)).unwrap_or_default(),
    }
}

fn word(node: Node, line: &str) -> Word {
    let (mut open, mut is_literal) = (vec![node], true);
    while let Some(part) = open.pop() {
        is_literal &=
            PLAIN.contains(&part.kind()) && !(part.kind() == "word" && text(part, line).contains(['*', '?', '[', '{']));
        open.extend(children(part));
    }
    let text = text(node, line);
    let literal = is_literal.then(|| shlex::split(&text)).flatten().map(|pieces| pieces.concat());
    Word { text, literal }
}
