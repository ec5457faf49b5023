//! Measures as text.

use super::Paint;
use crate::render::escape::{label, printable};
use crate::render::table::{Align, Table};
use crate::render::{Profile, rounded};

/// How many profiles stand side by side in a table of principals.
const PROFILES_ACROSS: usize = 6;

/// A row for each profile; then for each model, its principals down and its profiles across.
pub(crate) fn profiles(profiles: &[Profile], paint: Paint) -> String {
    let plain = |text: &str| printable(text).into_owned();
    let mut text = draw(&profile_table(profiles, plain, &[], std::iter::repeat(Vec::new())), paint);
    let models: Vec<_> = profiles.chunk_by(|one, next| std::ptr::eq(one.model, next.model)).collect();
    for across in models.iter().flat_map(|model| model.chunks(PROFILES_ACROSS)) {
        let Some(first) = across.first().filter(|first| !first.measures.principal_authority.is_empty()) else {
            continue;
        };
        let title = match models.len() {
            1 => "Principal Authority".to_owned(),
            _ => format!("Principal Authority in {}", printable(&first.source)),
        };
        let columns = across.iter().map(|profile| match profile.part() {
            Some((_, value)) => (format!("{}/{}", label(profile.config_name()), label(&value)), Align::Right),
            None => (label(profile.config_name()).into_owned(), Align::Right),
        });
        let mut table = Table::new(std::iter::once((title, Align::Left)).chain(columns));
        for (position, (name, _)) in first.scores().enumerate() {
            let scores = across.iter().map(|profile| rounded(profile.measures.principal_authority[position].1));
            table.push(std::iter::once(label(name).into_owned()).chain(scores).collect());
        }
        text += "\n";
        text += &draw(&table, paint);
    }
    text
}

/// A row for each profile. It ends in one more column for each of `principals`, whose cells `scores` gives.
pub(in crate::render) fn profile_table(
    profiles: &[Profile],
    escape: impl Fn(&str) -> String,
    principals: &[&str],
    scores: impl Iterator<Item = Vec<String>>,
) -> Table {
    let attribute = profiles.first().and_then(Profile::part).map(|(name, _)| (name, Align::Left));
    let is_cut_short = profiles.iter().any(|profile| profile.undecided > 0);
    let mut columns = vec![("Model", Align::Left), ("Config", Align::Left)];
    columns.extend(attribute);
    columns.extend([("System Authority", Align::Right), ("Separation", Align::Right)]);
    columns.extend([("Min size: outcomes", Align::Left), ("Unrealisable", Align::Right)]);
    columns.extend(is_cut_short.then_some(("Undecided", Align::Right)));
    columns.extend(principals.iter().map(|&name| (name, Align::Right)));
    let mut table = Table::new(columns.into_iter().map(|(title, align)| (escape(title), align)));
    for (profile, scores) in profiles.iter().zip(scores) {
        let mut row = vec![escape(&profile.source), escape(profile.config_name())];
        row.extend(profile.part().map(|(_, value)| escape(&value)));
        row.extend([profile.measures.system_authority, profile.measures.separation].map(rounded));
        row.extend([profile.min_sizes(), profile.measures.unrealizable.to_string()]);
        row.extend(is_cut_short.then(|| profile.undecided.to_string()));
        row.extend(scores);
        table.push(row);
    }
    table
}

fn draw(table: &Table, paint: Paint) -> String {
    let lines = table.padded().enumerate().map(|(number, cells)| {
        let line = cells.join("   ");
        (if number == 0 { paint.strong(line.trim_end()) } else { line.trim_end().to_owned() }) + "\n"
    });
    lines.collect()
}
