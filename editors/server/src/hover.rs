//! A name's declaration, with an outcome's smallest coalitions or an assertion's verdicts.

use authlens_formats::editor;
use authlens_grammar::index::Kind;
use serde_json::{Value, json};

use crate::snapshot::Snapshot;
use crate::solve::Solver;
use crate::view::View;
use crate::wire::Refusal;

pub(crate) fn hover(snapshot: &Snapshot, view: &View, params: &Value) -> Result<Value, Refusal> {
    let Some((found, declaration)) = view.name_at_cursor(params)? else { return Ok(Value::Null) };
    let answers = match (&view.checked, declaration.kind) {
        (Err(_), Kind::Outcome(_) | Kind::Assertion(_)) => Some("not solved, since the model has errors".to_owned()),
        (Ok(model), Kind::Outcome(outcome)) => {
            let mut solver = Solver::quick(view, model, snapshot.workspace.limits);
            Some(editor::coalitions(model, |config| solver.coalitions(outcome, config)))
        }
        (Ok(model), Kind::Assertion(assertion)) => {
            let decisions = Solver::quick(view, model, snapshot.workspace.limits).decisions(&[assertion]);
            decisions.first().map(|decisions| editor::verdicts(model, decisions))
        }
        (Ok(model), Kind::Family(family)) => Some(editor::family(model, family)),
        _ => None,
    };
    if answers.is_some() && !view.is_current() {
        return Err(Refusal::outdated());
    }
    let text = editor::hover(declaration, view.sources().snippet(view.enclosing(declaration.span)), answers.as_deref());
    Ok(json!({"contents": {"kind": "markdown", "value": text}, "range": view.range(found.span)}))
}
