//! The canonical style. It depends on the tokens, the comments and the blank lines, and on no other white space.

mod layout;
mod page;
mod pieces;

use crate::ast::Names;
use crate::diagnostic::{Diagnostic, Errors, Failure};
use crate::parser::{Goal, parse};
use crate::source::{MAX_FILE_BYTES, Sources};
use page::Page;
use pieces::Reader;

/// Formats one file, whose imports and names need not resolve. Its lines end in CRLF if its first does.
pub fn format(name: &str, text: &str) -> Result<String, Failure> {
    let mut sources = Sources::default();
    let file = sources.add(name.to_owned(), text.to_owned());
    let too_large = |sources| {
        let error = Diagnostic::error("file-too-large", format!("formatted, `{name}` is past the limit of 64 MiB"));
        Failure { sources, diagnostics: vec![error.help("split the model into several files, and `import` them")] }
    };
    if text.len() > MAX_FILE_BYTES {
        return Err(too_large(sources));
    }
    let mut errors = Errors::default();
    let tree = parse(text, file, Goal::File, &mut Names::default(), &mut errors);
    if !errors.is_empty() {
        return Err(Failure { sources, diagnostics: errors.into_sorted() });
    }

    let is_crlf = text.find(['\r', '\n']).is_some_and(|at| text[at..].starts_with("\r\n"));
    let mut page = Page::new(if is_crlf { "\r\n" } else { "\n" });
    let mut reader = Reader::new(text, &tree);
    for declaration in &tree.decls {
        layout::declaration(&reader.declaration(declaration), &mut page);
    }
    page.start_line(&reader.rest(), 0, 0);
    page.finish().ok_or_else(|| too_large(sources))
}
