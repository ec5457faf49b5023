//! The `.auth` language: text to a checked [`Model`]. Internal to `authlens`.
//!
//! ```
//! use authlens_grammar::{Extras, MemoryLoader, Root, check, read};
//!
//! let bytes = b"principal teller[3]  outcome pay = 2 of teller".to_vec();
//! let program = read(Root::Text { name: "bank.auth".into(), bytes }, &MemoryLoader::default());
//! let model = check(&program, &Extras::default())?;
//! assert_eq!(model.actor_count(), 3);
//! # Ok::<(), authlens_grammar::Failure>(())
//! ```

mod arena;
mod assumption;
pub mod ast;
pub mod diagnostic;
mod expand;
pub mod figures;
mod format;
mod graph;
mod imports;
pub mod index;
pub mod lexer;
pub mod members;
pub mod model;
mod name;
mod origin;
mod parser;
mod printable;
mod resolve;
mod runs;
pub mod sizes;
mod sorts;
pub mod source;
mod table;
mod value;
pub mod walk;
pub mod write;

pub use diagnostic::{Diagnostic, Failure, Severity, suggest};
pub use format::format;
pub use imports::{Import, Program, TableFile, read, read_with_tables};
pub use model::Model;
pub use name::{KEYWORDS, legal_name, normalize_name, quote_name};
pub use origin::Origin;
pub use printable::{is_unprintable, printable};
pub use resolve::{Extras, check, check_with_index};
pub use source::{DiskLoader, FileId, Loader, MemoryLoader, Root, Sources, Span};

/// Runs one level of a recursion whose depth only the limit on nesting bounds.
fn nested<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, level)
}
