//! `cost`, `chance` and `absence`.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod common;

use authlens_grammar::Extras;
use authlens_grammar::figures::FigureKind::{self, Absence, Chance, Cost};
use authlens_grammar::model::{ActorId, Model};
use common::*;

/// Of each actor in turn, with `-` for none.
fn figures(model: &Model, kind: FigureKind) -> String {
    let shown = |actor| model.figures.of(kind, ActorId(actor)).map_or("-".to_owned(), |figure| figure.to_string());
    (0..model.actor_count()).map(shown).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_first_line_that_covers_a_principal_counts() {
    let text = "cost t[2] = 1 principal a, t[4], b role r cost {t[4], b} = 2.50 cost everyone = 3_000 chance t = 0.5";
    let model = check_text(text).unwrap();
    assert_eq!(figures(&model, Cost), "3000 3000 1 3000 2.5 2.5 -");
    assert_eq!(figures(&model, Chance), "- 0.5 0.5 0.5 0.5 - -");
    assert!(!model.figures.has(Absence));
}

#[test]
fn a_loop_reads_cells_in_the_order_of_the_rows() {
    let text = "table staff from \"staff.csv\" { id: principal, salary: int }
        table offers from \"offers.csv\" { to: member, price: int }
        cost r.to = r.price for r in offers
        cost u = u.salary for u in staff when u.salary < 30";
    let files = [
        ("main.auth", text),
        ("staff.csv", "id,salary\nann,10\nbob,20\ncy,30"),
        ("offers.csv", "to,price\nbob,7\nbob,5"),
    ];
    let model = check_files(&files.map(|(name, text)| (name, text.as_bytes())), &Extras::default()).unwrap();
    assert_eq!(figures(&model, Cost), "10 7 -");
}

#[test]
fn the_three_words_stay_names() {
    let text = "absence (everyone except absence) = 0.2 principal cost, chance[2] group absence = {cost}
        state s: bool outcome x = any chance and cost cost cost = 7 chance chance = 1";
    let claims = ["cost cannot x", "chance within everyone can x", "absence can x"].map(str::to_owned).into();
    let model = check_files(&[("main.auth", text.as_bytes())], &Extras { claims, ..Extras::default() }).unwrap();
    assert_eq!([Cost, Chance, Absence].map(|kind| figures(&model, kind)), ["7 - -", "- 1 1", "- 0.2 0.2"]);
}

#[test]
fn a_loop_over_an_open_class_leaves_it_open() {
    let text = "principal h[1..], a cost u = 2 for u in h cost a = 3 outcome x = 2 of h";
    assert!(check_text(text).unwrap().templates.is_empty());
    let sized = Extras { sizes: vec![("h".to_owned(), 3)], ..Extras::default() };
    assert_eq!(figures(&check_files(&[("main.auth", text.as_bytes())], &sized).unwrap(), Cost), "2 2 2 3");
}
