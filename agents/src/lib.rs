//! Reads a project's coding-agent configurations, and finds what they really allow.
//!
//! Internal to `authlens`. It only reads files: it runs nothing and opens no connection.
//!
//! ```text
//! files -> a product's reader -> calls that reach an action, each judged by that reader -> .auth text -> solver
//! ```

mod action;
mod audit;
mod call;
mod environment;
mod explain;
mod files;
mod hooks;
mod links;
mod model;
mod notices;
mod product;
mod products;
mod programs;
pub mod render;
pub mod request;
mod routes;
mod secrets;
mod servers;
mod solve;
mod spellings;
mod start;
mod survey;
mod syntax;
mod table;
mod ways;
mod workflows;

pub use action::{Action, Verdict};

pub use audit::{Answer, Audit, Route};
pub use call::{Call, Effects};
pub use environment::Environment;
pub use explain::{Explanation, Ruling};
pub use files::Files;
pub use notices::{Notice, Quote, Related};
pub use product::{Decision, Finding, Judgement, Product, Remedy};
pub use products::Kind;
pub use start::Workflow;
pub use survey::Configuration;
pub use workflows::Workflows;
