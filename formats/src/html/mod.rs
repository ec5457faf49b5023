//! `report`: one page that needs no other file and no network.
//!
//! The figures and verdicts are markup, from the templates. The outcomes can be many thousands, so they are data,
//! which `page.js` shows a page at a time.

mod assertions;
mod chapter;
mod compose;
mod entry;
mod outcomes;
mod page;
mod plot;
mod profiles;
mod risk;
mod scores;
mod words;

pub use compose::{Prepared, Report, report, section};
pub use page::Section;
