//! Random repositories, saved as GitHub would describe them, against the explicit search.

use std::collections::BTreeSet;

use authlens::{GitHubOptions, import_github};
use serde_json::{Value, json};

use crate::random::{Random, seeds};
use crate::search::{Kind, Named, Repository, Reviews, Rule, Set};
use crate::{Files, OUTCOMES, example, saved, sets, user};

/// The workflow, the added key and the added accounts.
const NO_PRINCIPALS: usize = 6;

fn repository(random: &mut Random) -> Repository {
    let roles = [Kind::Reader, Kind::Writer, Kind::Writer, Kind::Writer, Kind::Maintainer, Kind::Admin];
    let mut actors = vec![Kind::Owner];
    actors.extend((0..random.below(4)).map(|_| random.pick(&roles)));
    let writers: Set = (0..actors.len()).filter(|&it| actors[it].is_writing_person()).map(|it| 1 << it).sum();
    let mut listable: Vec<Named> = (0..actors.len()).map(Named::Actor).chain([Named::Team, Named::Actions]).collect();
    if random.chance(40) {
        let [contents, pull_requests, administration] = [75, 50, 15].map(|percent| random.chance(percent));
        listable.push(Named::Actor(actors.len()));
        actors.push(Kind::App { contents, pull_requests, administration });
    }
    actors.extend(random.chance(30).then_some(Kind::Key));
    actors.extend([Kind::Workflow, Kind::AddedKey].into_iter().chain([Kind::AddedAccount; NO_PRINCIPALS - 2]));

    let reviews = |random: &mut Random| {
        let [dismiss, last_push, code_owner] = [60, 50, 50].map(|percent| random.chance(percent));
        let reviews = Reviews { count: random.pick(&[0, 1, 1, 1, 2, 2, 3]), dismiss, last_push, code_owner };
        random.chance(88).then_some(reviews)
    };
    let list =
        |random: &mut Random, from: &[Named]| from.iter().copied().filter(|_| random.chance(9)).collect::<Vec<_>>();
    let mut layers = Vec::new();
    if random.chance(60) {
        let (restrictions, allowances) = (random.chance(25).then(|| list(random, &listable)), list(random, &listable));
        let rule =
            Rule::Classic { enforce_admins: random.chance(75), lock: random.chance(5), restrictions, allowances };
        layers.push((rule, reviews(random)));
    }
    listable.extend([Named::Keys, Named::Owners, Named::RoleId(random.pick(&[2, 4, 5, 5]))]);
    for _ in 0..random.between(usize::from(layers.is_empty()), 2) {
        let modes = ["always", "exempt", "pull_request", "pull_request"];
        let bypass = list(random, &listable).into_iter().map(|named| (named, random.pick(&modes))).collect();
        let source = random.pick(&["Repository", "Organization", "Enterprise"]);
        layers.push((Rule::Ruleset { source, update: random.chance(10), bypass }, reviews(random)));
    }
    let mut some_writers = || (random.below(16) | 1 << random.below(3)) as Set & writers;
    let (team, owners) = (some_writers(), [some_writers(), some_writers(), some_writers()]);
    let [archived, forks, actions, actions_approve] = [4, 50, 45, 40].map(|percent| random.chance(percent));
    Repository { actors, team, layers, owners, archived, forks, actions, actions_approve }
}

fn name(repository: &Repository, actor: usize) -> String {
    match repository.actors[actor] {
        Kind::App { .. } => "app:bot".to_owned(),
        Kind::Key => "key:deploy".to_owned(),
        _ => format!("user{actor}"),
    }
}

fn snapshot(repository: &Repository) -> Files {
    let mut files = example();
    let (mut people, mut apps, mut keys) = (Vec::new(), Vec::new(), Vec::new());
    for (actor, kind) in repository.actors.iter().enumerate() {
        let person = |role| user(&name(repository, actor), actor, role);
        match *kind {
            Kind::Reader => people.push(person("triage")),
            Kind::Writer => people.push(person("write")),
            Kind::Maintainer => people.push(person("maintain")),
            Kind::Admin | Kind::Owner => people.push(person("admin")),
            Kind::App { contents, pull_requests, administration } => {
                let [contents, pull_requests, administration] =
                    [contents, pull_requests, administration].map(|writes| if writes { "write" } else { "read" });
                let permissions =
                    json!({"contents": contents, "pull_requests": pull_requests, "administration": administration});
                apps.push(json!({"app_id": actor, "app_slug": "bot", "permissions": permissions}));
            }
            Kind::Key => keys.push(json!({"id": 1, "title": "deploy", "read_only": false})),
            _ => {}
        }
    }
    let logins = |set: Set| (0..8).filter(move |actor| set >> actor & 1 == 1).map(|actor| name(repository, actor));
    let owners = |set: Set| match set == repository.team {
        true => " @example-org/security".to_owned(),
        false => logins(set).flat_map(|login| [" @".to_owned(), login]).collect(),
    };
    let [of_path, before, of_file] = repository.owners.map(owners);
    files.remove(".github/CODEOWNERS");
    (files.get_mut("repo.json").unwrap()["archived"], files.get_mut("repo.json").unwrap()["allow_forking"]) =
        (repository.archived.into(), repository.forks.into());
    let mut set = |name: &str, value: Value| files.insert(name.to_owned(), value);
    set("CODEOWNERS", format!("*{of_path}\n/.github/{before}\n/CODEOWNERS{of_file}\n").into());
    set("org-owners.json", json!([people[0]]));
    set("collaborators.json", people.into());
    set("installations.json", json!({"installations": apps}));
    set("keys.json", keys.into());
    set("teams/security.json", logins(repository.team).map(|login| json!({"login": login})).collect());
    set("actions-permissions.json", json!({"enabled": repository.actions}));
    set("actions-workflow-permissions.json", json!({"can_approve_pull_request_reviews": repository.actions_approve}));
    let mut listed = Vec::new();
    for (id, (rule, reviews)) in repository.layers.iter().enumerate() {
        if let Rule::Classic { .. } = rule {
            set("protection/main.json", layer(repository, id, rule, *reviews));
        } else {
            set(&format!("rulesets/{id}.json"), layer(repository, id, rule, *reviews));
            listed.push(json!({"id": id}));
        }
    }
    set("rulesets.json", listed.into());
    files
}

