//! The people, apps and deploy keys of a repository.

use authlens_grammar::Diagnostic;
use authlens_grammar::source::Span;
use hashbrown::HashMap;
use itertools::Itertools;

use super::replies::Replies;
use crate::imported::Assumptions;
use crate::json::Object;

const ROLE_NAMES: [&str; 5] = ["read", "triage", "write", "maintain", "admin"];
/// The length of a page, unless the call asks for another.
const PAGE: usize = 30;

/// Each includes those before it. Triage adds nothing here to read.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Role {
    Read,
    Write,
    Maintain,
    Admin,
}

pub(super) struct Person {
    pub(super) login: String,
    pub(super) id: Option<u64>,
    pub(super) role: Role,
    pub(super) has_custom_role: bool,
    pub(super) owns_organisation: bool,
    pub(super) span: Span,
}

pub(super) struct App {
    pub(super) slug: String,
    pub(super) id: Option<u64>,
    pub(super) rights: Rights,
    /// It is installed on some repositories, and the snapshot does not say which.
    pub(super) is_selective: bool,
    pub(super) span: Option<Span>,
}

/// What an app may write.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Rights {
    pub(super) contents: bool,
    pub(super) pull_requests: bool,
    pub(super) administration: bool,
    pub(super) organisation: bool,
}

/// One that can write.
pub(super) struct Key {
    pub(super) title: String,
    pub(super) span: Option<Span>,
}

#[derive(Default)]
pub(super) struct Actors {
    pub(super) people: Vec<Person>,
    pub(super) apps: Vec<App>,
    pub(super) keys: Vec<Key>,
    by_login: HashMap<String, usize>,
}

impl Role {
    pub(super) fn of(permissions: &Object) -> Result<Self, Diagnostic> {
        Ok(match [permissions.flag("admin")?, permissions.flag("maintain")?] {
            [Some(true), _] => Role::Admin,
            [_, Some(true)] => Role::Maintain,
            _ if permissions.required("push")?.boolean()? => Role::Write,
            _ => Role::Read,
        })
    }
}

impl Actors {
    pub(super) fn read(
        replies: &Replies,
        is_personal: bool,
        assumptions: &mut Assumptions,
    ) -> Result<Self, Diagnostic> {
        let mut actors = Actors::default();
        actors.read_collaborators(replies, assumptions)?;
        actors.read_keys(replies, assumptions)?;
        if !is_personal {
            actors.read_owners(replies, assumptions)?;
            actors.read_apps(replies, assumptions)?;
        }
        Ok(actors)
    }

    pub(super) fn person(&self, login: &str) -> Option<usize> {
        self.by_login.get(&login.to_lowercase()).copied()
    }

    pub(super) fn writer(&self, login: &str) -> Option<usize> {
        self.person(login).filter(|&person| self.people[person].role >= Role::Write)
    }

    /// A page that shifts while it is saved can repeat someone, whose highest role then counts.
    fn add_person(&mut self, user: &Object, role: Role) -> Result<&mut Person, Diagnostic> {
        let (login, id) = (user.required("login")?, user.optional("id").map(|it| it.integer()).transpose()?);
        let (span, login) = (login.span, login.string()?);
        let position = *self.by_login.entry(login.to_lowercase()).or_insert(self.people.len());
        if position == self.people.len() {
            self.people.push(Person { login, id, role, has_custom_role: false, owns_organisation: false, span });
        }
        let person = &mut self.people[position];
        person.role = person.role.max(role);
        Ok(person)
    }

    /// Adds those of `users` whom the list of collaborators lacks, although `file` shows that they have the role.
    pub(super) fn complete(
        &mut self,
        users: &[Object],
        role: Role,
        file: &str,
        assumptions: &mut Assumptions,
    ) -> Result<(), Diagnostic> {
        let listed = self.people.len();
        for user in users {
            if self.person(&user.required("login")?.string()?).is_none() {
                self.add_person(user, role)?;
            }
        }
        if let Some(Person { login, span, .. }) = self.people.get(listed) {
            let message = format!(
                "`collaborators.json` is incomplete: it lacks `{login}` of `{file}`, whose people are added, and may lack others"
            );
            assumptions
                .add(Diagnostic::warning("not-seen", message).at(*span, "this one").help("save it with `--paginate`"));
        }
        Ok(())
    }

    fn read_collaborators(&mut self, replies: &Replies, assumptions: &mut Assumptions) -> Result<(), Diagnostic> {
        for user in replies.list("collaborators.json")?.map_err(|gap| gap.refusal("nobody's role is known"))? {
            let mut role = Role::of(&user.required("permissions")?.object()?)?;
            let role_name = user.text("role_name")?;
            if role_name.as_deref() == Some("maintain") {
                role = role.max(Role::Maintain);
            }
            self.add_person(&user, role)?.has_custom_role |= role_name.is_some_and(|it| !ROLE_NAMES.contains(&&*it));
        }
        if self.people.len() == PAGE {
            let message = format!("`collaborators.json` lists everyone, though it has just one full page of {PAGE}");
            assumptions.add(Diagnostic::warning("not-seen", message).help("check that it was saved with `--paginate`"));
        }
        match self.people.is_empty() {
            true => Err(Diagnostic::error("invalid-json", "`collaborators.json` lists nobody, not even an owner")),
            false => Ok(()),
        }
    }

