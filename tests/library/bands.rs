//! Bands, and sets by cost or chance.

use authlens::{Analysis, Budget, By, Coalition, Error, Model, Query, Scenario};

use crate::{analyze_text, refusal, written};

fn wallet(scenario: &Scenario) -> Analysis {
    let model = Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ageing-wallet.auth")).unwrap();
    model.analyze(scenario, &Budget::default()).unwrap()
}

fn figures(sets: Result<Vec<(Coalition, f64)>, Error>) -> Vec<String> {
    sets.unwrap().iter().map(|(set, figure)| format!("{set}: {figure:.4}")).collect()
}

#[test]
fn a_query_can_keep_to_a_band() {
    let analysis = wallet(&Scenario::default());
    let bands = analysis.bands("spend", "age").unwrap();
    assert_eq!(bands.iter().map(|it| it.range().unwrap()).collect::<Vec<_>>(), [0..=89, 90..=364, 365..=36_500]);
    assert_eq!(analysis.worst_state_bands("spend", "age").unwrap(), bands);
    assert_eq!(written(analysis.coalitions("spend", &Query::new().within(&bands[0]))), ["owner, cosigner"]);
    let given = wallet(&Scenario::default().given(bands[1].condition()));
    assert_eq!(written(given.coalitions("spend", &Query::new())), ["owner"]);

    let other = analyze_text("principal a state age: young | old outcome x = a").unwrap();
    assert_eq!(refusal(other.count("x", &Query::new().within(&bands[0]))).0, "invalid-value");
    let whole = &other.bands("x", "age").unwrap()[0];
    assert!(whole.values().eq(["young", "old"]) && whole.range().is_none());
    assert_eq!((whole.to_string().as_str(), whole.variable(), whole.condition()), ("any age", "age", "true"));
}

#[test]
fn each_band_has_its_risk() {
    let risks = wallet(&Scenario::default()).risk_by_band("spend", "age").unwrap();
    assert_eq!(risks.iter().map(|it| it.1.cheapest().unwrap().1).collect::<Vec<_>>(), [250_000.0, 50_000.0, 10_000.0]);
    assert!(risks[0].1.to_json().contains(r#""band": {"from": "0", "to": "89"}"#));
}

#[test]
fn sets_come_with_their_figures() {
    let (analysis, all) = (wallet(&Scenario::default()), Query::new());
    assert_eq!(figures(analysis.coalitions_by("spend", By::Cost, &Query::new().limit(1))), ["heir[1]: 10000.0000"]);
    assert_eq!(figures(analysis.blockers_by("spend", By::Chance, &all)), ["owner, heir[1], heir[2]: 0.0002"]);
    assert_eq!(
        figures(analysis.worst_state_blockers_by("spend", By::Chance, &all)),
        ["owner: 0.0200", "cosigner: 0.0050"]
    );
}
