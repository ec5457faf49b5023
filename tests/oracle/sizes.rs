//! Open classes against a plain evaluation at each size, up to well past the cut-off.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::rc::Rc;

use authlens::{
    Analysis, Budget, Coalition, DiffOptions, ExplainOptions, FixOptions, Model, Query, Scenario, Verdict, Verification,
};

use crate::random::{Random, seeds};

/// A set of actors: `boss`, and then 24 bits for each of the classes `a` and `b`.
type Set = u64;
type Sizes = [u32; 2];
const BOSS: Set = 1;
const FIRST_A: Set = 2;
const CLAIMS: [&str; 4] = ["needed", "cannot_do", "can_do", "lasts"];

fn first(class: usize, count: u32) -> Set {
    ((1 << count) - 1) << (1 + 24 * class)
}

#[derive(Clone)]
struct View<'c> {
    case: &'c Case,
    sizes: Sizes,
    state: bool,
    setting: bool,
    /// Those who count as acting.
    acting: Set,
    /// The same for the other side of a veto. `None` where those outside the coalition have dropped out.
    opposing: Option<Set>,
    locals: Vec<Set>,
}

struct Form<T> {
    text: String,
    read: Rc<dyn Fn(&View) -> T>,
}

fn form<T>(text: impl Into<String>, read: impl Fn(&View) -> T + 'static) -> Form<T> {
    Form { text: text.into(), read: Rc::new(read) }
}

fn join<T: 'static, U>(a: Form<T>, word: &str, b: Form<T>, read: fn(T, T) -> U) -> Form<U>
where
    U: 'static,
{
    form(format!("({} {word} {})", a.text, b.text), move |view| read((a.read)(view), (b.read)(view)))
}

struct Generator {
    random: Random,
    has_b: bool,
    /// The set parameters and `some` names in scope, and how many more `some` may open.
    locals: usize,
    choices_left: usize,
    may_call: bool,
    may_veto: bool,
}

impl Generator {
    fn set(&mut self, depth: usize) -> Form<Set> {
        match self.random.below(if depth == 0 { 8 } else { 13 }) {
            0..=2 if self.locals > 0 => {
                let number = self.random.below(self.locals);
                form(format!("p{number}"), move |view| view.locals[number])
            }
            3 => form("boss", |_| BOSS),
            4 => form("everyone", |view| view.case.everyone(view.sizes)),
            5 => form("a[1]", |_| FIRST_A),
            0 | 6 if self.has_b => form("b", |view| first(1, view.sizes[1])),
            0..=7 => form("a", |view| first(0, view.sizes[0])),
            8..=10 => join(self.set(depth - 1), "except", self.set(0), |a, b| a & !b),
            11 => join(self.set(depth - 1), "within", self.set(depth - 1), |a, b| a & b),
            _ => {
                let (a, b) = (self.set(depth - 1), self.set(0));
                form(format!("{{{}, {}}}", a.text, b.text), move |view| (a.read)(view) | (b.read)(view))
            }
        }
    }

    fn requirement(&mut self, depth: usize) -> Form<bool> {
        let (set, count) = (self.set(2), self.random.between(1, 3) as u32);
        let acting = |view: &View, set: &Form<Set>| ((set.read)(view) & view.acting).count_ones();
        match self.random.below(if depth == 0 { 8 } else { 17 }) {
            0 => form(format!("(any {})", set.text), move |view| acting(view, &set) > 0),
            1 | 2 => form(format!("(all {})", set.text), move |view| (set.read)(view) & !view.acting == 0),
            3 | 4 => form(format!("({count} of {})", set.text), move |view| acting(view, &set) >= count),
            5 => {
                let other = self.set(1);
                let text = format!("{} of [each {}: 2, each {}, s]", count + 1, set.text, other.text);
                form(text, move |view| 2 * acting(view, &set) + acting(view, &other) + u32::from(view.state) > count)
            }
            6 => {
                let (is_so, class) = (self.random.chance(50), usize::from(self.has_b && self.random.chance(50)));
                let text = format!("({}{} in {})", if is_so { "" } else { "not " }, ["a", "b"][class], set.text);
                form(text, move |view| (first(class, view.sizes[class]) & !(set.read)(view) == 0) == is_so)
            }
            7 if self.random.chance(50) => form("s", |view| view.state),
            7 => form("not strict", |view| !view.setting),
            8 | 9 => join(self.requirement(depth - 1), "and", self.requirement(depth - 1), |a, b| a && b),
            10 if self.may_call => form(format!("step({})", set.text), move |view| {
                (view.case.stage.read)(&View { locals: vec![(set.read)(view)], ..view.clone() })
            }),
            14 if self.may_veto => {
                self.may_veto = false;
                let veto = self.requirement(depth - 1);
                self.may_veto = true;
                form(format!("unopposed {{ {} }}", veto.text), move |view| {
                    !(veto.read)(&View { acting: view.opposing.unwrap_or(0), ..view.clone() })
                })
            }
            11..=13 if self.choices_left > 0 => self.some(set, depth),
            _ => join(self.requirement(depth - 1), "or", self.requirement(depth - 1), |a, b| a || b),
        }
    }

