//! The names that each module of the standard library declares, with their values and parameters.

use std::collections::BTreeSet;

use authlens_grammar::model::{Name, Type};
use authlens_grammar::{DiskLoader, Extras, FileId, Root, check, read};

/// A line for each named value, so that a later release may add one.
fn values(ty: &Type) -> Vec<String> {
    match ty {
        Type::Bool => vec!["bool".to_owned()],
        Type::Range(low, high) => vec![format!("{low}..{high}")],
        Type::Named(names) => names.clone(),
    }
}

#[test]
fn names() {
    let loader = DiskLoader::new(authlens_stdlib::source, authlens_stdlib::NAMES);
    let mut found = BTreeSet::new();
    for module in authlens_stdlib::NAMES {
        let model = check(&read(Root::Standard((*module).to_owned()), &loader), &Extras::default()).unwrap();
        let mut add = |kind: &str, name: &Name, detail: String| {
            if name.span.file == FileId(0) && name.span.start < name.span.end {
                found.insert(format!("std/{module} {kind} {}{detail}", model.sources.snippet(name.span)));
            }
        };
        model.classes.items().iter().for_each(|class| add("actor", &class.name, String::new()));
        model.groups.items().iter().for_each(|group| add("group", &group.name, String::new()));
        model.configs.items().iter().for_each(|config| add("config", &config.name, String::new()));
        model.routes.items().iter().for_each(|route| add("route", &route.name, String::new()));
        model.outcomes.items().iter().for_each(|outcome| add("outcome", &outcome.name, String::new()));
        model.assertions.items().iter().for_each(|assertion| add("assert", &assertion.name, String::new()));
        for definition in model.definitions.items() {
            let kind = if definition.is_stage { "stage" } else { "condition" };
            add(kind, &definition.name, format!("/{}", definition.params.len()));
        }
        for variable in model.variables.items() {
            let kind = format!("{:?}", variable.kind).to_lowercase();
            values(&variable.ty).into_iter().for_each(|value| add(&kind, &variable.name, format!(": {value}")));
            variable
                .default
                .into_iter()
                .for_each(|value| add(&kind, &variable.name, format!(" = {}", variable.ty.show(value))));
        }
    }
    crate::assert_pinned("std", &found);
}
