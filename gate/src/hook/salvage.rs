//! What can still be told from a message that cannot be read.

use std::fmt;

use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};

use super::{Host, Moment};

/// The message's conversation, unless the hook's error stops what the message is about.
pub(super) fn lost_in(host: Host, bytes: &[u8]) -> Option<String> {
    let mut envelope = Envelope::default();
    // Hosts put both fields before the long ones, so they are found before the fault is.
    let _ = serde_json::Deserializer::from_slice(bytes).deserialize_map(&mut envelope);
    let is_harmless = |event: &String| matches!(host.moment(event), None | Some(Moment::Prompt | Moment::Before));
    if !envelope.events.is_empty() && envelope.events.iter().all(is_harmless) {
        return None;
    }
    envelope.session.map(|session| host.conversation(&session))
}

#[derive(Default)]
struct Envelope {
    session: Option<String>,
    /// The key may be repeated.
    events: Vec<String>,
}

impl<'de> Visitor<'de> for &mut Envelope {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<(), A::Error> {
        while let Some(key) = access.next_key::<String>()? {
            match key.as_str() {
                "session_id" if self.session.is_none() => self.session = Some(access.next_value()?),
                "hook_event_name" => self.events.push(access.next_value()?),
                _ => _ = access.next_value::<IgnoredAny>()?,
            }
        }
        Ok(())
    }
}