    fn some(&mut self, set: Form<Set>, depth: usize) -> Form<bool> {
        let name = self.locals;
        (self.locals, self.choices_left) = (name + 1, self.choices_left - 1);
        let body = self.requirement(depth - 1);
        (self.locals, self.choices_left) = (name, self.choices_left + 1);
        form(format!("some p{name} in {} {{ {} }}", set.text, body.text), move |view| {
            let (candidates, mut inner) = ((set.read)(view) & view.acting, view.clone());
            inner.locals.push(0);
            (0..49).filter(|bit| candidates >> bit & 1 == 1).any(|bit| {
                inner.locals[name] = 1 << bit;
                (body.read)(&inner)
            })
        })
    }
}

struct Case {
    least: Sizes,
    b_is_role: bool,
    /// Whether `boss` controls each class.
    controlled: [bool; 2],
    /// Only where `s` holds.
    a_comes_and_goes: bool,
    stage: Form<bool>,
    goal: Form<bool>,
    needed: Form<bool>,
    claimed: Form<Set>,
    dropouts: u32,
}

impl Case {
    /// Most random goals are alike at every size, so for most seeds one is picked that is not.
    fn new(seed: u64) -> Self {
        let depends_on_sizes = |case: &Case| {
            let enough = |sizes| [case.everyone(sizes), BOSS | FIRST_A].map(|set| case.suffices(sizes, set));
            case.sizes().into_iter().any(|sizes| enough(sizes) != enough(case.least))
        };
        (seed << 16..).map(Case::any).find(|case| seed.is_multiple_of(3) || depends_on_sizes(case)).unwrap()
    }

    fn any(seed: u64) -> Self {
        let mut random = Random::new(seed);
        let (has_b, least_a) = (random.chance(50), random.pick(&[1, 1, 2, 4]));
        let (b_is_role, controlled) = (has_b && random.chance(40), [random.chance(25), has_b && random.chance(40)]);
        let mut it = Generator { random, has_b, locals: 1, choices_left: 1, may_call: false, may_veto: false };
        let stage = it.requirement(2);
        (it.locals, it.may_call, it.choices_left) = (0, true, if has_b { 1 } else { 2 });
        let (needed, set) = (it.requirement(1), it.set(1));
        it.may_veto = true;
        let goal = it.requirement(3);
        let claimed = join(set, "within", form("everyone", |view| view.case.everyone(view.sizes)), |a, b| a & b);
        let (a_comes_and_goes, dropouts) = (it.random.chance(15), it.random.between(0, 2) as u32);
        Case {
            least: [least_a, has_b.into()],
            b_is_role,
            controlled,
            a_comes_and_goes,
            stage,
            goal,
            needed,
            claimed,
            dropouts,
        }
    }

    fn text(&self, setting: bool) -> String {
        let lines = [
            (true, format!("principal boss  state s: bool  setting strict: bool = {setting}  group named = a[1]")),
            (true, format!("principal a[{}..]{}", self.least[0], if self.a_comes_and_goes { " when s" } else { "" })),
            (self.least[1] > 0, format!("{} b[1..]", if self.b_is_role { "role" } else { "principal" })),
            (self.controlled[0], "control a by boss".to_owned()),
            (self.controlled[1], "control b by boss".to_owned()),
            (true, format!("stage step(p0) = {}\noutcome goal = {}", self.stage.text, self.goal.text)),
            (true, format!("assert needed: goal needs {}", self.needed.text)),
            (true, format!("assert cannot_do: {0} cannot goal\nassert can_do: {0} can goal", self.claimed.text)),
            (true, format!("assert lasts: goal survives {}", self.dropouts)),
        ];
        lines.into_iter().filter(|line| line.0).map(|line| line.1 + "\n").collect()
    }

    fn everyone(&self, [a, b]: Sizes) -> Set {
        BOSS | first(0, a) | if self.b_is_role { 0 } else { first(1, b) }
    }

