//! Coalitions and blockers as text.

use authlens_api::resolved::{Counts, Kind, Listing, Pattern, Total, Witness};
use authlens_api::words::{actor_label, counted, grouped, label};
use authlens_grammar::model::ActorId;

use super::risk::{cost_text, short};
use super::{Headings, Paint};
use crate::sets::{Answer, Request, SetsFormat, Stream, Subject, WorstStateAnswer, no_patterns, pattern_size};
use crate::table::{Align, column_width, pad};

const NOBODY: &str = "(nobody)";

pub struct Sets<'a> {
    request: Request<'a>,
    paint: Paint,
}

/// A size, what has that size, and a remark that may be empty.
type Row = (usize, String, String);

impl<'a> Sets<'a> {
    pub fn new(request: Request<'a>, paint: Paint) -> Self {
        Self { request, paint }
    }

    fn title(&self, subject: Subject) -> String {
        let Subject { config, outcome, band, opens, is_first } = subject;
        let headings = Headings { model: self.request.model, premises: self.request.premises, paint: self.paint };
        let table = opens.map(|split| headings.table(split)).unwrap_or_default();
        format!("{}{table}{}:", if is_first { "" } else { "\n" }, headings.title(config, outcome, band))
    }

    /// How many sets there are, as far as that is known.
    fn total(&self, listing: &Listing, scope: &str) -> String {
        let (noun, if_none) = match self.request.kind {
            Kind::Coalitions => ("minimal coalition", "nobody can realise it"),
            Kind::Blockers => ("minimal blocker", "it can happen with nobody"),
            Kind::WorstStateBlockers => ("minimal blocker", "wherever it can happen, it needs nobody"),
        };
        let total = match &listing.counts {
            Some(counts) if self.request.is_filtered => {
                format!("{} after filtering{scope}", counted(&counts.total, noun))
            }
            Some(counts) if counts.by_size.is_empty() => format!("no {noun}s{scope}: {if_none}"),
            Some(counts) => counted(&counts.total, noun) + scope,
            None if listing.is_infinite() => {
                format!("infinitely many {noun}s{}", if self.request.is_filtered { " after filtering" } else { "" })
            }
            None if listing.stopped.is_some() => format!("{noun}s{scope} not counted"),
            None => format!("too many {noun}s{scope} to count quickly (`--count` takes the time)"),
        };
        match listing.stopped.is_some() || listing.has_too_many_patterns {
            true => format!("{total}; {}", self.paint.doubtful("incomplete")),
            false => total,
        }
    }

