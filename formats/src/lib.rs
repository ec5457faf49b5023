//! Answers as bytes, a module for each format. Nothing here prints, and no name leaves unescaped.

pub mod comparison;
pub mod csv;
pub mod diagnostics;
pub mod dimacs;
pub mod dot;
pub mod editor;
pub mod escape;
pub mod export;
pub mod holdings;
pub mod html;
pub mod json_sets;
mod junit;
pub mod library;
pub mod lines;
pub mod markdown;
mod name_table;
mod profile;
pub mod sarif;
pub mod sets;
mod shares;
pub mod table;
pub mod text;
pub mod verdict_rows;
pub mod verdicts;