    fn read_owners(&mut self, replies: &Replies, assumptions: &mut Assumptions) -> Result<(), Diagnostic> {
        const SO: &str = "each admin counts as an owner of the organisation";
        assumptions.add(match replies.list("org-owners.json")? {
            // Who is no member sees only the public ones.
            Ok(owners) if owners.is_empty() => {
                Diagnostic::warning("not-seen", format!("`org-owners.json` lists nobody, so {SO}"))
            }
            Ok(owners) => {
                self.complete(&owners, Role::Admin, "org-owners.json", assumptions)?;
                return owners
                    .iter()
                    .try_for_each(|it| self.add_person(it, Role::Admin).map(|it| it.owns_organisation = true));
            }
            Err(gap) => gap.warning(SO),
        });
        self.people.iter_mut().for_each(|person| person.owns_organisation = person.role == Role::Admin);
        Ok(())
    }

    fn read_keys(&mut self, replies: &Replies, assumptions: &mut Assumptions) -> Result<(), Diagnostic> {
        let listed = match replies.list("keys.json")? {
            Ok(listed) => listed,
            Err(gap) => {
                assumptions.add(gap.warning(
                    "the list of deploy keys is incomplete, and `key:(unseen)` stands for one that can write",
                ));
                self.keys.push(Key { title: "(unseen)".to_owned(), span: None });
                return Ok(());
            }
        };
        let read = |key: &Object| {
            let writes = key.flag("read_only")? != Some(true) && key.flag("enabled")? != Some(false);
            Ok((key.text("title")?.unwrap_or_default(), key.required("id")?.integer()?, writes, key.span))
        };
        let keys = listed.iter().map(read).collect::<Result<Vec<_>, Diagnostic>>()?;
        let keys = keys.iter().unique_by(|(title, id, writes, _)| (title, id, writes)).collect_vec();
        let uses = keys.iter().counts_by(|key| &key.0);
        for (title, id, _, span) in keys.into_iter().filter(|key| key.2) {
            let title = if uses[title] > 1 { format!("{title}#{id}") } else { title.clone() };
            self.keys.push(Key { title, span: Some(*span) });
        }
        Ok(())
    }

    fn read_apps(&mut self, replies: &Replies, assumptions: &mut Assumptions) -> Result<(), Diagnostic> {
        const SO: &str = "the list of apps is incomplete, and `app:(unseen)` stands for one with every permission";
        assumptions.add(match replies.list("installations.json")? {
            Err(gap) => gap.warning(SO),
            Ok(pages) => {
                let mut total = 0;
                for page in pages {
                    total = total.max(page.optional("total_count").map_or(Ok(0), |it| it.integer())?);
                    for installation in page.required("installations")?.list()? {
                        self.apps.push(App::read(&installation.object()?)?);
                    }
                }
                self.apps =
                    std::mem::take(&mut self.apps).into_iter().unique_by(|app| (app.id, app.slug.clone())).collect();
                if self.apps.len() as u64 >= total {
                    return Ok(());
                }
                let message = format!("`installations.json` has {} of {total} apps, so {SO}", self.apps.len());
                Diagnostic::warning("not-seen", message).help("save it with `--paginate`")
            }
        });
        let rights = Rights { contents: true, pull_requests: true, administration: true, organisation: true };
        self.apps.push(App { slug: "(unseen)".to_owned(), id: None, rights, is_selective: false, span: None });
        Ok(())
    }
}

impl App {
    fn read(installation: &Object) -> Result<Self, Diagnostic> {
        let (permissions, slug) = (installation.required("permissions")?.object()?, installation.required("app_slug")?);
        let is_active = installation.optional("suspended_at").is_none();
        let writes = |name| {
            permissions.text(name).map(|level| is_active && level.is_some_and(|it| it != "read" && it != "none"))
        };
        let rights = Rights {
            contents: writes("contents")?,
            pull_requests: writes("pull_requests")?,
            administration: writes("administration")?,
            organisation: writes("organization_administration")?,
        };
        let is_selective = installation.text("repository_selection")?.is_none_or(|it| it != "all");
        let id = Some(installation.required("app_id")?.integer()?);
        Ok(App { slug: slug.string()?, id, rights, is_selective, span: Some(slug.span) })
    }

    pub(super) fn matters(&self) -> bool {
        self.rights != Rights::default()
    }
}