fn layer(repository: &Repository, id: usize, rule: &Rule, reviews: Option<Reviews>) -> Value {
    let actor = |named: Named| match named {
        Named::Actor(actor) if name(repository, actor) == "app:bot" => ("Integration", "apps", json!({"id": actor})),
        Named::Actor(actor) => ("User", "users", json!({"id": actor, "login": name(repository, actor)})),
        Named::Team => ("Team", "teams", json!({"id": 20, "slug": "security"})),
        Named::Actions => ("Integration", "apps", json!({"id": 15368})),
        Named::Keys => ("DeployKey", "", Value::Null),
        Named::Owners => ("OrganizationAdmin", "", Value::Null),
        Named::RoleId(id) => ("RepositoryRole", "", json!({"id": id})),
    };
    let list = |list: &Vec<Named>| {
        let of = |field| list.iter().map(|&it| actor(it)).filter(|it| it.1 == field).map(|it| it.2).collect::<Value>();
        json!({"users": of("users"), "teams": of("teams"), "apps": of("apps")})
    };
    match rule {
        Rule::Classic { enforce_admins, lock, restrictions, allowances } => json!({
            "enforce_admins": {"enabled": enforce_admins},
            "lock_branch": {"enabled": lock},
            "restrictions": restrictions.as_ref().map(list),
            "required_pull_request_reviews": reviews.map(|it| json!({
                "required_approving_review_count": it.count,
                "dismiss_stale_reviews": it.dismiss,
                "require_last_push_approval": it.last_push,
                "require_code_owner_reviews": it.code_owner,
                "bypass_pull_request_allowances": list(allowances),
            })),
        }),
        Rule::Ruleset { source, update, bypass } => {
            let review = reviews.map(|it| {
                json!({"type": "pull_request", "parameters": {
                    "required_approving_review_count": it.count,
                    "dismiss_stale_reviews_on_push": it.dismiss,
                    "require_last_push_approval": it.last_push,
                    "require_code_owner_review": it.code_owner,
                }})
            });
            let rules: Value = review.into_iter().chain(update.then(|| json!({"type": "update"}))).collect();
            let bypass = bypass.iter().map(|&(named, mode)| (actor(named), mode));
            let bypass =
                bypass.map(|(it, mode)| json!({"actor_type": it.0, "actor_id": it.2["id"], "bypass_mode": mode}));
            json!({
                "id": id, "target": "branch", "enforcement": "active", "source_type": source, "rules": rules,
                "bypass_actors": bypass.collect::<Value>(), "conditions": {"ref_name": {"include": ["~ALL"]}},
            })
        }
    }
}

#[test]
fn the_model_agrees_with_an_explicit_search() {
    let mut sizes = BTreeSet::new();
    for seed in seeds(120) {
        let mut repository = repository(&mut Random::new(seed));
        let (files, principals) = (snapshot(&repository), repository.actors.len() - NO_PRINCIPALS);
        let has_path = seed % 4 != 0;
        let options = if has_path { GitHubOptions::new().path("src/main.rs") } else { GitHubOptions::new() };
        let imported = import_github(saved(&files), &options).unwrap();
        for outcome in OUTCOMES {
            let mut found = Vec::new();
            // With no path, each of the three files is the target in turn.
            for _ in 0..if has_path { 1 } else { 3 } {
                found.extend(repository.minimal_coalitions(principals, outcome));
                repository.owners.rotate_left(usize::from(!has_path));
            }
            let named = |set: &Vec<usize>| set.iter().map(|&actor| name(&repository, actor)).collect();
            let found: BTreeSet<BTreeSet<String>> = found.iter().map(named).collect();
            let minimal = found.iter().filter(|set| found.iter().all(|other| other == *set || !other.is_subset(set)));
            assert_eq!(sets(&imported, outcome), minimal.cloned().collect(), "seed {seed}, {outcome}: {repository:#?}");
            sizes.extend(found.iter().map(BTreeSet::len));
        }
    }
    assert!(sizes.is_superset(&[1, 2, 3].into()));
}
