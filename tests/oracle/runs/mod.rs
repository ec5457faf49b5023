//! Runs and vetoes against an explicit search over stores, for each coalition and state.

mod generate;
mod world;

use std::collections::BTreeSet;
use std::io::ErrorKind;

use authlens::{
    Analysis, Budget, Coalition, DiffOptions, ExplainOptions, FixOptions, Model, Query, Run, Scenario, Verdict,
    Verification,
};

use crate::random::seeds;
use generate::Generator;
use world::{EVERYONE, Form, NAMES, View, World, members, written};

const CLAIMS: [&str; 4] = ["needs_two", "cannot_do", "can_do", "lasts"];

struct Case {
    world: World,
    goal: Form<bool>,
    claimed: u8,
    /// By setting, state, dropouts and coalition: the length of a shortest run.
    distances: Vec<Option<usize>>,
}

fn mask(coalition: &Coalition) -> u8 {
    coalition.members().map(|name| 1 << position(name)).sum()
}

fn position(name: &str) -> usize {
    NAMES.iter().position(|known| *known == name).unwrap()
}

fn minimal(holds: impl Fn(u8) -> bool) -> BTreeSet<u8> {
    (0..=EVERYONE).filter(|&set| holds(set) && members(set).all(|member| !holds(set ^ 1 << member))).collect()
}

impl Case {
    fn new((world, goal): (World, Form<bool>), claimed: u8) -> Self {
        let mut case = Case { world, goal, claimed, distances: Vec::new() };
        let distance = |at: u8| case.view(at & 64 != 0, at & 32 != 0, at & 16 != 0, at & 15).distance(&case.goal);
        case.distances = (0..128).map(distance).collect();
        case
    }

