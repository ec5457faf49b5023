//! Random systems with steps: of every form, or shaped like a role policy.

use std::rc::Rc;

use super::world::{Action, EVERYONE, Form, GROUPS, NAMES, Store, Update, View, World, form, members, written};
use crate::random::Random;

pub(super) struct Generator {
    pub(super) random: Random,
    /// How many parameters and `some` names are in scope.
    locals: usize,
}

fn join<T: 'static, U>(text: String, parts: [Form<T>; 2], read: impl Fn(T, T) -> U + 'static) -> Form<U> {
    form(text, move |view| read((parts[0].read)(view), (parts[1].read)(view)))
}

fn both(a: Form<bool>, b: Form<bool>) -> Form<bool> {
    join(format!("({} and {})", a.text, b.text), [a, b], |a, b| a && b)
}

fn not(inner: Form<bool>) -> Form<bool> {
    form(format!("not {}", inner.text), move |view| !(inner.read)(view))
}

fn group(number: usize) -> Form<u8> {
    form(GROUPS[number], move |view| view.store.groups[number])
}

fn local(number: usize) -> Form<u8> {
    form(format!("p{number}"), move |view| view.locals[number])
}

fn subset(part: Form<u8>, whole: Form<u8>) -> Form<bool> {
    join(format!("{} in {}", part.text, whole.text), [part, whole], |part, whole| part & !whole == 0)
}

fn any(set: Form<u8>) -> Form<bool> {
    form(format!("(any {})", set.text), move |view| (set.read)(view) & view.acting() != 0)
}

fn is_not_empty(set: Form<u8>) -> Form<bool> {
    form(format!("{} != {{}}", set.text), move |view| (set.read)(view) != 0)
}

fn change(number: usize, sign: &'static str, set: Form<u8>) -> (String, Update) {
    let text = format!("{} {sign} {}", GROUPS[number], set.text);
    let update = move |view: &View, store: &mut Store| {
        let (before, named) = (store.groups[number], (set.read)(view));
        store.groups[number] = if sign == "=" {
            named
        } else if sign == "+=" {
            before | named
        } else {
            before & !named
        };
    };
    (text, Rc::new(update))
}

impl Generator {
    pub(super) fn new(seed: u64) -> Self {
        Generator { random: Random::new(seed), locals: 0 }
    }

    /// One that may stand on the left of `in` and `==`.
    fn named_set(&mut self) -> Form<u8> {
        match self.random.below(8) {
            0..=2 if self.locals > 0 => local(self.random.below(self.locals)),
            3 => form("rest", |view| 0b1110 & !view.store.groups[0]),
            4 => self.random.pick(&[form("t", |_| 0b1110), form("a", |_| 1), form("r", |_| 0b10000)]),
            _ => group(self.random.below(2)),
        }
    }

    fn set(&mut self, depth: usize) -> Form<u8> {
        let choice = self.random.below(if depth == 0 { 6 } else { 11 });
        match choice {
            0 => return self.random.pick(&[form("everyone", |_| EVERYONE), form("t[1]", |_| 2), form("{}", |_| 0)]),
            1..=5 => return self.named_set(),
            _ => {}
        }
        let a = self.set(depth - 1);
        self.locals += usize::from(choice == 10);
        let b = self.set(depth - 1);
        self.locals -= usize::from(choice == 10);
        match choice {
            6 => join(format!("{{{}, {}}}", a.text, b.text), [a, b], |a, b| a | b),
            7 => join(format!("({} except {})", a.text, b.text), [a, b], |a, b| a & !b),
            8 => join(format!("({} within {})", a.text, b.text), [a, b], |a, b| a & b),
            9 => form(format!("with_h({})", a.text), move |view| (a.read)(view) | view.store.groups[1]),
            _ => form(format!("{{ {} for p{} in {} }}", b.text, self.locals, a.text), move |view| {
                members((a.read)(view)).fold(0, |all, member| all | (b.read)(&view.with(1 << member)))
            }),
        }
    }

