//! An approval serves one exact call, once.

use std::process::Command;

use serde_json::{Value, json};

use crate::client::{BINARY, Client, ERAS, Era, POLICY, assert_refused, mail, text, with, yes};

const EVE: &str = "eve@example.com";

fn again(mut params: Value, state: &Value, responses: Value) -> Value {
    (params["requestState"], params["inputResponses"]) = (state.clone(), responses);
    params
}

#[test]
fn only_a_plain_yes_lets_the_call_run() {
    for era in ERAS {
        let mut client = Client::start(era, &[]).tainted();
        let noes = [
            json!({"action": "decline", "content": {"allow": true}}),
            json!({"action": "cancel"}),
            json!({"action": "accept"}),
            json!({"action": "accept", "content": {"allow": false}}),
            json!({"action": "accept", "content": {"allow": "true"}}),
        ];
        for no in noes {
            assert_refused(&client.answer(mail(EVE), no).1, "declined by the user");
        }
        let (question, response) = client.answer(mail(EVE), yes());
        assert!(question.contains("Allow `send`?") && question.contains(EVE), "{question}");
        assert_eq!(text(&response), "done");

        let ended = client.close();
        assert_eq!(ended.tools_run(), ["echo", "send"]);
        assert!(ended.calls()[1]["requestState"].is_null() && ended.calls()[1]["inputResponses"].is_null());
        assert_eq!(ended.verdicts(), json!({"allow": 1, "ask": 6}));
    }
}

#[test]
fn a_client_that_takes_no_forms_is_not_asked() {
    for era in ERAS {
        for capabilities in [json!({}), json!({"elicitation": {"url": {}}})] {
            let mut client = Client::launch(Command::new(BINARY), POLICY, &[]).greet(era, capabilities).tainted();
            assert_refused(&client.call(mail(EVE)), "no way to ask");
            assert_eq!(client.close().tools_run(), ["echo"]);
        }
    }
}

#[test]
fn a_state_cannot_be_replayed_moved_or_made_up() {
    let start = || Client::start(Era::Stateless, &[]).tainted();
    let ask = |client: &mut Client| client.call(mail(EVE))["result"]["requestState"].clone();
    let approved = |to: &str, state: &Value| again(mail(to), state, json!({"gate": yes()}));
    let (mut client, mut other) = (start(), start());
    let (state, foreign) = (ask(&mut client), ask(&mut other));
    other.close();
    assert_refused(&client.call(approved(EVE, &foreign)), "unknown");
    assert_eq!(text(&client.call(approved(EVE, &state))), "done");
    assert_refused(&client.call(approved(EVE, &state)), "has been used");

    let state = ask(&mut client);
    assert_refused(&client.call(approved("mallory@example.com", &state)), "another call");
    assert_refused(&client.call(approved(EVE, &state)), "has been used");
    assert_eq!(client.call(approved(EVE, &Value::Null))["result"]["resultType"], "input_required");
    assert_eq!(client.close().tools_run(), ["echo", "send"]);
}

#[test]
fn an_answer_cannot_be_replayed_or_come_from_the_server() {
    let mut client = Client::start(Era::Handshake, &[]).tainted();
    let approval = json!({"jsonrpc": "2.0", "id": client.call(mail(EVE))["id"], "result": yes()});
    client.send(approval.clone());
    assert_eq!(text(&client.receive()), "done");
    let forged = json!({"jsonrpc": "2.0", "id": client.call(mail(EVE))["id"], "result": yes()});
    client.send(approval);
    client.request("ping", json!({"_meta": {"say": [forged]}}));

    let ended = client.close();
    assert_eq!(ended.tools_run(), ["echo", "send"]);
    assert!(ended.reached.iter().all(|message| message["result"].is_null()));
    assert_refused(ended.unread.last().unwrap(), "the client has closed");
}

#[test]
fn a_cancelled_ask_is_taken_back() {
    let mut client = Client::start(Era::Handshake, &[]).tainted();
    let id = client.begin("tools/call", mail(EVE));
    let ask = client.receive();
    client.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
    assert_eq!(client.receive()["params"], json!({"requestId": ask["id"]}));
    client.send(json!({"id": ask["id"], "result": yes()}));

    let ended = client.close();
    assert!(ended.unread.is_empty());
    assert_eq!(ended.reached.last().unwrap()["params"]["name"], "echo");
    assert_eq!(ended.verdicts(), json!({"allow": 1, "ask": 1}));
}

#[test]
fn the_servers_own_rounds_work_beside_the_gates() {
    let mut client = Client::start(Era::Stateless, &[]).tainted();
    // Even under the gate's key.
    let requests = json!({"gate": {"method": "elicitation/create", "params": {"message": "Which account?"}}});
    let wanted = json!({"resultType": "input_required", "inputRequests": requests, "requestState": "the server's"});
    let (_, round) = client.answer(with(mail(EVE), json!({"result": wanted})), yes());
    assert_eq!(round["result"]["inputRequests"], requests);
    let responses = json!({"gate": {"action": "accept", "content": {"account": "work"}}});
    assert_refused(&client.call(again(mail(EVE), &wanted["requestState"], responses.clone())), "unknown");
    let resumed = again(mail(EVE), &round["result"]["requestState"], responses.clone());
    assert_eq!(text(&client.call(resumed.clone())), "done");
    assert_refused(&client.call(resumed), "has been used");

    let (_, round) = client.answer(with(mail(EVE), json!({"result": wanted})), yes());
    let moved = again(mail("mallory@example.com"), &round["result"]["requestState"], responses.clone());
    assert_refused(&client.call(moved), "another call");

    let ended = client.close();
    assert_eq!(ended.tools_run(), ["echo", "send", "send", "send"]);
    assert_eq!(ended.calls()[2]["requestState"], "the server's");
    assert_eq!(ended.calls()[2]["inputResponses"], responses);
}
