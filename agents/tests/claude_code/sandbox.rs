use serde_json::{Value, json};

use crate::support::Scratch;
use crate::{PROJECT, USER, in_mode, managed, verdicts};

/// A sandbox that cannot be left, unless `sandbox` says otherwise.
fn settings(mut sandbox: Value, permissions: Value) -> Value {
    sandbox["enabled"] = json!(true);
    sandbox.as_object_mut().unwrap().entry("allowUnsandboxedCommands").or_insert(json!(false));
    json!({"sandbox": sandbox, "permissions": permissions})
}

fn confined(sandbox: Value, permissions: Value) -> Scratch {
    in_mode("default", &[(PROJECT, settings(sandbox, permissions))])
}

#[test]
fn a_command_that_fits_needs_no_prompt() {
    let actions = ["run make", "delete a", "delete ~/a", "delete .git/hooks/a", "delete .claude/settings.json"];
    assert_eq!(verdicts(&confined(json!({}), json!({})), &actions), "uuiii");
    assert_eq!(verdicts(&confined(json!({}), json!({"ask": ["Bash"]})), &actions), "uuiii");
    assert_eq!(verdicts(&confined(json!({"autoAllowBashIfSandboxed": false}), json!({})), &actions), "cciii");
    assert_eq!(verdicts(&confined(json!({}), json!({"deny": ["Bash"]})), &actions), "iiiii");
    assert_eq!(verdicts(&in_mode("plan", &[(PROJECT, settings(json!({}), json!({})))]), &actions), "rriii");
    assert_eq!(verdicts(&confined(json!({}), json!({})), &["write ~/a"]), "c", "the editing tools are not confined");
}

#[test]
fn leaving_it_takes_the_usual_flow() {
    let open = json!({"allowUnsandboxedCommands": true});
    let retry = "Bash(dangerouslyDisableSandbox:true)";
    for (rules, expected) in [
        (json!({}), "cu"),
        (json!({"allow": ["Bash(rm *)"]}), "uu"),
        (json!({"allow": ["Bash"], "ask": [retry]}), "cu"),
        (json!({"allow": ["Bash"], "deny": [retry]}), "iu"),
    ] {
        assert_eq!(verdicts(&confined(open.clone(), rules.clone()), &["delete ~/a", "delete a"]), expected, "{rules}");
    }
    let files = [(PROJECT, settings(open, json!({}))), (USER, settings(json!({}), json!({})))];
    assert_eq!(verdicts(&in_mode("default", &files), &["delete ~/a"]), "i");
    assert_eq!(verdicts(&confined(json!({"excludedCommands": ["rm *"]}), json!({})), &["delete ~/a"]), "c");
}

#[test]
fn path_rules_bind_scripts_too() {
    let rules = json!({"deny": ["Read(./.env)", "Read(**/*.pem)", "Edit(conf/**)", "Edit(*.lock)"], "allow": ["Edit(~/out/**)"]});
    let actions = ["read .env", "read a/b.pem", "read a", "write conf/a", "write a.lock", "delete ~/out/a"];
    assert_eq!(verdicts(&confined(json!({}), rules), &actions), "iiuiuu");
}

#[test]
fn its_own_lists_take_absolute_paths_and_the_narrower_read_wins() {
    let filesystem = json!({
        "denyRead": ["~/", "~/lib/**/key"], "allowRead": ["~/lib"], "allowWrite": ["/srv/out/"], "denyWrite": ["./conf"],
    });
    let credentials = json!({"files": [{"path": "/srv/token", "mode": "deny"}]});
    let scratch = confined(json!({"filesystem": filesystem, "credentials": credentials}), json!({}));
    let actions =
        ["read ~/a", "read ~/lib/a", "read ~/lib/b/key", "read /srv/token", "delete /srv/out/a", "delete conf/a"];
    assert_eq!(verdicts(&scratch, &actions), "cuccui");
    let unconfined = settings(json!({"filesystem": {"disabled": true}}), json!({}));
    for (file, expected) in [(PROJECT, "i"), (USER, "u")] {
        assert_eq!(verdicts(&in_mode("default", &[(file, unconfined.clone())]), &["delete ~/a"]), expected);
    }
}

#[test]
fn a_new_host_prompts_unless_the_list_is_strict() {
    let network = json!({"allowedDomains": ["*.a.test:443"], "deniedDomains": ["x.a.test"], "strictAllowlist": true});
    let file = settings(json!({"network": network}), json!({"allow": ["WebFetch(domain:b.test)"]}));
    let actions = ["w.a.test", "b.test", "x.a.test", "c.test"].map(|host| format!("run curl https://{host}"));
    let actions = actions.each_ref().map(String::as_str);
    assert_eq!(verdicts(&in_mode("default", &[(PROJECT, file.clone())]), &actions), "uuic");
    assert_eq!(verdicts(&in_mode("default", &[(USER, file.clone())]), &actions), "uuii");
    let lock = json!({"sandbox": {"network": {"allowManagedDomainsOnly": true}}});
    let locked = in_mode("default", &[(PROJECT, file.clone()), (&managed("managed-settings.json"), lock)]);
    assert_eq!(verdicts(&locked, &actions), "iiii");

    assert_eq!(verdicts(&in_mode("default", &[(USER, file)]), &["run git push"]), "u", "the remote may be allowed");
    assert_eq!(verdicts(&confined(json!({}), json!({})), &["run git push"]), "c");
}
