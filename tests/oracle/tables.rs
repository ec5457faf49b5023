//! Models with tables against the evaluator, which gets each model as plain loops over the rows spell it out.

use std::fs;

use serde_json::Value as Json;
use tempfile::TempDir;

use crate::case::Case;
use crate::claims;
use crate::random::{Random, seeds};
use crate::sets::{self, COMMANDS, Filter, Listing};
use crate::syntax::{Assertion, Claim, Expr, Kind, Member, Model, Outcome, Set, Term, Type, Variable, integer};

const JOBS: [&str; 3] = ["Clerk", "Buyer", "Head"];
const PERMISSIONS: [&str; 3] = ["enter", "approve", "pay"];
const DECLARATIONS: &str = r#"
    group holders(p: text) = { h.user for h in holds, g in grants when h.job == g.job and g.permission == p }
    group peers(who) = { v for v in staff when v.limit == who.limit and v != who }
    stage two(of_them) = 2 of of_them
    control d.owner by d.deputy for d in deputies
    state amount: 0..2
    outcome own(u in staff) = u and any u.boss
    assert alone(u in staff): u cannot goal
    assert by_limit(u in staff when u.limit > 0): own(u) needs 2 of everyone
"#;
const GOALS: [&str; 11] = [
    r#"any holders("ENTER") and any holders("approve")"#,
    r#"some a in holders("enter") { some b in holders("approve") except a { amount <= b.limit } }"#,
    r#"two(holders("pay")) or any holders("enter") within holders("approve")"#,
    r#"some a in staff { some b in peers(a) { b.limit >= 1 } }"#,
    r#"some a in holders("pay") { own(a) }"#,
    r#"any holders("enter") except holders("pay")"#,
    r#"any holders("pay") and all holders("approve")"#,
    r#"some a in staff { a.limit of { h.user for h in holds when h.user != a } }"#,
    r#"any { u.boss for h in holds, u in staff when h.user == u and h.job in {"clerk", "Head"} }"#,
    r#"some a in staff { some b in holders("approve") except a { amount <= a.limit } }"#,
    r#"some a in staff { some b in { u for u in staff when u.limit > 0 } except a { any b.boss } }"#,
];

#[derive(Clone)]
struct Company {
    /// Each person's boss and limit.
    staff: Vec<(Option<usize>, u64)>,
    holds: Vec<(usize, usize)>,
    grants: Vec<(usize, usize)>,
    deputies: Vec<(usize, usize)>,
    goal: usize,
    survives: bool,
}

fn union(actors: impl IntoIterator<Item = usize>) -> Set {
    Set::Union(actors.into_iter().map(Set::Actor).collect())
}

fn acts(actor: usize) -> Expr {
    Expr::Acts(Set::Actor(actor))
}

impl Company {
    fn new(seed: u64, random: &mut Random) -> Self {
        let people = random.between(3, 6);
        let staff =
            (0..people).map(|_| (random.chance(60).then(|| random.below(people)), random.below(3) as u64)).collect();
        let mut pairs = |most, left, right| {
            (0..random.between(most / 2, most)).map(|_| (random.below(left), random.below(right))).collect()
        };
        let (holds, grants, deputies) = (pairs(6, people, 3), pairs(6, 3, 3), pairs(1, people, people));
        Company { staff, holds, grants, deputies, goal: seed as usize % GOALS.len(), survives: seed % 4 == 3 }
    }