    fn view(&self, setting: bool, state: bool, has_dropouts: bool, coalition: u8) -> View<'_> {
        View {
            world: &self.world,
            coalition,
            has_dropouts,
            state,
            setting,
            store: self.world.initial,
            locals: Vec::new(),
        }
    }

    fn distance(&self, setting: bool, state: bool, has_dropouts: bool, coalition: u8) -> Option<usize> {
        self.distances
            [usize::from(u8::from(setting) * 64 + u8::from(state) * 32 + u8::from(has_dropouts) * 16 + coalition)]
    }

    fn suffices(&self, setting: bool, coalition: u8) -> bool {
        [false, true].into_iter().any(|state| self.distance(setting, state, false, coalition).is_some())
    }

    fn text(&self, setting: bool) -> String {
        let (goal, claimed) = (&self.goal.text, written(self.claimed));
        self.world.text(setting)
            + &format!(
                "outcome goal = eventually {{ {goal} }}\nassert needs_two: goal needs 2 of everyone\n\
                 assert cannot_do: {claimed} cannot goal\nassert can_do: {claimed} can goal\nassert lasts: goal survives 1\n"
            )
    }

    /// Whether a set breaks a claim in a state.
    fn breaks(&self, claim: &str, setting: bool, state: bool, set: u8) -> bool {
        let realises = self.distance(setting, state, false, set).is_some();
        match claim {
            "needs_two" => realises && set.count_ones() < 2,
            "cannot_do" => realises && set & !self.claimed == 0,
            "can_do" => !realises && set == self.claimed,
            _ => set.count_ones() <= 1 && self.distance(setting, state, true, EVERYONE & !set).is_none(),
        }
    }

    fn fewest_to_break(&self, claim: &str, setting: bool) -> Option<u32> {
        let breaks = |&set: &u8| [false, true].into_iter().any(|state| self.breaks(claim, setting, state, set));
        (0..=EVERYONE).filter(breaks).map(u8::count_ones).min()
    }

    /// It is a run of the model, and a shortest.
    fn check_run(&self, runs: &[Run], state: bool, coalition: u8) {
        let ([run], mut view) = (runs, self.view(false, state, false, coalition)) else {
            panic!("{} runs", runs.len())
        };
        for step in run.steps() {
            let action = &self.world.actions[step.action()[1..].parse::<usize>().unwrap()];
            view.store = view.after(action, &step.arguments().map(position).collect::<Vec<_>>()).expect("a step");
            assert!(step.is_routine() || mask(step.by()) & !coalition == 0);
        }
        assert!((self.goal.read)(&view));
        assert_eq!(Some(run.steps().len()), self.distance(false, state, false, coalition));
    }

    fn check_sets(&self, analysis: &Analysis) {
        let listed = |sets: authlens::Coalitions| sets.map(|set| mask(&set)).collect::<BTreeSet<_>>();
        let coalitions = || analysis.coalitions("goal", &Query::new()).unwrap();
        for coalition in coalitions() {
            let witness = analysis.witness("goal", coalition.members()).unwrap().unwrap();
            self.check_run(witness.runs(), witness.state().any(|(_, value)| value == "true"), mask(&coalition));
        }
        assert_eq!(listed(coalitions()), minimal(|set| self.suffices(false, set)));
        assert_eq!(
            listed(analysis.blockers("goal", &Query::new()).unwrap()),
            minimal(|set| !self.suffices(false, EVERYONE & !set))
        );
        let names = members(self.claimed).map(|member| NAMES[member]);
        let explanation = analysis.explain("goal", &ExplainOptions::default().coalition(names)).unwrap();
        assert_eq!(explanation.is_sufficient(), self.suffices(false, self.claimed));
    }

    fn check_claims(&self, analysis: &Analysis) {
        for claim in CLAIMS {
            let (verdict, has_runs) = (analysis.prove(claim).unwrap(), matches!(claim, "needs_two" | "cannot_do"));
            let found = if let Verdict::Fails(found) = &verdict { Some(found) } else { None };
            assert_eq!(found.map(|found| found.members().len() as u32), self.fewest_to_break(claim, false), "{claim}");
            if let Some(found) = found {
                let (state, set) = (found.value("s") == Some("true"), mask(found.members()));
                assert!(self.breaks(claim, false, state, set), "{claim}");
                has_runs.then(|| self.check_run(found.runs(), state, set));
            }
            let Ok(certificate) = analysis.certify(claim) else {
                assert!(verdict.holds() && !has_runs, "{claim} has no certificate: {:?}", analysis.certify(claim));
                continue;
            };
            let file = |name: &str| certificate.files().find(|file| file.0 == name).map(|file| file.1.to_vec());
            let verified = analysis.verify(claim, |name| file(name).ok_or(ErrorKind::NotFound.into())).unwrap();
            assert_eq!(matches!(verified, Verification::Holds | Verification::Vacuous), verdict.holds(), "{claim}");
            assert_eq!(verified == Verification::Fails, !verdict.holds(), "{claim}");
        }
    }

    fn check_changes(&self, analysis: &Analysis) {
        let passes = |setting| CLAIMS.iter().all(|claim| self.fewest_to_break(claim, setting).is_none());
        let repair = analysis.fix(&FixOptions::default()).unwrap();
        assert_eq!(repair.fixes().len(), usize::from(!passes(false) && passes(true)));
        let diff = analysis.diff(&analyze(&self.text(true)), &DiffOptions::default()).unwrap();
        let gains = |at: u8| {
            [false, true].map(|setting| self.distance(setting, at > 15, false, at & 15).is_some()) == [false, true]
        };
        assert_eq!(
            diff.changes().iter().any(|change| matches!(change.change(), "widened" | "both")),
            (0..32).any(gains)
        );
    }

    /// An action that it warns of is one that no run takes.
    fn check_warnings(&self, analysis: &Analysis) {
        let warnings = analysis.warnings().unwrap();
        for warning in warnings.iter().filter(|warning| warning.code() == "unreachable-action") {
            let number: usize = warning.message().split('`').nth(1).unwrap()[1..].parse().unwrap();
            let takes = world::form("", move |view| {
                (0..25).any(|it| view.after(&view.world.actions[number], &[it % 5, it / 5]).is_some())
            });
            assert!(
                [false, true]
                    .into_iter()
                    .all(|state| self.view(false, state, false, EVERYONE).distance(&takes).is_none())
            );
        }
    }
}

fn analyze(text: &str) -> Analysis {
    Model::parse("runs.auth", text).unwrap().analyze(&Scenario::default(), &Budget::default()).unwrap()
}

/// Gives each case's longest shortest run.
fn check_all(count: u64, generate: fn(&mut Generator) -> (World, Form<bool>)) -> Vec<Option<usize>> {
    let check = |seed| {
        let mut generator = Generator::new(seed);
        let case = Case::new(generate(&mut generator), generator.random.between(1, 15) as u8);
        let text = case.text(false);
        let checks = std::panic::AssertUnwindSafe(|| {
            let analysis = analyze(&text);
            [Case::check_sets, Case::check_claims, Case::check_changes, Case::check_warnings]
                .into_iter()
                .for_each(|check| check(&case, &analysis));
            let formatted = authlens::format("runs.auth", &text).unwrap();
            assert_eq!(authlens::format("runs.auth", &formatted).unwrap(), formatted);
        });
        assert!(std::panic::catch_unwind(checks).is_ok(), "seed {seed}:\n{text}");
        case.distances.iter().copied().max().flatten()
    };
    seeds(count).map(check).collect()
}

#[test]
fn systems_of_every_form_agree_with_explicit_search() {
    let longest = check_all(60, Generator::world);
    assert!(longest.contains(&None) && longest.iter().any(|&steps| steps >= Some(3)));
}

#[test]
fn role_policies_agree_with_explicit_search() {
    let longest = check_all(40, Generator::role_policy);
    assert!(longest.contains(&None) && longest.iter().any(|&steps| steps >= Some(4)));
}
