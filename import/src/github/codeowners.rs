//! Who owns the path, and who owns the file that says so.

use std::collections::BTreeSet;

use authlens_grammar::Diagnostic;
use authlens_grammar::source::{FileId, Span};
use itertools::Itertools;

use super::lists::{Directory, Entry};
use super::patterns::Pattern;

/// In the order of GitHub's search.
pub(super) const PLACES: [&str; 3] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];
/// GitHub ignores a file of this many bytes.
const TOO_LARGE: usize = 3_000_000;

/// The owners of one path, or of several of which any will do.
pub(super) struct Owners {
    pub(super) entries: Vec<Entry>,
    /// The people who own one of the paths alone.
    pub(super) sole: BTreeSet<usize>,
    pub(super) span: Span,
}

pub(super) enum Ownership {
    /// With the line that says so, if there is one.
    Unowned(Option<Span>),
    /// Whichever path is easiest. CODEOWNERS is one of them.
    EveryPath(Owners),
    /// With `None` if the file, or a place before it, has no owner.
    Path { owners: Owners, of_file: Option<Owners> },
}

struct Line {
    pattern: Pattern,
    /// The valid owners.
    entries: Vec<Entry>,
    /// An owner that may be anyone, or may void the line.
    doubtful: Option<String>,
    span: Span,
}

/// `organisation` owns the repository. `is_required` says whether some rule asks for a code owner.
pub(super) fn ownership(
    path: Option<&str>,
    organisation: &str,
    is_required: bool,
    directory: &mut Directory,
) -> Result<Ownership, Diagnostic> {
    let Some((place, file)) = find(directory)? else {
        if is_required {
            let message = "a rule asks for a code owner, but the snapshot has no CODEOWNERS, so no path has one";
            directory.assumptions.add(Diagnostic::warning("not-seen", message));
        }
        return Ok(Ownership::Unowned(None));
    };
    if directory.replies.sources.text(file).len() >= TOO_LARGE {
        let message = format!("`{}` has 3 MB or more, so GitHub ignores it, and no path has an owner", PLACES[place]);
        directory.assumptions.add(Diagnostic::warning("odd-codeowners", message));
        return Ok(Ownership::Unowned(None));
    }
    let lines = lines(file, organisation, directory)?;
    let deciding = |path: &str| lines.iter().rfind(|line| line.pattern.matches(path));
    let Some(path) = path else {
        // A line can decide unless a later one has the same pattern, or matches everything.
        let Some(first) = lines.iter().rposition(|line| line.pattern.matches_every_path()) else {
            return Ok(Ownership::Unowned(None));
        };
        let deciding = lines[first..].iter().rev().unique_by(|line| &line.pattern).collect_vec();
        return Ok(owners(deciding.into_iter().rev().map(Some), directory)
            .map_or_else(Ownership::Unowned, Ownership::EveryPath));
    };
    Ok(match owners([deciding(path)], directory) {
        Err(line) => Ownership::Unowned(line),
        Ok(of_path) => {
            let of_file = owners(PLACES[..=place].iter().map(|place| deciding(place)), directory).ok();
            Ownership::Path { owners: of_path, of_file }
        }
    })
}

fn find(directory: &Directory) -> Result<Option<(usize, FileId)>, Diagnostic> {
    for (place, name) in PLACES.into_iter().enumerate() {
        match directory.replies.raw(name)? {
            Ok(file) => return Ok(Some((place, file))),
            Err(gap) if gap.is_missing() || gap.saying("404", "Not Found").is_some() => {}
            Err(gap) => return Err(gap.refusal("the code owners are not known")),
        }
    }
    Ok(None)
}