    fn view(&self, setting: bool, sizes: Sizes, state: bool, coalition: Set) -> View<'_> {
        let absent = if self.a_comes_and_goes && !state { first(0, 24) } else { 0 };
        let acting = |members: Set| {
            let controlled = (0..2).filter(|&class| self.controlled[class] && members & BOSS != 0);
            controlled.fold(members, |all, class| all | first(class, sizes[class])) & !absent
        };
        let opposing = Some(acting(self.everyone(sizes) & !acting(coalition)));
        View { case: self, sizes, state, setting, acting: acting(coalition), opposing, locals: Vec::new() }
    }

    /// Every size of one class, or the small ones of two and some large. The least come first.
    fn sizes(&self) -> Vec<Sizes> {
        let [a, b] = self.least;
        let mut all: Vec<Sizes> = match b {
            0 => (a..=20).map(|a| [a, 0]).collect(),
            _ => (a..=8).flat_map(|a| (1..=7).map(move |b| [a, b])).chain([[a, 18], [18, 1], [14, 14]]).collect(),
        };
        all.sort_by_key(|&[a, b]| (a + b, a));
        all
    }

    /// One for each way to take `boss`, `a[1]` and some number of the others.
    fn coalitions(&self, [a, b]: Sizes) -> impl Iterator<Item = Set> {
        let most_b = if self.b_is_role { 0 } else { b };
        let others = (0..a).flat_map(move |a| (0..=most_b).map(move |b| first(0, a) << 1 | first(1, b)));
        others.flat_map(|others| (0..4).map(move |named| named | others))
    }

    /// `set` is the coalition, or for `survives` those who stay.
    fn breaks(&self, claim: &str, setting: bool, sizes: Sizes, state: bool, set: Set) -> bool {
        let view = self.view(setting, sizes, state, set);
        let claimed = (self.claimed.read)(&view);
        let in_person = set | view.acting & !self.everyone(sizes);
        match claim {
            "needed" => {
                (self.goal.read)(&view) && !(self.needed.read)(&View { acting: in_person, setting: false, ..view })
            }
            "cannot_do" => set & !claimed == 0 && (self.goal.read)(&view),
            "can_do" => set == claimed && !(self.goal.read)(&view),
            _ => {
                (self.everyone(sizes) & !set).count_ones() <= self.dropouts
                    && !(self.goal.read)(&View { opposing: None, ..view })
            }
        }
    }

    fn fewest_to_break(&self, claim: &str, setting: bool, sizes: Sizes) -> Option<u32> {
        let breaking = self
            .coalitions(sizes)
            .filter(|&set| [false, true].iter().any(|&s| self.breaks(claim, setting, sizes, s, set)));
        breaking.map(|set| if claim == "lasts" { self.everyone(sizes) & !set } else { set }.count_ones()).min()
    }

    fn suffices(&self, sizes: Sizes, set: Set) -> bool {
        [false, true].iter().any(|&state| (self.goal.read)(&self.view(false, sizes, state, set)))
    }

    /// Gives how many claims first fail past the least sizes.
    fn check_claims(&self, analysis: &Analysis) -> usize {
        let mut late = 0;
        for claim in CLAIMS {
            let expected =
                self.sizes().into_iter().find_map(|sizes| Some((sizes, self.fewest_to_break(claim, false, sizes)?)));
            let verdict = analysis.prove(claim).unwrap();
            let found = if let Verdict::Fails(found) = &verdict { Some(found) } else { None };
            assert_eq!(found.map(|it| (sizes(it.sizes()), it.members().len() as u32)), expected, "{claim}");
            if let Some((found, (sizes, _))) = found.zip(expected) {
                let set = if claim == "lasts" {
                    self.everyone(sizes) & !mask(found.members())
                } else {
                    mask(found.members())
                };
                assert!(self.breaks(claim, false, sizes, found.value("s") == Some("true"), set), "{claim}");
                late += usize::from(sizes != self.least);
            }
            let certificate = analysis.certify(claim).unwrap();
            let file = |name: &str| certificate.files().find(|file| file.0 == name).map(|file| file.1.to_vec());
            let verified = analysis.verify(claim, |name| file(name).ok_or(ErrorKind::NotFound.into())).unwrap();
            assert_eq!(matches!(verified, Verification::Holds | Verification::Vacuous), verdict.holds(), "{claim}");
            assert_eq!(verified == Verification::Fails, !verdict.holds(), "{claim}");
        }
        late
    }

    fn check_coalitions(&self, analysis: &Analysis) {
        let at_sizes = self.sizes().into_iter().flat_map(|sizes| self.coalitions(sizes).map(move |set| (sizes, set)));
        let enough: BTreeSet<Set> = at_sizes.filter(|&(sizes, set)| self.suffices(sizes, set)).map(|it| it.1).collect();
        let minimal: Vec<Set> =
            enough.iter().copied().filter(|&set| enough.iter().all(|&it| it == set || it & !set != 0)).collect();
        let shape = |set: Set| [BOSS, first(0, 24), first(1, 24)].map(|class| (set & class).count_ones() as usize);
        let mut expected = BTreeMap::new();
        for &set in &minimal {
            let count = expected.entry(shape(set)).or_insert(Some(0));
            *count = count.filter(|_| set & !(BOSS | FIRST_A) == 0).map(|count| count + 1);
        }
        let listed = analysis.patterns("goal", &Query::new()).unwrap().into_iter().map(|pattern| {
            (
                ["boss", "a", "b"].map(|name| pattern.members().find(|it| it.0 == name).map_or(0, |it| it.1)),
                pattern.count().to_u64(),
            )
        });
        assert_eq!(listed.collect::<BTreeMap<_, _>>(), expected);
        let examples: Vec<Coalition> = analysis.coalitions("goal", &Query::new()).unwrap().collect();
        assert_eq!(examples.iter().map(|it| shape(mask(it))).collect::<BTreeSet<_>>(), expected.into_keys().collect());
        for example in examples {
            let (set, witness) = (mask(&example), analysis.witness("goal", example.members()).unwrap().unwrap());
            assert!(minimal.contains(&set));
            let is_least = |&sizes: &Sizes| set & !self.everyone(sizes) == 0 && self.suffices(sizes, set);
            assert_eq!(Some(sizes(witness.sizes())), self.sizes().into_iter().find(is_least));
        }
        let smallest = minimal.iter().map(|set| set.count_ones()).min();
        assert_eq!(analysis.measures().unwrap().separation(), smallest.map(f64::from));
        let with_boss = minimal.iter().map(|set| (set & !BOSS).count_ones() as usize).min();
        let explanation = analysis.explain("goal", &ExplainOptions::default().coalition(["boss"])).unwrap();
        assert_eq!(explanation.to_add().map(Coalition::len), with_boss);
    }

    fn check_changes(&self, analysis: &Analysis) {
        let holds = |setting, claim| {
            self.sizes().into_iter().all(|sizes| self.fewest_to_break(claim, setting, sizes).is_none())
        };
        let passes = |setting| CLAIMS.iter().all(|claim| holds(setting, claim));
        assert_eq!(
            analysis.fix(&FixOptions::default()).unwrap().fixes().len(),
            usize::from(!passes(false) && passes(true))
        );
        let differs = |sizes, set, state| {
            [false, true].map(|it| (self.goal.read)(&self.view(it, sizes, state, set))).iter().filter(|&&it| it).count()
                == 1
        };
        let changes = |sizes| self.coalitions(sizes).any(|set| differs(sizes, set, false) || differs(sizes, set, true));
        let diff = analysis.diff(&analyze(&self.text(true)), &DiffOptions::default()).unwrap();
        assert_eq!(!diff.changes().is_empty(), self.sizes().into_iter().any(changes));
    }
}