    fn condition(&mut self, depth: usize) -> Form<bool> {
        let value = self.random.below(3) as u8;
        match self.random.below(if depth == 0 { 9 } else { 14 }) {
            0 => form("x", |view| view.store.values[0] == 1),
            1 => form("y", |view| view.store.values[1] == 1),
            2 => form(format!("m == {value}"), move |view| view.store.values[2] == value),
            3 => form(format!("m >= {value}"), move |view| view.store.values[2] >= value),
            4 => form("s", |view| view.state),
            5 => form("k", |view| view.setting),
            6 => is_not_empty(self.named_set()),
            7 | 8 => subset(self.named_set(), self.set(1)),
            9 | 10 => not(self.condition(depth - 1)),
            11 => both(self.condition(depth - 1), self.condition(depth - 1)),
            _ => {
                let [a, b] = [(); 2].map(|()| self.condition(depth - 1));
                join(format!("({} or {})", a.text, b.text), [a, b], |a, b| a || b)
            }
        }
    }

    pub(super) fn requirement(&mut self, depth: usize, has_vetoes: bool) -> Form<bool> {
        let (choice, set) = (self.random.below(if depth == 0 { 8 } else { 13 }), self.set(1));
        match choice {
            0..=2 => any(set),
            3 => form(format!("(all {})", set.text), move |view| (set.read)(view) & !view.acting() == 0),
            4 => form(format!("two({})", set.text), move |view| ((set.read)(view) & view.acting()).count_ones() >= 2),
            5 => form(format!("grow({})", set.text), move |view| {
                let (first, [g, h, ..]) = ((set.read)(view), view.store.groups);
                first & !view.acting() == 0 || (first | g) & !h & !view.acting() == 0
            }),
            6 | 7 => self.random.pick(&[any(form("t", |_| 0b1110)), form("a", |view| view.acting() & 1 == 1)]),
            8 => both(self.condition(1), self.requirement(depth - 1, has_vetoes)),
            9 if has_vetoes => {
                let veto = self.requirement(depth - 1, false);
                form(format!("unopposed {{ {} }}", veto.text), move |view| {
                    let coalition = if view.has_dropouts { 0 } else { EVERYONE & !view.acting() };
                    !(veto.read)(&View { coalition, ..view.clone() })
                })
            }
            9 | 10 => {
                self.locals += 1;
                let body = self.requirement(depth - 1, has_vetoes);
                self.locals -= 1;
                form(format!("some p{} in {} {{ {} }}", self.locals, set.text, body.text), move |view| {
                    members((set.read)(view) & view.acting()).any(|member| (body.read)(&view.with(1 << member)))
                })
            }
            _ => {
                let [a, b] = [(); 2].map(|()| self.requirement(depth - 1, has_vetoes));
                if choice == 11 {
                    both(a, b)
                } else {
                    join(format!("({} or {})", a.text, b.text), [a, b], |a, b| a || b)
                }
            }
        }
    }

    fn effect(&mut self) -> (String, Update) {
        let (var, value) = (self.random.below(3), self.random.between(0, 2) as u8);
        let (text, update): (String, Update) = match self.random.below(7) {
            0 if var < 2 => {
                (format!("{} = k", ["x", "y"][var]), Rc::new(move |view, it| it.values[var] = view.setting.into()))
            }
            0..=2 if var < 2 => {
                (format!("{} = {}", ["x", "y"][var], value > 0), Rc::new(move |_, it| it.values[var] = value.min(1)))
            }
            0..=2 => (format!("m = {value}"), Rc::new(move |_, it| it.values[2] = value)),
            _ => change(self.random.below(2), self.random.pick(&["+=", "+=", "-=", "="]), self.set(1)),
        };
        let Some(when) = self.random.chance(30).then(|| self.condition(1)) else { return (text, update) };
        let text = format!("{text} when {}", when.text);
        (
            text,
            Rc::new(move |view, store| {
                if (when.read)(view) {
                    update(view, store)
                }
            }),
        )
    }

