//! Errors about single tokens that are not of this language.

use super::nesting::MAX_NESTING;
use super::tokens::{Fault, FaultKind};
use crate::diagnostic::{Diagnostic, quoted};
use crate::lexer::Token;
use crate::printable::is_unprintable;
use crate::source::{FileId, Span};

pub(super) fn fault(fault: Fault, file: FileId) -> Diagnostic {
    let span = fault.extent.in_file(file);
    match fault.kind {
        FaultKind::IntegerTooLarge => Diagnostic::error("integer-too-large", "this number is past the limit of 10^18")
            .at(span, "too large")
            .help("count in a larger unit"),
        FaultKind::NestedTooDeeply => {
            Diagnostic::error("nesting-too-deep", format!("this is nested past the limit of {MAX_NESTING} levels"))
                .at(span, "one level too many")
                .help(
                    "each bracket, `not` and `implies` is a level; move an inner part into a stage, condition or group",
                )
        }
        FaultKind::BadQuotedName => {
            Diagnostic::error("invalid-name", "this name is empty or holds a control character")
                .at(span, "not a name")
                .help("put at least one character between the backticks, and no tab or other control character")
        }
    }
}

pub(super) fn skipped(token: Token, span: Span) -> Diagnostic {
    let opening = |length| Span { end: span.start + length, ..span };
    match token {
        Token::Semicolon => Diagnostic::error("foreign-syntax", "this language has no semicolons")
            .at(span, "the first in this file")
            .help("remove each `;`: a declaration ends where the next begins, and lists take commas"),
        Token::HashComment => Diagnostic::error("foreign-syntax", "`#` does not start a comment")
            .at(opening(1), "the first in this file")
            .help("start each comment with `//`"),
        _ => Diagnostic::error("foreign-syntax", "`/*` does not start a comment")
            .at(opening(2), "the first in this file")
            .help("start each line of a comment with `//`"),
    }
}

/// The error for a [`Token::Stray`] spelt `text`.
pub(super) fn stray(text: &str, span: Span) -> Diagnostic {
    let replacement = match text {
        "&&" | "&" | "∧" => Some("and"),
        "||" | "|" | "∨" => Some("or"),
        "!" | "~" | "¬" => Some("not"),
        "->" | "→" | "⇒" => Some("=>` in a `match`, or else `implies"),
        "<>" | "!==" | "≠" => Some("!="),
        "===" => Some("=="),
        "=<" | "≤" => Some("<="),
        "≥" => Some(">="),
        _ => None,
    };
    if let Some(replacement) = replacement {
        return Diagnostic::error("foreign-syntax", format!("{} is not an operator of this language", quoted(text)))
            .at(span, "here")
            .help(format!("write `{replacement}`"));
    }
    let unclosed = |what, mark| {
        Diagnostic::error("unclosed-quote", format!("this {what} is not closed"))
            .at(span, "it starts here")
            .help(format!("end it with {mark} on the same line"))
    };
    let character = text.chars().next().unwrap_or_default();
    let help = match character {
        '"' => return unclosed("string", "`\"`"),
        '`' => return unclosed("name", "a backtick"),
        '“' | '”' | '„' | '‘' | '’' | '\'' | '«' | '»' => {
            "a path goes in straight double quotes (\"lib.auth\"), and an unusual name in backticks"
        }
        '-' | '–' | '—' => {
            "a name may have single hyphens between its parts; numbers are never negative; sets are subtracted with `except`"
        }
        '+' => "there is no arithmetic; join requirements with `and`, and sets with braces: `{a, b}`",
        '%' => "write a probability as a number from 0 to 1, such as 0.05 for 5%",
        '/' => "a comment starts with `//`; a name that holds `/` goes in backticks",
        _ if character.is_numeric() => "a number is written with the digits 0 to 9",
        _ if is_invisible(character) => "delete it; it may not show in your editor",
        _ => "remove it, or if it is part of a name, put the name in backticks",
    };
    let shown = match character {
        _ if character.is_ascii_graphic() => quoted(text),
        _ if is_invisible(character) => format!("U+{:04X}", u32::from(character)),
        _ => format!("{} (U+{:04X})", quoted(text), u32::from(character)),
    };
    Diagnostic::error("unexpected-character", format!("unexpected character {shown}")).at(span, "here").help(help)
}

fn is_invisible(character: char) -> bool {
    let has_no_width = matches!(character, '\u{AD}' | '\u{200B}'..='\u{200D}' | '\u{2060}'..='\u{206F}' | '\u{FEFF}');
    has_no_width || is_unprintable(character)
}