fn sizes<'a>(named: impl Iterator<Item = (&'a str, u64)>) -> Sizes {
    let named: BTreeMap<_, _> = named.collect();
    ["a", "b"].map(|class| named.get(class).map_or(0, |&size| size as u32))
}

fn mask(coalition: &Coalition) -> Set {
    let bit = |name: &str| match name.strip_suffix(']').and_then(|name| name.split_once('[')) {
        Some((class, number)) => 1 << (number.parse::<u32>().unwrap() + if class == "b" { 24 } else { 0 }),
        None => BOSS,
    };
    coalition.members().map(bit).sum()
}

fn analyze(text: &str) -> Analysis {
    Model::parse("sizes.auth", text).unwrap().analyze(&Scenario::default(), &Budget::default()).unwrap()
}

#[test]
fn answers_for_every_size_agree_with_each_size_in_turn() {
    let check = |seed| {
        let case = Case::new(seed);
        let text = case.text(false);
        let checks = std::panic::AssertUnwindSafe(|| {
            let analysis = analyze(&text);
            case.check_coalitions(&analysis);
            (seed % 4 == 0).then(|| case.check_changes(&analysis));
            case.check_claims(&analysis)
        });
        std::panic::catch_unwind(checks).unwrap_or_else(|_| panic!("seed {seed}:\n{text}"))
    };
    assert!(seeds(36).map(check).sum::<usize>() >= 10, "too few claims depend on a size");
}
