//! Decision diagrams over numbered levels: binary ones for functions, and zero-suppressed ones for antichains.

mod bdd;
mod image;
mod manager;
mod pages;
mod zdd;

pub(crate) use bdd::Quantification;
pub(crate) use image::Relation;
pub(crate) use manager::{Branch, Manager, ONE, Ref, ZERO};
pub(crate) use zdd::Costs;
