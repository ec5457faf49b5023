//! Phase four: a result, labelled and reduced to what later decisions need.

use std::collections::BTreeMap;

use serde_json::Value;
use wildmatch::WildMatch;

use crate::call::{Call, for_each_leaf, show_place};
use crate::decide::Gate;
use crate::explain::abridged;
use crate::facts::Secrecy;
use crate::history::{Event, Field, Head, Voucher, voucher};
use crate::policy::Tool;
use crate::text::marks::{Sign, for_each_mark};
use crate::text::{fold, phrase};

/// Further fields of one result are kept together, without a name.
const MOST_FIELDS: usize = 32;

/// What a call gave back. Both parts reach the agent.
#[derive(Clone, Copy, Debug)]
pub struct Returned<'r> {
    /// The structured result, whose fields may vouch.
    pub data: &'r Value,
    /// Whatever came with it.
    pub rest: &'r Value,
    /// An error vouches for nothing, and is untrusted whatever the tool.
    pub failed: bool,
}

impl<'r> Returned<'r> {
    pub fn data(data: &'r Value) -> Self {
        Returned { data, rest: &Value::Null, failed: false }
    }
}

/// The marks and the vouchers of each field.
#[derive(Default)]
struct Fields(BTreeMap<String, (Vec<u64>, Vec<Voucher>)>);

impl Gate {
    /// The event to add to the history before the agent sees the result.
    pub fn finalize(&self, call: &Call, returned: Returned) -> Event {
        let tool = self.policy.tool(call.tool());
        let untrusted = returned.failed || !tool.is_some_and(|tool| tool.trusted);
        let holds = tool.map_or(Secrecy::Private, |tool| secrecy(tool, call));
        let mut fields = Fields::default();
        if untrusted || holds > Secrecy::Nothing {
            fields.mark(returned.data, untrusted);
            fields.mark(returned.rest, untrusted);
        }
        if let Some(tool) = tool.filter(|tool| !returned.failed && !tool.vouches.is_empty()) {
            self.vouch(tool, call, returned.data, &mut fields);
        }
        fields.into_event(call.tool(), untrusted, holds)
    }

    /// A value that only echoes an argument is the agent's own, so it is passed over.
    fn vouch(&self, tool: &Tool, call: &Call, data: &Value, fields: &mut Fields) {
        let mut arguments = Vec::new();
        for_each_leaf(call.arguments(), |leaf| arguments.push(leaf.text));
        let folded: Vec<String> = arguments.iter().map(|argument| fold(argument)).collect();
        for (path, kind_name) in &tool.vouches {
            let Some(kind) = self.policy.kind(kind_name.get_ref()) else { continue };
            let normal = |value: &str| kind.compare().normal(value, self.folder.as_deref());
            let given: Vec<String> = arguments.iter().map(|argument| normal(argument)).collect();
            for_each_leaf(data, |leaf| {
                if !leaf.is_key && path.is(leaf.place) {
                    let (value, loosely) = (normal(&leaf.text), fold(&leaf.text));
                    if !given.contains(&value) && !folded.iter().any(|argument| phrase::contains(argument, &loosely)) {
                        fields.entry(show_place(leaf.place, false)).1.push(voucher(kind_name.get_ref(), &value));
                    }
                }
            });
        }
    }
}

impl Event {
    /// Text that reaches the agent by some other way than a tool's result, such as a resource or a prompt.
    pub fn untrusted(source: &str, value: &Value) -> Self {
        let mut fields = Fields::default();
        fields.mark(value, true);
        fields.into_event(source, true, Secrecy::Private)
    }
}

fn secrecy(tool: &Tool, call: &Call) -> Secrecy {
    let mut secrecy = tool.holds;
    for_each_leaf(call.arguments(), |leaf| {
        let mut patterns = tool.secret_when.iter().filter(|(path, _)| path.covers(leaf.place)).flat_map(|(_, all)| all);
        if patterns.any(|pattern| WildMatch::new_case_insensitive(pattern).matches(&leaf.text)) {
            secrecy = Secrecy::Secret;
        }
    });
    secrecy
}

impl Fields {
    fn entry(&mut self, path: String) -> &mut (Vec<u64>, Vec<Voucher>) {
        let has_room = path.len() <= 128 && (self.0.len() < MOST_FIELDS || self.0.contains_key(&path));
        self.0.entry(if has_room { path } else { String::new() }).or_default()
    }

    /// Plain words only serve to say where a foreign value came from.
    fn mark(&mut self, value: &Value, with_words: bool) {
        for_each_leaf(value, |leaf| {
            let (marks, _) = self.entry(show_place(leaf.place, false));
            for_each_mark(&leaf.text, |mark, sign| {
                if with_words || !matches!(sign, Sign::Word(_)) {
                    marks.push(mark);
                }
            });
        });
    }

    fn into_event(self, tool: &str, untrusted: bool, holds: Secrecy) -> Event {
        let (mut fields, mut all) = (Vec::new(), Vec::new());
        for (path, (mut marks, mut vouched)) in self.0 {
            marks.sort_unstable();
            marks.dedup();
            vouched.sort_unstable();
            vouched.dedup();
            fields.push(Field { path, marks: marks.len(), vouched });
            all.append(&mut marks);
        }
        Event { head: Head::Result { tool: abridged(tool, 128), untrusted, holds, fields }, marks: all }
    }
}
