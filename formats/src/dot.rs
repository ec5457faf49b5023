//! Stage graphs in Graphviz's DOT. Node ids are numbers, so a name stands only inside a quoted string.

use authlens_api::resolved::export::{Graph, Vertex};
use authlens_api::words::{Premises, label, spelling};
use authlens_grammar::model::{ConfigId, ExprId, Name};
use authlens_grammar::{Model, printable};

const LONGEST_LINE: usize = 60;
/// Graphviz refuses strings of some 16,000 bytes.
const LONGEST_TEXT: usize = 400;

/// One drawing, with a frame for each configuration.
pub fn graphs(model: &Model, premises: &Premises, graphs: &[(ConfigId, Graph)]) -> String {
    let mut text = String::from("digraph authority {\n");
    for (frame, (config, graph)) in graphs.iter().enumerate() {
        let title = format!("config {}{}", label(&model.configs[*config].name.text), premises.suffix());
        let title = escaped(&title, LONGEST_TEXT);
        text += &format!("  subgraph cluster_{frame} {{\n    label=\"{title}\";\n");
        for (position, &vertex) in graph.vertices.iter().enumerate() {
            text += &format!("    n{frame}_{position} [{}];\n", attributes(model, vertex));
        }
        for edge in &graph.edges {
            let style = if edge.is_closed { " [style=dashed, label=\"closed\"]" } else { "" };
            text += &format!("    n{frame}_{} -> n{frame}_{}{style};\n", edge.from, edge.to);
        }
        text += "  }\n";
    }
    text + "}\n"
}

fn attributes(model: &Model, vertex: Vertex) -> String {
    let source = |expr: ExprId| spelling(model.sources.snippet(model.exprs[expr].span));
    let when = |condition: Option<ExprId>| condition.map(|condition| format!("when {}", source(condition)));
    let titled = |kind: &str, name: &Name| (format!("{kind} {}", label(&name.text)), name.doc.clone());
    let (shape, (title, doc), details) = match vertex {
        Vertex::Outcome(id) => {
            let outcome = &model.outcomes[id];
            ("doubleoctagon", titled("outcome", &outcome.name), [None, outcome.body.map(source)])
        }
        Vertex::Route(id) => {
            let route = &model.routes[id];
            ("hexagon", titled("route", &route.name), [when(route.when), Some(source(route.body))])
        }
        Vertex::Stage(id) => {
            let stage = &model.definitions[id];
            ("box", titled("stage", &stage.name), [None, Some(source(stage.body))])
        }
        Vertex::Control(id) => {
            let control = &model.controls[id];
            let title = format!("control {}", spelling(model.sources.snippet(model.sets[control.over].span)));
            ("note", (title, None), [None, Some(format!("by {}", source(control.by)))])
        }
        Vertex::Action(id) => {
            let action = &model.actions[id];
            let kind = if action.is_routine { "routine action" } else { "action" };
            ("cds", titled(kind, &action.name), [when(action.when), action.requirement.map(source)])
        }
        Vertex::Group(id) if model.groups[id].is_var => {
            ("folder", titled("var group", &model.groups[id].name), [None, None])
        }
        Vertex::Group(id) => ("folder", titled("group", &model.groups[id].name), [None, None]),
        Vertex::Everyone => ("folder", ("everyone".to_owned(), None), [None, None]),
        Vertex::Class(id) => {
            let class = &model.classes[id];
            let (shape, kind) = if class.is_role { ("component", "role") } else { ("ellipse", "principal") };
            let (mut title, doc) = titled(kind, &class.name);
            title.extend(class.indexed.then(|| format!("[{}]", class.actors.len())));
            (shape, (title, doc), [when(class.when), None])
        }
    };
    let mut lines = vec![escaped(&title, LONGEST_TEXT)];
    lines.extend(details.iter().flatten().map(|detail| escaped(detail, LONGEST_LINE)));
    let tooltip = doc.map(|doc| format!(", tooltip=\"{}\"", escaped(&doc.replace('\n', " "), LONGEST_TEXT)));
    format!("shape={shape}, label=\"{}\"{}", lines.join("\\n"), tooltip.unwrap_or_default())
}

/// For a quoted string, in which Graphviz reads backslashes and HTML entities.
fn escaped(text: &str, longest: usize) -> String {
    let mut characters = text.chars();
    let mut shown: String = characters.by_ref().take(longest).collect();
    shown.extend(characters.next().map(|_| '…'));
    printable(&shown).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