    /// The folder of its files, and the text of its model.
    fn written(&self) -> (TempDir, String) {
        let (folder, mut text) = (tempfile::tempdir().unwrap(), String::new());
        let mut table = |name: &str, columns: &str, header: &str, rows: Vec<String>| {
            let path = folder.path().join(name);
            fs::write(&path, format!("{header}\n{}", rows.join("\n"))).unwrap();
            text += &format!("table {name} from \"{}\" {{ {columns} }}\n", path.display());
        };
        let boss = |boss: Option<usize>| boss.map(|boss| format!("u{boss}")).unwrap_or_default();
        let staff = self.staff.iter().enumerate().map(|(at, &(above, limit))| format!("u{at},{},{limit}", boss(above)));
        table("staff", "id: principal, boss: member, limit: int", "id,boss,limit", staff.collect());
        table(
            "holds",
            "user: member, job",
            "user,job",
            self.holds.iter().map(|&(u, job)| format!("U{u},{}", JOBS[job])).collect(),
        );
        let grants = self.grants.iter().map(|&(job, p)| format!("{};{}", PERMISSIONS[p], JOBS[job].to_uppercase()));
        table("grants", "job, permission", "permission;job", grants.collect());
        let deputies = self.deputies.iter().map(|(owner, deputy)| format!("u{owner},u{deputy}"));
        table("deputies", "owner: member, deputy: member", "owner,deputy", deputies.collect());
        text += &format!("{DECLARATIONS} outcome goal = {}\n", GOALS[self.goal]);
        text.extend(self.survives.then_some("assert someone: goal survives 0"));
        (folder, text)
    }

    fn holders(&self, permission: usize) -> Vec<usize> {
        let holds =
            |u: &usize| self.holds.iter().any(|&(user, job)| user == *u && self.grants.contains(&(job, permission)));
        (0..self.staff.len()).filter(holds).collect()
    }

    fn goal(&self) -> Expr {
        let ([enter, approve, pay], everyone) =
            ([0, 1, 2].map(|permission| self.holders(permission)), 0..self.staff.len());
        let (limit, mut ways) = (|u: usize| self.staff[u].1, Vec::new());
        let pairs = everyone.clone().flat_map(|a| everyone.clone().map(move |b| (a, b))).filter(|(a, b)| a != b);
        match self.goal {
            0 => ways.push(Expr::And(vec![Expr::Any(union(enter)), Expr::Any(union(approve))])),
            1 => ways.extend(pairs.filter(|(a, b)| enter.contains(a) && approve.contains(b)).map(|(a, b)| {
                Expr::And(vec![acts(a), acts(b), Expr::Compare(Term::Variable(0), "<=", integer(limit(b)))])
            })),
            2 => ways.extend([
                Expr::Count(integer(2), union(pay)),
                Expr::Any(union(enter.into_iter().filter(|u| approve.contains(u)))),
            ]),
            3 => ways.extend(
                pairs
                    .filter(|&(a, b)| limit(a) == limit(b) && limit(b) >= 1)
                    .map(|(a, b)| Expr::And(vec![acts(a), acts(b)])),
            ),
            4 => ways.extend(pay.into_iter().map(Expr::Outcome)),
            5 => ways.push(Expr::Any(union(enter.into_iter().filter(|u| !pay.contains(u))))),
            6 => ways.push(Expr::And(vec![Expr::Any(union(pay)), Expr::All(union(approve))])),
            7 => ways.extend(everyone.clone().map(|a| {
                let others = self.holds.iter().map(|row| row.0).filter(|&user| user != a);
                Expr::And(vec![acts(a), Expr::Count(integer(limit(a)), union(others))])
            })),
            8 => ways.push(Expr::Any(union(
                self.holds.iter().filter(|row| row.1 != 1).filter_map(|row| self.staff[row.0].0),
            ))),
            9 => ways.extend(pairs.filter(|(_, b)| approve.contains(b)).map(|(a, b)| {
                Expr::And(vec![acts(a), acts(b), Expr::Compare(Term::Variable(0), "<=", integer(limit(a)))])
            })),
            _ => ways.extend(
                pairs
                    .filter(|&(_, b)| limit(b) > 0)
                    .map(|(a, b)| Expr::And(vec![acts(a), acts(b), Expr::Any(union(self.staff[b].0))])),
            ),
        }
        Expr::Or(ways.into_iter().chain([Expr::Any(union([]))]).collect())
    }

