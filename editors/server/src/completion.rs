//! What can be typed at the cursor. The declaration there is usually broken, so its tokens have to tell.

use authlens_grammar::index::{Declaration, Kind};
use authlens_grammar::lexer::{Lexer, Token};
use authlens_grammar::{KEYWORDS, Loader, Span, normalize_name, quote_name};
use hashbrown::HashSet;
use serde_json::{Value, json};

use crate::snapshot::Snapshot;
use crate::view::{ROOT, View};
use crate::wire::Refusal;

const MOST_ITEMS: usize = 2_000;

/// The protocol's numbers.
#[derive(Clone, Copy)]
enum Icon {
    Function = 3,
    Variable = 6,
    Class = 7,
    Module = 9,
    Keyword = 14,
    Value = 20,
    Event = 23,
}

struct Offer<'a> {
    text: String,
    icon: Icon,
    declaration: Option<&'a Declaration>,
}

/// A token and its text.
type Word<'a> = (Token, &'a str);

pub(crate) fn complete(snapshot: &Snapshot, view: &View, params: &Value) -> Result<Value, Refusal> {
    let cursor = view.cursor(params)?;
    let before = view.sources().snippet(Span { file: ROOT, start: 0, end: cursor });
    let line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    let path = line.trim_start().strip_prefix("import").and_then(|rest| rest.trim_start().strip_prefix('"'));
    let (typed, offers) = match path.filter(|path| !path.contains('"')) {
        Some(path) => (path, imports(snapshot, view)),
        None => in_declaration(view, before),
    };

    let (mut seen, mut offers) = (HashSet::new(), offers);
    offers.retain(|offer| seen.insert(offer.text.clone()));
    let is_cut = offers.len() > MOST_ITEMS;
    offers.retain(|offer| !is_cut || offer.text.contains(typed));
    let range = view.range(Span { file: ROOT, start: cursor - typed.len() as u32, end: cursor });
    let items = offers.iter().take(MOST_ITEMS).map(|offer| {
        let edit = json!({"range": range, "newText": offer.text});
        let mut item = json!({"label": offer.text, "kind": offer.icon as u8, "textEdit": edit});
        if let Some(declaration) = offer.declaration {
            item["detail"] = declaration.noun.into();
            item["documentation"] = declaration.doc.as_deref().unwrap_or_default().into();
        }
        item
    });
    Ok(json!({"isIncomplete": is_cut, "items": items.collect::<Vec<_>>()}))
}

/// The standard library, and the models in this one's folder and below.
fn imports(snapshot: &Snapshot, view: &View) -> Vec<Offer<'static>> {
    let own = view.place(ROOT);
    let files = snapshot.workspace.models(own).into_iter().map(|path| snapshot.identify(&path));
    let files = files.filter(|path| path != own).filter_map(|path| {
        Some(path.strip_prefix(own.parent()?).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    });
    let standard = snapshot.standard_names().into_iter().map(|name| format!("std/{name}"));
    standard.chain(files).map(|text| Offer { text, icon: Icon::Module, declaration: None }).collect()
}

/// The start of a word that has been typed, and what may take its place.
fn in_declaration<'a>(view: &'a View, before: &'a str) -> (&'a str, Vec<Offer<'a>>) {
    use Option::Some;
    use Token::*;
    let (mut words, mut typed, mut read_to) = (Vec::<Word>::new(), "", 0);
    for (start, token, end) in Lexer::new(before, 0) {
        let text = &before[start as usize..end as usize];
        read_to = end as usize;
        if read_to == before.len() && (token.is_name() || token.is_keyword()) {
            typed = text;
            break;
        }
        if token.starts_declaration() {
            words.clear();
        }
        words.push((token, text));
    }
    if before[read_to..].rsplit(['\n', '\r']).next().is_some_and(|line| line.contains("//")) {
        return (typed, Vec::new());
    }

    let values = compared(&words).map(|variable| values(view, &words, variable)).unwrap_or_default();
    let offers = match words[..] {
        [.., (_, alias), (Dot, _)] => named(view, Some(&bare(alias))).collect(),
        // A new name follows these.
        [(keyword, _)]
            if keyword.starts_declaration() && !matches!(keyword, Admit | Control | Cost | Chance | Absence) =>
        {
            Vec::new()
        }
        [.., (Token::Some | As | DotDot | Stray, _)] => Vec::new(),
        _ if !values.is_empty() => values,
        _ => {
            let plain = |text: &str, icon| Offer { text: text.to_owned(), icon, declaration: None };
            let locals = locals(&words).map(|name| plain(name, Icon::Variable));
            let aliases = view.index.declarations.iter().filter(|it| it.kind == Kind::Alias && it.span.file == ROOT);
            let keywords = KEYWORDS
                .into_iter()
                .chain(["allow", "deny", "for", "from", "member", "table", "text", "within"])
                .chain(["action", "eventually", "routine", "then", "unopposed", "var"])
                .chain(["absence", "chance", "cost"])
                .map(|word| plain(word, Icon::Keyword));
            locals.chain(named(view, None)).chain(aliases.map(offer)).chain(keywords).collect()
        }
    };
    (typed, offers)
}

