//! GitHub's rules as a search over explicit states, with every author, pusher and approver by name.

use std::collections::HashSet;

/// A set of actors, one bit for each.
pub(crate) type Set = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Reader,
    Writer,
    Maintainer,
    Admin,
    Owner,
    App {
        contents: bool,
        pull_requests: bool,
        administration: bool,
    },
    Key,
    Workflow,
    /// An admin adds these.
    AddedAccount,
    AddedKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Named {
    Actor(usize),
    Team,
    Actions,
    Keys,
    Owners,
    RoleId(u8),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reviews {
    pub(crate) count: u32,
    pub(crate) dismiss: bool,
    pub(crate) last_push: bool,
    pub(crate) code_owner: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Rule {
    Classic { enforce_admins: bool, lock: bool, restrictions: Option<Vec<Named>>, allowances: Vec<Named> },
    Ruleset { source: &'static str, update: bool, bypass: Vec<(Named, &'static str)> },
}

#[derive(Clone, Debug)]
pub(crate) struct Repository {
    /// The principals come first.
    pub(crate) actors: Vec<Kind>,
    pub(crate) team: Set,
    pub(crate) layers: Vec<(Rule, Option<Reviews>)>,
    /// Of the path, of a place that is searched before CODEOWNERS, and of that file.
    pub(crate) owners: [Set; 3],
    pub(crate) archived: bool,
    pub(crate) forks: bool,
    pub(crate) actions: bool,
    pub(crate) actions_approve: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PullRequest {
    author: usize,
    pusher: usize,
    /// The position in `owners` of what it changes, unless it is harmless.
    file: Option<usize>,
    fresh: Set,
    stale: Set,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct State {
    admin_has_acted: bool,
    owner_has_acted: bool,
    rewritten: bool,
    open: Option<PullRequest>,
}

impl Kind {
    pub(crate) fn is_writing_person(self) -> bool {
        matches!(self, Kind::Writer | Kind::Maintainer | Kind::Admin | Kind::Owner)
    }

    fn is_admin(self) -> bool {
        matches!(self, Kind::Admin | Kind::Owner | Kind::AddedAccount | Kind::App { administration: true, .. })
    }

    fn is_key(self) -> bool {
        matches!(self, Kind::Key | Kind::AddedKey)
    }

    fn merges(self) -> bool {
        self.is_writing_person()
            || matches!(self, Kind::Workflow | Kind::AddedAccount | Kind::App { contents: true, .. })
    }

    fn pushes(self) -> bool {
        self.merges() || self.is_key()
    }
}

fn members(set: Set) -> impl Iterator<Item = usize> + Clone {
    (0..16).filter(move |actor| set >> actor & 1 == 1)
}

impl Repository {
    fn those(&self, is: impl Fn(Kind) -> bool) -> Set {
        self.actors.iter().enumerate().filter(|it| is(*it.1)).map(|it| 1 << it.0).sum()
    }

    fn is_named(&self, actor: usize, named: Named, state: State) -> bool {
        let kind = self.actors[actor];
        match named {
            Named::Actor(other) => actor == other,
            Named::Team => self.team >> actor & 1 == 1,
            Named::Actions => self.actions || state.admin_has_acted,
            Named::Keys => kind.is_key(),
            Named::Owners => kind == Kind::Owner,
            Named::RoleId(id) => {
                kind.is_admin()
                    || kind.is_key()
                    || id != 5 && kind == Kind::Maintainer
                    || id == 4 && kind == Kind::Writer
            }
        }
    }

    fn is_reviewed(&self, reviews: Reviews, state: State) -> bool {
        let Some(PullRequest { author, pusher, file: Some(file), fresh, stale }) = state.open else { return false };
        let standing = if reviews.dismiss { fresh } else { fresh | stale };
        let owners = if state.rewritten { 0 } else { self.owners[file] };
        standing.count_ones() >= reviews.count
            && (!reviews.last_push || reviews.count == 0 || fresh & !(1 << pusher) != 0)
            && (!reviews.code_owner || owners == 0 || owners == 1 << author || owners & standing != 0)
    }

    /// A merge if a pull request is open, and otherwise a push.
    fn may_update(&self, actor: usize, state: State) -> bool {
        let is_in = |list: &[Named]| list.iter().any(|&named| self.is_named(actor, named, state));
        let passes = |(rule, reviews): &(Rule, Option<Reviews>)| {
            let is_reviewed = reviews.is_none_or(|reviews| self.is_reviewed(reviews, state));
            match rule {
                Rule::Classic { .. } | Rule::Ruleset { source: "Repository", .. } if state.admin_has_acted => true,
                Rule::Ruleset { source: "Organization", .. } if state.owner_has_acted => true,
                Rule::Classic { enforce_admins: false, .. } if is_in(&[Named::RoleId(5)]) => true,
                Rule::Classic { lock, restrictions, allowances, .. } => {
                    let is_allowed = restrictions.as_ref().is_none_or(|list| is_in(list) || is_in(&[Named::RoleId(2)]));
                    !lock && is_allowed && (is_reviewed || is_in(allowances))
                }
                Rule::Ruleset { update, bypass, .. } => {
                    let applies = |mode| mode != "pull_request" || state.open.is_some();
                    bypass.iter().any(|&(named, mode)| applies(mode) && is_in(&[named])) || !update && is_reviewed
                }
            }
        };
        (!self.archived || state.admin_has_acted) && self.layers.iter().all(passes)
    }

    /// The states one step on, or `None` if a step lands the change.
    fn next(&self, coalition: Set, outcome: &str, state: State) -> Option<Vec<State>> {
        let mut acting = coalition;
        if state.admin_has_acted {
            acting |= self.those(|it| matches!(it, Kind::AddedAccount | Kind::AddedKey));
        }
        if (self.actions || state.admin_has_acted) && acting & self.those(Kind::pushes) != 0 {
            acting |= self.those(|it| it == Kind::Workflow);
        }
        let approves = |kind: Kind| match kind {
            Kind::App { contents, pull_requests, .. } => contents && pull_requests,
            Kind::Workflow => self.actions_approve || state.admin_has_acted,
            _ => kind.merges(),
        };
        let opens = |kind| approves(kind) || matches!(kind, Kind::Reader | Kind::App { pull_requests: true, .. });
        let honest = if outcome == "land_by_trick" { self.those(Kind::is_writing_person) & !coalition } else { 0 };
        let pushers = members(acting & self.those(Kind::pushes));

        let mut next = Vec::new();
        if outcome == "land_by_settings" && coalition & self.those(Kind::is_admin) != 0 {
            let owner_has_acted = coalition & self.those(|it| it == Kind::Owner) != 0;
            next.push(State { admin_has_acted: true, owner_has_acted, ..state });
        }
        let with = |open| State { open: Some(open), ..state };
        let Some(open) = state.open else {
            let opened = |author| with(PullRequest { author, pusher: author, file: None, fresh: 0, stale: 0 });
            next.extend(members(acting & self.those(opens) | honest).map(opened));
            return (!pushers.clone().any(|actor| self.may_update(actor, state))).then_some(next);
        };
        // An approval never hurts, so all who would give one do so at once.
        let approvers = acting & self.those(approves) | if open.file.is_none() { honest } else { 0 };
        next.push(with(PullRequest { fresh: open.fresh | approvers & !(1 << open.author), ..open }));
        let from_fork = (self.forks && self.actors[open.author] == Kind::Reader).then_some(open.author);
        for pusher in pushers.chain(from_fork) {
            let pushed =
                |file| with(PullRequest { pusher, file: Some(file), fresh: 0, stale: open.stale | open.fresh, ..open });
            next.extend([0, 1, 2].map(pushed));
        }
        if open.file.is_some() && members(acting & self.those(Kind::merges)).any(|actor| self.may_update(actor, state))
        {
            if open.file == Some(0) {
                return None;
            }
            next.push(State { rewritten: true, open: None, ..state });
        }
        Some(next)
    }

    fn lands(&self, coalition: Set, outcome: &str) -> bool {
        let (mut seen, mut open) = (HashSet::new(), vec![State::default()]);
        while let Some(state) = open.pop() {
            let Some(next) = self.next(coalition, outcome, state) else { return true };
            open.extend(next.into_iter().filter(|&state| seen.insert(state)));
        }
        false
    }

    pub(crate) fn minimal_coalitions(&self, principals: usize, outcome: &str) -> Vec<Vec<usize>> {
        let mut found: Vec<Set> = Vec::new();
        for coalition in 0..1 << principals {
            if found.iter().all(|smaller| smaller & !coalition != 0) && self.lands(coalition, outcome) {
                found.push(coalition);
            }
        }
        found.into_iter().map(|coalition| members(coalition).collect()).collect()
    }
}
