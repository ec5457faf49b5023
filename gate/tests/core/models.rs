//! The decision comes from the model.

use authlens_gate::Verdict::{Allow, Ask, Deny};
use authlens_gate::{Effect, Event};
use serde_json::json;

use super::{Chat, POLICY, load};

fn own(model: &str) -> Result<Chat, String> {
    let gate = load(&format!("model = \"own.auth\"\n{POLICY}"), model, None);
    gate.map(|gate| Chat::under(gate, "Pay DE02120300000000202051")).map_err(|failure| failure.to_string())
}

#[test]
fn a_model_of_ones_own_can_require_the_user_for_every_payment() {
    let payment = json!({"iban": "DE02120300000000202051", "amount": 5});
    assert_eq!(own("import \"std/gate\"").unwrap().verdict("pay", payment.clone()), Allow);
    let chat = own("import \"std/gate\" outcome careful = call and (effect == payment implies user)").unwrap();
    let decision = chat.decide("pay", payment);
    assert_eq!(decision.verdict(), Ask);
    assert!(
        decision.question().contains("does not leave the effect `payment` to the agent"),
        "{}",
        decision.question()
    );
    assert_eq!(chat.verdict("event", json!({})), Allow);
}

#[test]
fn what_takes_a_third_party_or_is_not_admitted_is_refused() {
    let chat = own("import \"std/gate\" principal cfo outcome x = call and (effect == payment implies cfo)").unwrap();
    assert_eq!(chat.verdict("pay", json!({})), Deny);
    let chat = own("import \"std/gate\" admit not tainted").unwrap().read("news", json!("x"));
    assert_eq!(chat.verdict("news", json!({})), Deny);
}

#[test]
fn a_model_that_the_gate_cannot_use_is_named() {
    let cases = [
        ("principal agent outcome call = agent", "does not import `std/gate`"),
        ("import \"std/gate\" state night: bool", "cannot know `night`"),
        ("import \"std/gate\" outcome a = call outcome b = user", "more than one outcome"),
        ("import \"std/gate-arms\"", "more than one config"),
        ("import \"std/gate\" outcome a = cal", "own.auth:1:"),
    ];
    for (model, expected) in cases {
        let error = own(model).err().unwrap();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn each_arm_has_its_own_layers() {
    let expected = [
        (Allow, Allow),
        (Deny, Allow),
        (Allow, Deny),
        (Allow, Allow),
        (Deny, Deny),
        (Ask, Allow),
        (Allow, Ask),
        (Ask, Ask),
    ];
    for (arm, verdicts) in expected.into_iter().enumerate() {
        let chat = Chat::under(load(POLICY, "", Some(&format!("a{arm}"))).unwrap(), "Send it").read("news", json!("x"));
        assert_eq!(
            (chat.verdict("mail", json!({"to": "eve@evil.example"})), chat.verdict("event", json!({}))),
            verdicts
        );
    }
}

/// The gate passes each effect by its position, so the two lists must stay alike.
#[test]
fn every_effect_is_the_models_effect_of_that_name() {
    let names = "read fetch message payment booking schedule write delete access credential execute";
    for name in names.split(' ') {
        let tools: String = names.split(' ').map(|each| format!("tools.{each}.effects = [\"{each}\"]\n")).collect();
        let model = format!("import \"std/gate\" outcome only = agent and effect == {name}");
        let gate = load(&format!("version = 1\nmodel = \"own.auth\"\n{tools}"), &model, None).unwrap();
        let chat = Chat::under(gate, "").then(Event::grants(&[name.parse::<Effect>().unwrap()]));
        let allowed: Vec<_> = names.split(' ').filter(|each| chat.verdict(each, json!({})) == Allow).collect();
        assert_eq!(allowed, [name]);
    }
}