    /// The states that a heading's sets are about.
    fn scope(&self) -> &'static str {
        match self.request.kind {
            Kind::Coalitions => "",
            Kind::Blockers => " (sets that block in every state)",
            Kind::WorstStateBlockers => " (sets that block in at least one state)",
        }
    }

    fn worst_state(&self, answer: &WorstStateAnswer) -> String {
        let remark = answer.remark(self.request.model);
        remark.map(|remark| format!("  {}\n", self.paint.doubtful(&remark))).unwrap_or_default()
    }

    fn set_row(&self, set: &[ActorId], witness: Option<&Witness>) -> Row {
        let members = if set.is_empty() { NOBODY.to_owned() } else { self.request.members(set, ", ") };
        (set.len(), members, self.reason(set.first().copied(), witness))
    }

    fn reason(&self, first_member: Option<ActorId>, witness: Option<&Witness>) -> String {
        let model = self.request.model;
        let how = witness.map(|witness| {
            let others = witness.routes.iter().flatten().skip(1).map(|&route| label(&model.routes[route].name.text));
            let also = Some(others.collect::<Vec<_>>().join(", ")).filter(|others| !others.is_empty());
            super::how(model, witness) + &also.map(|others| format!("; also by {others}")).unwrap_or_default()
        });
        match (self.request.kind, first_member, how) {
            (Kind::Blockers, None, _) => "nobody can realise it in the first place".to_owned(),
            (Kind::Blockers, Some(member), Some(how)) => {
                format!("with {} it opens {how}", actor_label(model, member)).trim_end().to_owned()
            }
            (_, _, how) => how.unwrap_or_default(),
        }
    }

    fn rows(&self, rows: &[Row]) -> String {
        let size_width = column_width(rows.iter().map(|(size, ..)| size.to_string()));
        let width = column_width(rows.iter().filter(|(.., remark)| !remark.is_empty()).map(|(_, text, _)| text));
        let line = |(size, text, remark): &Row| {
            let size = self.paint.faint(&format!("size {size:<size_width$}"));
            match remark.as_str() {
                "" => format!("  {size}   {text}\n"),
                _ => format!("  {size}   {}   {}\n", pad(text, width, Align::Left), self.paint.faint(remark)),
            }
        };
        rows.iter().map(line).collect()
    }

    fn sizes(&self, counts: &Counts) -> String {
        let width = column_width(counts.by_size.iter().map(|(_, count)| grouped(count)));
        let rows = counts
            .by_size
            .iter()
            .map(|(size, count)| (*size, pad(&grouped(count), width, Align::Right), String::new()));
        self.rows(&rows.collect::<Vec<_>>())
    }

    fn patterns(&self, listing: &Listing) -> String {
        let Some(patterns) = &listing.patterns else { return format!("  {}\n", no_patterns(listing)) };
        let row = |pattern: &Pattern| {
            let text =
                if pattern.members.is_empty() { NOBODY.to_owned() } else { self.request.pattern(listing, pattern) };
            let count = pattern.count.as_ref().map_or_else(|| "infinitely many".to_owned(), grouped);
            (pattern_size(pattern) as usize, format!("{text} ({count})"), String::new())
        };
        let rows: Vec<_> = patterns.iter().take(self.request.patterns_shown).map(row).collect();
        let rest = patterns.len() - rows.len();
        let more = (rest > 0).then(|| self.paint.faint(&format!("and {} more: see `--limit`", grouped(rest))));
        self.rows(&rows) + &more.map(|more| format!("  {more}\n")).unwrap_or_default()
    }

    /// `cost 450`, as a column with the gap after it.
    fn figures(&self, totals: &[Total]) -> Vec<String> {
        let Some(figure) = self.request.by else { return Vec::new() };
        let shown = |total: &Total| match *total {
            Total::Cost(cost) => format!("{} {}", figure.keyword(), cost_text(cost)),
            Total::Probability(probability) => format!("{} {}", figure.keyword(), short(probability)),
        };
        let cells: Vec<_> = totals.iter().map(shown).collect();
        let width = column_width(&cells);
        cells.iter().map(|cell| pad(cell, width, Align::Left) + "   ").collect()
    }

    fn sets(&self, answer: &Answer) -> String {
        let Listing { sets, counts, complete, stopped, .. } = &answer.listing;
        let witness = |position: usize| answer.witnesses.get(position).and_then(Option::as_ref);
        let mut rows: Vec<_> =
            sets.iter().enumerate().map(|(position, set)| self.set_row(set, witness(position))).collect();
        for ((_, members, _), figure) in rows.iter_mut().zip(self.figures(&answer.totals)) {
            members.insert_str(0, &figure);
        }
        let mut text = self.rows(&rows);
        if !complete && stopped.is_none() && self.request.model.open.is_empty() {
            let rest = counts.as_ref().map_or_else(String::new, |counts| grouped(&counts.total - sets.len()) + " ");
            let flags = if self.request.by.is_some() { "`--limit`" } else { "`--limit`, `--all` and `--patterns`" };
            text += &format!("  {}\n", self.paint.faint(&format!("and {rest}more: see {flags}")));
        }
        text
    }
}

impl SetsFormat for Sets<'_> {
    fn listed(&self, subject: Subject, answer: &Answer) -> Vec<u8> {
        let listing = &answer.listing;
        let mut text = format!("{} {}\n", self.title(subject), self.total(listing, self.scope()));
        if self.request.patterns {
            text += &self.patterns(listing);
        }
        let has_patterns = listing.patterns.is_some();
        match &listing.counts {
            Some(counts) if self.request.only_counts && !has_patterns => text += &self.sizes(counts),
            _ if self.request.only_counts || (has_patterns && !self.request.why) => {}
            _ => text += &self.sets(answer),
        }
        (text + &self.worst_state(&answer.worst_state)).into_bytes()
    }

    fn streamed(&self, subject: Subject, stream: &mut Stream) -> Listing {
        let names = stream.names(", ", |actor| actor_label(self.request.model, actor));
        let members = |set: &[u32], out: &mut Vec<u8>| {
            out.extend_from_slice(b"  ");
            names.append(set, out);
            if set.is_empty() {
                out.extend_from_slice(NOBODY.as_bytes());
            }
        };
        stream.write(self.title(subject) + self.scope() + "\n");
        let listing = if self.request.why {
            let actors = stream.members();
            stream.witnessed_sets(None, |set, witness, out| {
                members(set, out);
                let reason = self.reason(set.first().map(|&position| actors[position as usize]), witness.as_ref());
                if !reason.is_empty() {
                    out.extend_from_slice(format!("   {}", self.paint.faint(&reason)).as_bytes());
                }
                out.push(b'\n');
            })
        } else {
            stream.sets(None, |set, out| {
                members(set, out);
                out.push(b'\n');
            })
        };
        let patterns = if self.request.patterns { self.patterns(&listing) } else { String::new() };
        let worst_state = self.worst_state(&stream.worst_state);
        stream.write(format!("{}\n{patterns}{worst_state}", self.total(&listing, "")));
        listing
    }
}