    fn action(&mut self) -> Action {
        let mut sources = Vec::new();
        for _ in 0..self.random.pick(&[0, 0, 1, 1, 1, 2]) {
            sources.push(if self.random.chance(50) { form("everyone", |_| EVERYONE) } else { self.set(1) });
            self.locals += 1;
        }
        let when = if self.random.chance(30) { form("true", |_| true) } else { self.condition(1) };
        let (requirement, effects) =
            (self.requirement(1, true), (0..self.random.between(1, 3)).map(|_| self.effect()).collect());
        self.locals = 0;
        Action { is_routine: self.random.chance(20), sources, when, requirement, effects }
    }

    /// With a goal that it does not meet at first, if a few tries find one.
    pub(super) fn world(&mut self) -> (World, Form<bool>) {
        let groups =
            [0, 1, 2, 3].map(|number| if number < 2 { self.random.pick(&[0, 0, 1, 0b1110, 0b0010]) } else { 0 });
        let initial = Store { values: [0, self.random.below(2) as u8, self.random.below(3) as u8], groups };
        let presence = if self.random.chance(25) { self.condition(0) } else { form("true", |_| true) };
        let mut controls = Vec::new();
        for over in [4, 1, 0].into_iter().take(self.random.between(0, 3)) {
            let (by, when) = (1 << self.random.below(NAMES.len()), self.condition(0));
            let text = format!("{} and any {}", when.text, written(by));
            controls.push((over, form(text, move |view| view.coalition & by != 0 && (when.read)(view))));
        }
        let world = World {
            initial,
            presence,
            controls,
            actions: (0..self.random.between(3, 6)).map(|_| self.action()).collect(),
        };
        let (coalition, locals) = (EVERYONE, Vec::new());
        let start = View {
            world: &world,
            coalition,
            has_dropouts: false,
            state: false,
            setting: false,
            store: initial,
            locals,
        };
        let mut goals: Vec<_> = (0..6).map(|_| both(self.condition(2), self.condition(1))).collect();
        goals.sort_by_key(|goal| start.distance(goal).map_or(1, |steps| 2 * steps));
        let goal = goals.remove(goals.len() - 1);
        let goal = if self.random.chance(40) { both(goal, self.requirement(1, true)) } else { goal };
        (world, goal)
    }

    /// Rules that give or take one role, and ask only about the member's other roles.
    pub(super) fn role_policy(&mut self) -> (World, Form<bool>) {
        let groups =
            [0, 1, 2, 3].map(|role| if role < 3 { (self.random.below(16) & self.random.below(16)) as u8 } else { 0 });
        let mut rule = |number: usize| {
            let (adds, target) =
                (number < 4 || self.random.chance(50), if number < 4 { number } else { self.random.below(3) });
            let mut when = form("true", |_| true);
            for role in (0..3).filter(|&role| adds && role != target) {
                match self.random.below(if target == 3 { 3 } else { 5 }) {
                    0 | 1 => when = both(when, subset(local(0), group(role))),
                    2 => when = both(when, not(subset(local(0), group(role)))),
                    _ => {}
                }
            }
            let fixed = 1 << self.random.below(4);
            let who =
                if self.random.chance(50) { group(self.random.below(3)) } else { form(written(fixed), move |_| fixed) };
            let effects = vec![change(target, if adds { "+=" } else { "-=" }, local(0))];
            Action {
                is_routine: false,
                sources: vec![form("everyone", |_| EVERYONE)],
                when,
                requirement: any(who),
                effects,
            }
        };
        let actions = (0..7).map(&mut rule).collect();
        let (initial, presence) = (Store { groups, ..Store::default() }, form("true", |_| true));
        (World { initial, presence, controls: Vec::new(), actions }, is_not_empty(group(3)))
    }
}
