//! The library for JavaScript. Questions and answers are JSON, and so is whatever a call throws.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;

use authlens::{Cancel, Error, Partial, Section};
use authlens_questions::{Listing, Question, Setup};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use wasm_bindgen::prelude::wasm_bindgen;

fn thrown(error: Error) -> String {
    authlens_questions::failure(&error).to_string()
}

/// Markup that was cut short says so itself, and what it has is true.
fn incomplete(error: Error) -> Result<String, String> {
    match error.partial() {
        Some(Partial::Report(markup)) => Ok(markup.clone()),
        _ => Err(thrown(error)),
    }
}

fn invalid(message: String) -> String {
    json!({"kind": "invalid", "message": message, "diagnostics": []}).to_string()
}

fn from_json<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_json::from_str(text).map_err(|error| invalid(error.to_string()))
}

/// A model, and the tables and modules that it may read.
#[wasm_bindgen]
#[derive(Default)]
pub struct Files(HashMap<PathBuf, Vec<u8>>);

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Files {
        Files::default()
    }

    pub fn add(&mut self, name: &str, content: Vec<u8>) {
        self.0.insert(name.into(), content);
    }

    pub fn load(&self, name: &str) -> Result<Model, String> {
        authlens::Model::load_with(name, |path| self.0.get(path).cloned().ok_or(io::ErrorKind::NotFound.into()))
            .map(Model)
            .map_err(thrown)
    }
}

#[wasm_bindgen]
pub struct Model(authlens::Model);

#[wasm_bindgen]
impl Model {
    /// The names that it declares, with no more than `most` principals.
    pub fn outline(&self, most: usize) -> String {
        let outline = json!({
            "configs": self.0.configs().collect::<Json>(), "outcomes": self.0.outcomes().collect::<Json>(),
            "principals": self.0.principals().take(most).collect::<Json>(),
            "open_classes": self.0.open_classes().collect::<Json>(),
        });
        outline.to_string()
    }

    pub fn analyze(&self, setup: &str) -> Result<Analysis, String> {
        let setup: Setup = from_json(setup)?;
        self.0.analyze(&setup.scenario(), &setup.budget(&Cancel::default())).map(Analysis).map_err(thrown)
    }

    pub fn report(&self, setup: &str, limit: usize) -> Result<String, String> {
        let setup: Setup = from_json(setup)?;
        authlens::report(&[&self.0], &setup.scenario(), limit, &setup.budget(&Cancel::default())).or_else(incomplete)
    }

    /// The report's `assertions`, `measures` or `risk`.
    pub fn section(&self, setup: &str, name: &str) -> Result<String, String> {
        let setup: Setup = from_json(setup)?;
        let section = match name {
            "assertions" => Section::Assertions,
            "measures" => Section::Measures,
            "risk" => Section::Risk,
            _ => return Err(invalid(format!("the report has no section `{name}`"))),
        };
        let budget = setup.budget(&Cancel::default());
        authlens::report_section(&[&self.0], &setup.scenario(), section, &budget).or_else(incomplete)
    }
}

#[wasm_bindgen]
pub struct Analysis(authlens::Analysis);

#[wasm_bindgen]
impl Analysis {
    pub fn ask(&self, question: &str) -> Result<String, String> {
        Ok(from_json::<Question>(question)?.answer(&self.0).map_err(thrown)?.to_string())
    }

    pub fn sets(&self, listing: &str) -> Result<String, String> {
        let sets = from_json::<Listing>(listing)?.sets(&self.0).map_err(thrown)?;
        Ok(sets.map(|set| set.members().collect::<Json>()).collect::<Json>().to_string())
    }
}

#[wasm_bindgen]
pub fn format(name: &str, text: &str) -> Result<String, String> {
    authlens::format(name, text).map_err(thrown)
}