/// The owners under the lines that decide some paths. If one of those has no owner, its line.
fn owners<'l>(
    lines: impl IntoIterator<Item = Option<&'l Line>>,
    directory: &mut Directory,
) -> Result<Owners, Option<Span>> {
    let (mut entries, mut sole, mut first) = (Vec::new(), BTreeSet::new(), None);
    for line in lines {
        let line = line.ok_or(None)?;
        if let Some(owner) = &line.doubtful {
            let message =
                format!("the code owner `{owner}` may be any writer or none, so its line is taken to ask for nobody");
            directory.assumptions.add(Diagnostic::warning("odd-codeowners", message).at(line.span, "this line"));
            return Err(Some(line.span));
        }
        let people = line.entries.iter().flat_map(|entry| match entry {
            Entry::Team(slug) => &directory.teams.named[slug].writers[..],
            Entry::Person(person) => std::slice::from_ref(person),
            _ => &[],
        });
        let mut people = people.copied();
        let one = people.next().ok_or(Some(line.span))?;
        sole.extend(people.all(|other| other == one).then_some(one));
        entries.extend(&line.entries);
        first = first.or(Some(line.span));
    }
    Ok(Owners { entries: entries.into_iter().unique().cloned().collect(), sole, span: first.ok_or(None)? })
}

fn lines(file: FileId, organisation: &str, directory: &mut Directory) -> Result<Vec<Line>, Diagnostic> {
    let whole = directory.replies.sources.text(file);
    let (mut lines, mut skipped, mut void) = (Vec::new(), Vec::new(), Vec::new());
    for text in whole.split(['\n', '\r']).map(str::trim).filter(|text| !text.is_empty() && !text.starts_with('#')) {
        let start = (text.as_ptr().addr() - whole.as_ptr().addr()) as u32;
        let span = Span { file, start, end: start + text.len() as u32 };
        let mut is_escaped = false;
        let is_end = |each: char| {
            let is_end = !is_escaped && each.is_whitespace();
            is_escaped = !is_escaped && each == '\\';
            is_end
        };
        let (pattern, rest) = text.split_once(is_end).unwrap_or((text, ""));
        let Some(pattern) = Pattern::of_codeowners(pattern) else {
            skipped.push(span);
            continue;
        };
        let mut line = Line { pattern, entries: Vec::new(), doubtful: None, span };
        for name in rest.split_once('#').map_or(rest, |(owners, _)| owners).split_whitespace() {
            match owner(name, organisation, directory)? {
                Owner::Valid(entry) => line.entries.push(entry),
                Owner::Void => void.push(span),
                Owner::Doubtful => line.doubtful = Some(name.to_owned()),
            }
        }
        lines.push(line);
    }
    void.dedup();
    for (spans, what) in [
        (skipped, "an invalid pattern, and is skipped"),
        (void, "an owner that cannot write or is not visible, and does not count"),
    ] {
        if let Some(&first) = spans.first() {
            let (line, more) = (directory.replies.sources.line(first).0, spans.len() - 1);
            let others = if more == 0 { String::new() } else { format!(" (as on {more} more)") };
            let message = format!("line {line} of CODEOWNERS has {what}{others}");
            directory.assumptions.add(Diagnostic::warning("odd-codeowners", message).at(first, "this line"));
        }
    }
    Ok(lines)
}

enum Owner {
    Valid(Entry),
    Void,
    /// An e-mail address, a team of unknown standing, or no name at all.
    Doubtful,
}

fn owner(name: &str, organisation: &str, directory: &mut Directory) -> Result<Owner, Diagnostic> {
    let Some(name) = name.strip_prefix('@') else { return Ok(Owner::Doubtful) };
    if let Some(writer) = directory.actors.writer(name) {
        return Ok(Owner::Valid(Entry::Person(writer)));
    }
    let team = match name.split_once('/') {
        Some((owner, slug)) if owner.eq_ignore_ascii_case(organisation) => directory.teams.by_slug(slug)?,
        _ => None,
    };
    let is_well_formed = !name.is_empty() && name.chars().all(|each| each.is_alphanumeric() || "-_./".contains(each));
    Ok(match team {
        Some(team) if team.can_own == Some(true) => {
            directory.members(&team.slug, team.span)?;
            Owner::Valid(Entry::Team(team.slug))
        }
        Some(team) if team.can_own.is_none() => Owner::Doubtful,
        _ if is_well_formed => Owner::Void,
        _ => Owner::Doubtful,
    })
}
