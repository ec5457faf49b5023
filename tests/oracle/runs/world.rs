//! A small system with steps, and its meaning by explicit search. Each form is its text, with a closure that reads it.

use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

/// `a`, `t[1]` to `t[3]`, and then the role `r`. A set is a mask over these.
pub(super) const NAMES: [&str; 5] = ["a", "t[1]", "t[2]", "t[3]", "r"];
pub(super) const EVERYONE: u8 = 0b1111;
pub(super) const GROUPS: [&str; 4] = ["g", "h", "i", "j"];

#[derive(Clone)]
pub(super) struct Form<T> {
    pub(super) text: String,
    pub(super) read: Rc<dyn Fn(&View) -> T>,
}

pub(super) fn form<T>(text: impl Into<String>, read: impl Fn(&View) -> T + 'static) -> Form<T> {
    Form { text: text.into(), read: Rc::new(read) }
}

/// The vars `x`, `y` and `m`, and the var groups.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Store {
    pub(super) values: [u8; 3],
    pub(super) groups: [u8; 4],
}

#[derive(Clone)]
pub(super) struct View<'w> {
    pub(super) world: &'w World,
    pub(super) coalition: u8,
    pub(super) has_dropouts: bool,
    pub(super) state: bool,
    pub(super) setting: bool,
    pub(super) store: Store,
    pub(super) locals: Vec<u8>,
}

pub(super) type Update = Rc<dyn Fn(&View, &mut Store)>;

pub(super) struct Action {
    pub(super) is_routine: bool,
    pub(super) sources: Vec<Form<u8>>,
    pub(super) when: Form<bool>,
    pub(super) requirement: Form<bool>,
    pub(super) effects: Vec<(String, Update)>,
}

pub(super) struct World {
    pub(super) initial: Store,
    /// Of `a`.
    pub(super) presence: Form<bool>,
    pub(super) controls: Vec<(usize, Form<bool>)>,
    pub(super) actions: Vec<Action>,
}

pub(super) fn members(set: u8) -> impl Iterator<Item = usize> + Clone {
    (0..NAMES.len()).filter(move |member| set >> member & 1 == 1)
}

pub(super) fn written(set: u8) -> String {
    format!("{{{}}}", members(set).map(|member| NAMES[member]).collect::<Vec<_>>().join(", "))
}

impl View<'_> {
    pub(super) fn with(&self, local: u8) -> Self {
        View { locals: [&self.locals[..], &[local]].concat(), ..self.clone() }
    }

    /// A control's requirement names principals only, and so is read with those found so far as the coalition.
    pub(super) fn acting(&self) -> u8 {
        let outside = View { locals: Vec::new(), ..self.clone() };
        let present = if (self.world.presence.read)(&outside) { 0b11111 } else { 0b11110 };
        let mut acting = self.coalition & present;
        for _ in &self.world.controls {
            let view = View { coalition: acting, ..outside.clone() };
            self.world.controls.iter().for_each(|(over, by)| acting |= u8::from((by.read)(&view)) << over & present);
        }
        acting
    }

    /// The store after an action with these arguments, if it can be taken.
    pub(super) fn after(&self, action: &Action, arguments: &[usize]) -> Option<Store> {
        let mut view = View { locals: Vec::new(), ..self.clone() };
        for (source, argument) in action.sources.iter().zip(arguments) {
            ((source.read)(&view) >> argument & 1 == 1).then_some(())?;
            view.locals.push(1 << argument);
        }
        view.coalition = if action.is_routine && !self.has_dropouts { EVERYONE } else { self.coalition };
        ((action.when.read)(&view) && (action.requirement.read)(&view)).then(|| {
            let mut next = self.store;
            action.effects.iter().for_each(|effect| effect.1(&view, &mut next));
            next
        })
    }

    /// The length of a shortest run to the goal.
    pub(super) fn distance(&self, goal: &Form<bool>) -> Option<usize> {
        let (mut seen, mut open) = (HashMap::from([(self.store, 0)]), VecDeque::from([self.store]));
        while let Some(store) = open.pop_front() {
            let (view, steps) = (View { store, ..self.clone() }, seen[&store]);
            if (goal.read)(&view) {
                return Some(steps);
            }
            for action in &self.world.actions {
                for choice in 0..NAMES.len().pow(action.sources.len() as u32) {
                    let next = view.after(action, &[choice % NAMES.len(), choice / NAMES.len()]);
                    if let Some(next) = next.filter(|next| !seen.contains_key(next)) {
                        seen.insert(next, steps + 1);
                        open.push_back(next);
                    }
                }
            }
        }
        None
    }
}

impl World {
    pub(super) fn text(&self, setting: bool) -> String {
        let Store { values: [x, y, m], groups } = self.initial;
        let mut text = format!(
            "principal a when {}\nprincipal t[3]\nrole r\nstate s: bool\nsetting k: bool = {setting}\n\
             var x: bool = {}\nvar y: bool = {}\nvar m: 0..2 = {m}\n\
             group rest = t except g\ngroup with_h(more) = {{h, more}}\n\
             stage two(of_them) = 2 of of_them\nstage grow(so_far) = all so_far or grow({{so_far, g}} except h)\n",
            self.presence.text,
            x == 1,
            y == 1
        );
        text.extend(GROUPS.iter().zip(groups).map(|(name, set)| format!("var group {name} = {}\n", written(set))));
        text.extend(self.controls.iter().map(|(over, by)| format!("control {} by {}\n", NAMES[*over], by.text)));
        for (number, action) in self.actions.iter().enumerate() {
            let binders: Vec<_> =
                action.sources.iter().enumerate().map(|(at, it)| format!("p{at} in {}", it.text)).collect();
            let binders = if binders.is_empty() { String::new() } else { format!("({})", binders.join(", ")) };
            let effects: Vec<_> = action.effects.iter().map(|effect| effect.0.as_str()).collect();
            text += if action.is_routine { "routine " } else { "" };
            text += &format!("action s{number}{binders} when {} = {}", action.when.text, action.requirement.text);
            text += &format!(" then {{ {} }}\n", effects.join(", "));
        }
        text
    }
}