/// The root's own come first, since they hide the others.
fn named<'a>(view: &'a View, alias: Option<&str>) -> impl Iterator<Item = Offer<'a>> + use<'a> {
    let in_scope = view.index.in_scope.iter().filter(|(after, _)| after.as_deref() == alias);
    let mut positions: Vec<usize> = in_scope.map(|&(_, position)| position).collect();
    positions.sort_unstable();
    positions.into_iter().map(|position| offer(&view.index.declarations[position]))
}

fn offer(declaration: &Declaration) -> Offer<'_> {
    let icon = match declaration.kind {
        Kind::Actors => Icon::Class,
        Kind::Rule => Icon::Function,
        Kind::Outcome(_) | Kind::Family(_) => Icon::Event,
        Kind::Alias => Icon::Module,
        _ => Icon::Variable,
    };
    Offer { text: quote_name(&declaration.name).into_owned(), icon, declaration: Some(declaration) }
}

/// The parameters, and the names of the `some`s so far.
fn locals<'a, 'w>(words: &'w [Word<'a>]) -> impl Iterator<Item = &'a str> + use<'a, 'w> {
    let is_definition = matches!(words.first(), Some((Token::Stage | Token::Condition, _)));
    let heading = words.iter().position(|(token, _)| *token == Token::Assign).filter(|_| is_definition).unwrap_or(0);
    words.windows(2).enumerate().filter_map(move |(at, pair)| {
        let opens_parameter = at < heading && matches!(pair[0].0, Token::OpenParen | Token::Comma);
        ((opens_parameter || pair[0].0 == Token::Some) && pair[1].0.is_name()).then_some(pair[1].1)
    })
}

/// The words up to the variable whose value comes next: `x ==`, `x in {v,` or, between braces, `x =`.
fn compared<'w, 'a>(words: &'w [Word<'a>]) -> Option<&'w [Word<'a>]> {
    use Option::Some;
    use Token::*;
    let count = |wanted: Token| words.iter().filter(|(token, _)| *token == wanted).count();
    match words {
        [variable @ .., (Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual, _)] => Some(variable),
        [variable @ .., (Assign, _)] if count(OpenBrace) > count(CloseBrace) => Some(variable),
        [.., (OpenBrace | Comma, _)] => {
            match words[..=words.iter().rposition(|(it, _)| !it.is_name() && *it != Comma)?] {
                [ref variable @ .., (In, _), (OpenBrace, _)] => Some(variable),
                _ => None,
            }
        }
        _ => None,
    }
}

fn values<'a>(view: &'a View, words: &[Word], variable: &[Word]) -> Vec<Offer<'a>> {
    let (alias, name) = match variable {
        [.., (_, alias), (Token::Dot, _), (_, name)] => (Some(bare(alias)), *name),
        [.., (_, name)] => (None, *name),
        [] => return Vec::new(),
    };
    // A parameter's values are in the broken text itself.
    let typed = words.windows(2).position(|pair| pair[0].1 == name && pair[1].0 == Token::Colon);
    let texts: Vec<String> = match typed.filter(|_| alias.is_none() && locals(words).any(|local| local == name)) {
        Some(at) => {
            let listed = words[at + 2..].iter().take_while(|(token, _)| token.is_name() || *token == Token::Bar);
            listed.filter(|(token, _)| token.is_name()).map(|(_, value)| (*value).to_owned()).collect()
        }
        None => {
            let name = bare(name);
            let found = named(view, alias.as_deref()).filter_map(|it| it.declaration).find(|it| it.name == name);
            found.map(|variable| variable.values.clone()).unwrap_or_default()
        }
    };
    texts.into_iter().map(|text| Offer { text, icon: Icon::Value, declaration: None }).collect()
}

fn bare(spelling: &str) -> String {
    normalize_name(spelling.trim_matches('`')).into_owned()
}
