//! Measures as text.

use std::cmp::Reverse;
use std::iter::once;

use authlens_api::resolved::Profile;
use authlens_api::words::{Premises, grouped, label};
use authlens_grammar::printable;
use textwrap::WordSplitter;
use unicode_width::UnicodeWidthStr;

use super::Paint;
use crate::comparison::Remark;
use crate::profile::{Band, Summary, rounded};
use crate::table::{Align, Table, column_width};

/// Fixed, so that the text is the same in every terminal.
const PAGE_WIDTH: usize = 100;
const BAR_WIDTH: usize = 12;
const GAP: &str = "   ";
const SCORES_TITLE: &str = "Principal Authority";

/// A row for each profile; then for each model, the scores of its `top` principals and its entry of `remarks`.
pub fn profiles(
    profiles: &[Profile],
    remarks: &[Vec<Remark>],
    premises: &Premises,
    top: usize,
    paint: Paint,
) -> String {
    let models: Vec<_> = profiles.chunk_by(|one, next| std::ptr::eq(one.model, next.model)).collect();
    let heading = |model: &[Profile]| match models.len() {
        1 => String::new(),
        _ => paint.strong(&printable(&model[0].source)) + "\n",
    };
    let mut rows = lines(&overview(profiles, if models.len() > 1 { "  " } else { "" }), paint).into_iter();
    let mut text = premises.line() + &rows.next().unwrap_or_default();
    for model in &models {
        text += &heading(model);
        text.extend(rows.by_ref().take(model.len()));
    }
    let legend = Band::legend(profiles).into_iter().map(|band| format!("{} {}", shade(band), band.meaning()));
    let legend = legend.collect::<Vec<_>>().join(GAP);
    if !legend.is_empty() {
        text += &format!("{}\n", paint.faint(&legend));
    }
    for (model, remarks) in models.iter().zip(remarks) {
        let mut blocks: Vec<_> = score_tables(model, top).iter().map(|table| lines(table, paint).concat()).collect();
        let more = model[0].scores().count().saturating_sub(top);
        if let Some(last) = blocks.last_mut().filter(|_| more > 0) {
            *last += &paint.faint(&format!("and {} more: see `--top`", grouped(more)));
            last.push('\n');
        }
        blocks.extend((!remarks.is_empty()).then(|| remarks.iter().map(|each| remark(each, paint)).collect()));
        if !blocks.is_empty() {
            text += &format!("\n{}{}", heading(model), blocks.join("\n"));
        }
    }
    text
}

fn overview(profiles: &[Profile], indent: &str) -> Table {
    let attribute = profiles.first().and_then(Profile::part).map(|(name, _)| label(name).into_owned());
    let mut columns = vec![("Config", Align::Left)];
    columns.extend(attribute.as_deref().map(|name| (name, Align::Left)));
    columns.extend([("System Authority", Align::Right), ("Separation", Align::Right)]);
    columns.push(("Outcomes by minimum size", Align::Left));
    let mut table = Table::new(columns);
    for profile in profiles {
        let mut row = vec![format!("{indent}{}", label(profile.config_name()))];
        row.extend(profile.part().map(|(_, value)| label(&value).into_owned()));
        row.extend([profile.measures.system_authority, profile.measures.separation].map(rounded));
        row.push(format!("{}  {}", bar(&profile.bands()), profile.tally()));
        table.push(row);
    }
    table
}

/// Each band gets one cell, so that none is lost. Each further cell goes to the band furthest below its share.
fn bar(bands: &[(Band, usize)]) -> String {
    let total: usize = bands.iter().map(|(_, count)| count).sum();
    let mut cells = vec![1; bands.len()];
    for _ in bands.len()..BAR_WIDTH {
        let shortfall = |&at: &usize| Reverse((bands[at].1 * BAR_WIDTH).saturating_sub(cells[at] * total));
        if let Some(neediest) = (0..bands.len()).min_by_key(shortfall) {
            cells[neediest] += 1;
        }
    }
    bands.iter().zip(cells).map(|(&(band, _), cells)| shade(band).repeat(cells)).collect()
}

fn shade(band: Band) -> &'static str {
    match band {
        Band::Size(0) => "_",
        Band::Size(1) => "░",
        Band::Size(2) => "▒",
        Band::Size(3) => "▓",
        Band::Size(_) => "█",
        Band::Unrealisable => "·",
        Band::Undecided => "?",
    }
}

/// One model's principals down, the highest score first, and its profiles across, in as few tables of equal length as fit the page.
fn score_tables(profiles: &[Profile], top: usize) -> Vec<Table> {
    let scores = |profile: &Profile| profile.scores().map(|(_, score)| score).collect::<Vec<_>>();
    let mut ranked: Vec<_> = profiles[0].scores().enumerate().map(|(row, (name, _))| (0.0, row, name)).collect();
    for (row, score) in profiles.iter().flat_map(|profile| scores(profile).into_iter().enumerate()) {
        ranked[row].0 = f64::max(ranked[row].0, score.unwrap_or(0.0));
    }
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.truncate(top);
    let names: Vec<_> = ranked.iter().map(|&(.., name)| label(name).into_owned()).collect();
    if names.is_empty() {
        return Vec::new();
    }
    let column = |profile: &Profile| -> Vec<String> {
        let part = profile.part().map(|(_, value)| format!("/{}", label(&value))).unwrap_or_default();
        let title = format!("{}{part}", label(profile.config_name()));
        let scores = scores(profile);
        once(title).chain(ranked.iter().map(|&(_, row, _)| rounded(scores[row]))).collect()
    };
    let columns: Vec<_> = profiles.iter().map(column).collect();
    let widths: Vec<_> = columns.iter().map(|cells| GAP.len() + column_width(cells)).collect();
    let room = PAGE_WIDTH.saturating_sub(column_width(&names).max(SCORES_TITLE.width()));
    let fits = |&across: &usize| widths.chunks(across).all(|widths| widths.iter().sum::<usize>() <= room);
    let across = (1..=columns.len()).map(|tables| columns.len().div_ceil(tables)).find(fits).unwrap_or(1);
    let table = |columns: &[Vec<String>]| {
        let titles = columns.iter().map(|cells| (cells[0].as_str(), Align::Right));
        let mut table = Table::new(once((SCORES_TITLE, Align::Left)).chain(titles));
        for (row, name) in names.iter().enumerate() {
            table.push(once(name).chain(columns.iter().map(|cells| &cells[row + 1])).cloned().collect());
        }
        table
    };
    columns.chunks(across).map(table).collect()
}

fn remark(remark: &Remark, paint: Paint) -> String {
    let wrap = |text: &str, first, later| {
        let options = textwrap::Options::new(PAGE_WIDTH).initial_indent(first).subsequent_indent(later);
        textwrap::fill(text, options.break_words(false).word_splitter(WordSplitter::NoHyphenation)) + "\n"
    };
    let findings = remark.findings.iter().map(|finding| {
        let plain = wrap(&format!("{}: {}", finding.word, finding.text), "  ", "    ");
        plain.replacen(finding.word, &paint.strong(finding.word), 1)
    });
    once(wrap(&remark.subject, "", "    ")).chain(findings).collect()
}

fn lines(table: &Table, paint: Paint) -> Vec<String> {
    let lines = table.padded().enumerate().map(|(number, cells)| {
        let line = cells.join(GAP);
        (if number == 0 { paint.strong(line.trim_end()) } else { line.trim_end().to_owned() }) + "\n"
    });
    lines.collect()
}
