//! `--format csv`.

use authlens_api::json::risk;
use authlens_api::resolved::{Listing, Profile, Witness};
use authlens_api::words::{actor_label, band_label, label};
use authlens_grammar::figures::FigureKind;
use authlens_grammar::printable;

use crate::profile::{Summary, score_matrix};
use crate::sets::{Answer, Request, SetsFormat, Stream, Subject, amount, condition, pattern_size};

/// Rows of cells, each ending in a line feed.
pub(crate) fn records<Row: IntoIterator<Item: AsRef<str>>>(rows: impl IntoIterator<Item = Row>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        // Writing to memory cannot fail, and a flexible writer takes a row of any length.
        let _ = writer.write_record(row.into_iter().map(|text| cell(text.as_ref())));
    }
    writer.into_inner().unwrap_or_default()
}

/// A leading `'` keeps a spreadsheet from running the text as a formula.
fn cell(text: &str) -> String {
    let text = printable(text);
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text.into_owned() }
}

pub fn profiles(profiles: &[Profile]) -> Vec<u8> {
    let number = |measure: Option<f64>| measure.map(|value| value.to_string()).unwrap_or_default();
    let (principals, scores) = score_matrix(profiles);
    let attribute = profiles.first().and_then(Profile::part).map(|(name, _)| name);
    let measures = ["system_authority", "separation", "by_min_size", "unrealizable", "undecided"];
    let header = ["model", "config"].into_iter().chain(attribute).chain(measures).map(str::to_owned);
    let header = header.chain(principals.iter().map(|name| format!("principal_authority.{name}"))).collect();
    let rows = profiles.iter().zip(scores).map(|(profile, scores)| {
        let mut row = vec![profile.source.clone(), profile.config_name().to_owned()];
        row.extend(profile.part().map(|(_, value)| value));
        row.extend([profile.measures.system_authority, profile.measures.separation].map(number));
        row.extend([profile.min_sizes(), profile.measures.unrealizable.to_string(), profile.undecided.to_string()]);
        row.extend(scores.into_iter().map(number));
        row
    });
    records(std::iter::once(header).chain(rows))
}

/// A row for each set; or with `--patterns` for each pattern; or with `--count` for each size.
pub struct Sets<'a>(Request<'a>);

impl<'a> Sets<'a> {
    pub fn new(request: Request<'a>) -> Self {
        Self(request)
    }

    /// The cells before `size`.
    fn start(&self, subject: Subject) -> Vec<String> {
        let (config, outcome) = self.0.names(subject);
        let band = subject.band.map(|band| band_label(self.0.model, band));
        [config.to_owned(), outcome.to_owned()].into_iter().chain(band).collect()
    }

    /// The cells `route` and `when`.
    fn reason(&self, witness: Option<&Witness>) -> [String; 2] {
        let model = self.0.model;
        let route = witness.and_then(|witness| witness.route).map(|route| model.routes[route].name.text.clone());
        let all = witness.and_then(|witness| witness.routes.as_ref());
        let route = all
            .map(|all| all.iter().map(|&route| label(&model.routes[route].name.text)).collect::<Vec<_>>().join(" "))
            .or(route);
        [route, witness.map(|witness| condition(model, &witness.matters))].map(Option::unwrap_or_default)
    }

    /// Each row's size, and the cells after it.
    fn rows(&self, answer: &Answer) -> Vec<(usize, Vec<String>)> {
        let Listing { sets, counts, patterns, .. } = &answer.listing;
        if self.0.patterns {
            let patterns = patterns.iter().flatten().take(self.0.patterns_shown);
            patterns
                .map(|each| {
                    (
                        pattern_size(each) as usize,
                        vec![self.0.pattern(&answer.listing, each), amount(each.count.as_ref())],
                    )
                })
                .collect()
        } else if self.0.only_counts {
            let by_size = counts.iter().flat_map(|counts| &counts.by_size);
            by_size.map(|(size, count)| (*size, vec![count.to_string()])).collect()
        } else {
            let rows = sets.iter().enumerate().map(|(position, set)| {
                let reason = answer.witnesses.get(position).map(|witness| self.reason(witness.as_ref()));
                let total = answer.totals.get(position).map(|&total| risk::total(total));
                let cells = std::iter::once(self.0.members(set, " ")).chain(total);
                (set.len(), cells.chain(reason.into_iter().flatten()).collect())
            });
            rows.collect()
        }
    }
}

impl SetsFormat for Sets<'_> {
    fn header(&self) -> Vec<u8> {
        let mut header = vec!["config", "outcome"];
        header.extend(self.0.is_split.then_some("band"));
        header.push("size");
        if self.0.patterns {
            header.extend(["pattern", "count"]);
        } else if self.0.only_counts {
            header.push("count");
        } else {
            header.push("members");
            header.extend(self.0.by.map(|figure| if figure == FigureKind::Cost { "cost" } else { "probability" }));
            header.extend(["route", "when"].into_iter().filter(|_| self.0.why));
        }
        records([header])
    }

    fn listed(&self, subject: Subject, answer: &Answer) -> Vec<u8> {
        let (start, rows) = (self.start(subject), self.rows(answer).into_iter());
        records(rows.map(|(size, rest)| start.iter().cloned().chain([size.to_string()]).chain(rest)))
    }

    fn streamed(&self, subject: Subject, stream: &mut Stream) -> Listing {
        let mut start = records([self.start(subject).into_iter().chain([String::new()])]);
        start.pop();
        // The writer would scan every byte again. A label is no formula, and needs quotes only inside backticks.
        let mut quote = "";
        let names = stream.names(" ", |actor| {
            let label = actor_label(self.0.model, actor);
            if label.contains([',', '"']) {
                quote = "\"";
            }
            label.replace('"', "\"\"")
        });
        let row = |set: &[u32], out: &mut Vec<u8>| {
            out.extend_from_slice(&start);
            out.extend_from_slice(itoa::Buffer::new().format(set.len()).as_bytes());
            out.push(b',');
            out.extend(quote.bytes());
            names.append(set, out);
            out.extend(quote.bytes());
        };
        if self.0.why {
            stream.witnessed_sets(None, |set, witness, out| {
                row(set, out);
                out.push(b',');
                out.extend(records([self.reason(witness.as_ref())]));
            })
        } else {
            stream.sets(None, |set, out| {
                row(set, out);
                out.push(b'\n');
            })
        }
    }

    fn notes(&self, subject: Subject, answer: &Answer) -> Vec<String> {
        self.0.notes(subject, answer)
    }
}
