//! Coalitions and blockers as JSON.

use authlens_api::json::{Pairs, States, actor_names, add_band, add_runs, add_sizes, append, field, key, object, risk};
use authlens_api::resolved::{Listing, Pattern, Witness};
use authlens_grammar::figures::FigureKind;
use serde_json::Value as Json;

use crate::sets::{Answer, Request, SetsFormat, Stream, Subject, WorstStateAnswer, amount};

pub struct Sets<'a> {
    request: Request<'a>,
    states: States<'a>,
}

impl<'a> Sets<'a> {
    pub fn new(request: Request<'a>) -> Self {
        Self { request, states: States::new(request.model) }
    }

    fn start(&self, subject: Subject) -> Vec<u8> {
        let (config, outcome) = self.request.names(subject);
        let mut out = object("config", &config);
        field(&mut out, "outcome", &outcome);
        subject.band.inspect(|band| add_band(&mut out, self.request.model, band));
        out
    }

    fn summary(&self, listing: &Listing, out: &mut Vec<u8>) {
        let total = listing.counts.as_ref().map(|counts| &counts.total);
        field(out, "count", &(total.is_some() || listing.is_infinite()).then(|| amount(total)));
        let by_size = listing.by_size();
        let by_size =
            by_size.as_ref().map(|all| Pairs(|| all.iter().map(|(size, count)| (size, amount(count.as_ref())))));
        field(out, "by_size", &by_size);
        field(out, "complete", &listing.complete);
        match &listing.patterns {
            _ if !self.request.patterns => {}
            Some(patterns) => list(out, "patterns", patterns, |pattern, out| self.pattern(listing, pattern, out)),
            None => field(out, "patterns", &Json::Null),
        }
    }

    /// `null` says that no state is worse, so what is unknown has no field.
    fn worst_state(&self, answer: &WorstStateAnswer, out: &mut Vec<u8>) {
        match answer {
            WorstStateAnswer::NotAsked | WorstStateAnswer::Unknown(_) => {}
            WorstStateAnswer::NoSmaller => field(out, "worst_state", &Json::Null),
            WorstStateAnswer::Smaller(found) => {
                key(out, "worst_state");
                out.extend(object("set", &actor_names(self.request.model, &found.set)));
                field(out, "state", &self.states.of(&found.witness.state));
                out.push(b'}');
            }
        }
    }

    fn pattern(&self, listing: &Listing, Pattern { members, count }: &Pattern, out: &mut Vec<u8>) {
        let classes = &self.request.model.classes;
        out.extend(object(
            "members",
            &Pairs(|| {
                members
                    .iter()
                    .map(|&(class, count)| (listing.merged.get(&class).unwrap_or(&classes[class].name.text), count))
            }),
        ));
        field(out, "count", &amount(count.as_ref()));
        out.push(b'}');
    }

    fn witness(&self, witness: Option<&Witness>, out: &mut Vec<u8>) {
        let Some(witness) = witness else { return append(out, &Json::Null) };
        out.extend(object("state", &self.states.of(&witness.state)));
        add_sizes(out, self.request.model, &witness.sizes);
        field(out, "route", &witness.route.map(|route| &self.request.model.routes[route].name.text));
        if let Some(routes) = &witness.routes {
            field(
                out,
                "routes",
                &routes.iter().map(|&route| &self.request.model.routes[route].name.text).collect::<Vec<_>>(),
            );
        }
        add_runs(out, self.request.model, &witness.runs);
        out.push(b'}');
    }
}

impl SetsFormat for Sets<'_> {
    fn listed(&self, subject: Subject, answer: &Answer) -> Vec<u8> {
        let mut out = self.start(subject);
        self.summary(&answer.listing, &mut out);
        self.worst_state(&answer.worst_state, &mut out);
        list(&mut out, "sets", &answer.listing.sets, |set, out| append(out, &actor_names(self.request.model, set)));
        if let Some(figure) = self.request.by {
            let name = if figure == FigureKind::Cost { "costs" } else { "probabilities" };
            list(&mut out, name, &answer.totals, |&total, out| out.extend(risk::total(total).bytes()));
        }
        if self.request.why {
            list(&mut out, "witnesses", &answer.witnesses, |witness, out| self.witness(witness.as_ref(), out));
        }
        out.push(b'}');
        out
    }

    /// The counts come last, since they are known only then.
    fn streamed(&self, subject: Subject, stream: &mut Stream) -> Listing {
        let names = stream.names(", ", |actor| {
            let mut name = Vec::new();
            append(&mut name, &self.request.model.actor_name(actor));
            name
        });
        stream.write(self.start(subject));
        stream.write(", \"sets\": [");
        let listing = stream.sets(Some(b','), |set, out| {
            out.extend_from_slice(b"\n    [");
            names.append(set, out);
            out.push(b']');
        });
        if self.request.why {
            stream.write("], \"witnesses\": [");
            // A second search in the same order, so that neither list is ever held in memory.
            if stream.is_intact() {
                stream.witnessed_sets(Some(b','), |_, witness, out| {
                    out.extend_from_slice(b"\n    ");
                    self.witness(witness.as_ref(), out);
                });
            }
        }
        let mut end = Vec::from("]");
        self.summary(&listing, &mut end);
        self.worst_state(&stream.worst_state, &mut end);
        end.push(b'}');
        stream.write(end);
        listing
    }
}

fn list<T>(out: &mut Vec<u8>, name: &str, items: &[T], write: impl Fn(&T, &mut Vec<u8>)) {
    key(out, name);
    out.push(b'[');
    for (position, item) in items.iter().enumerate() {
        out.extend_from_slice(if position == 0 { b"" } else { b", " });
        write(item, out);
    }
    out.push(b']');
}