    fn model(&self) -> Model {
        let (mut model, people) = (Model::default(), self.staff.len());
        let outcome = |name, body| Outcome { name, weight: 1.0, attributes: Vec::new(), body: Some(body) };
        let assertion = |name, target, claim| Assertion { name, target: Some(target), claim, when: None };
        model.variables.push(Variable {
            name: "amount".to_owned(),
            kind: Kind::State,
            ty: Type::Int(0, 2),
            default: None,
        });
        model.controls.extend(self.deputies.iter().map(|&(owner, deputy)| (Set::Actor(owner), acts(deputy))));
        for (u, &(boss, _)) in self.staff.iter().enumerate() {
            model.members.push(Member { name: format!("u{u}"), is_role: false, size: None, when: None });
            model.outcomes.push(outcome(format!("own(u{u})"), Expr::And(vec![acts(u), Expr::Any(union(boss))])));
            model.assertions.push(assertion(format!("alone(u{u})"), people, Claim::Cannot(Set::Actor(u))));
        }
        model.outcomes.push(outcome("goal".to_owned(), self.goal()));
        for u in (0..people).filter(|&u| self.staff[u].1 > 0) {
            model.assertions.push(assertion(
                format!("by_limit(u{u})"),
                u,
                Claim::Needs(Expr::Count(integer(2), Set::Everyone)),
            ));
        }
        model.assertions.extend(self.survives.then(|| assertion("someone".to_owned(), people, Claim::Survives(0))));
        model
    }

    fn holds_without(&self, table: &str, is_deleted: impl Fn(usize) -> bool) -> bool {
        let mut changed = self.clone();
        let rows = match table {
            "holds" => &mut changed.holds,
            "grants" => &mut changed.grants,
            _ => &mut changed.deputies,
        };
        *rows = rows.iter().enumerate().filter(|(row, _)| !is_deleted(*row)).map(|(_, &row)| row).collect();
        let model = changed.model();
        let answers = crate::answers::Answers::new(&model, &Vec::new(), None);
        model.assertions.iter().all(|assertion| answers.verdict(assertion).holds)
    }
}

#[test]
fn tables_mean_what_their_rows_spell_out() {
    for seed in seeds(33) {
        let company = Company::new(seed, &mut Random::new(seed));
        let (model, (_folder, text)) = (company.model(), company.written());
        let case = Case::new(seed, &model, &Vec::new(), None).written_as(text);
        for command in COMMANDS {
            sets::check(&case, command, "auto", Listing::Complete, &Filter::default());
        }
        claims::check(&case);
    }
}

#[test]
fn a_revocation_works_and_no_fewer_rows_do() {
    let mut fixed = 0;
    for seed in (0..88).chain(seeds(0)) {
        let mut company = Company::new(seed, &mut Random::new(seed));
        // Such claims would fail whatever is revoked.
        company.staff.iter_mut().enumerate().for_each(|(u, row)| row.0 = row.0.filter(|&boss| boss != u));
        let (model, (_folder, text)) = (company.model(), company.written());
        let case = Case::new(seed, &model, &Vec::new(), None).written_as(text);
        for (table, rows) in [("holds", &company.holds), ("grants", &company.grants), ("deputies", &company.deputies)] {
            let works = |deleted: &u32| company.holds_without(table, |row| deleted >> row & 1 == 1);
            let fewest = (0..1u32 << rows.len()).filter(works).map(u32::count_ones).min();
            let document = case.run("fix", &["--revoke", table]).exits(i32::from(fewest.is_none())).json();
            let row = |revoked: &Json| 1 << (revoked["line"].as_u64().unwrap() - 2);
            let deleted =
                document["fixes"].get(0).map(|fix| fix["revoke"].as_array().unwrap().iter().map(row).sum::<u32>());
            assert_eq!(deleted.map(u32::count_ones), fewest.filter(|&rows| rows > 0), "{document}");
            assert!(deleted.as_ref().is_none_or(works), "{document}");
            fixed += usize::from(deleted.is_some());
        }
    }
    assert!(fixed >= 20, "too few to tell: {fixed}");
}
