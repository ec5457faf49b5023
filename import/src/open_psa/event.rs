//! A gate, a basic event or a house event.

use roxmltree::Node;

use super::problem::Problem;
use super::scopes::ContainerId;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct EventId(pub(super) usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Gate,
    Basic,
    House,
}

impl Kind {
    /// If the element refers to an event: the kind that it asks for, if any.
    pub(super) fn referred_to(file: usize, element: Node) -> Option<Result<Option<Self>, Problem>> {
        let kind = match element.tag_name().name() {
            "event" => element.attribute("type").map(|name| {
                Kind::named(name.trim())
                    .ok_or_else(|| Problem::invalid(file, element, format!("`{name}` is not a type of event")))
            }),
            tag => Some(Ok(Kind::named(tag)?)),
        };
        Some(kind.transpose())
    }

    fn named(tag: &str) -> Option<Self> {
        match tag {
            "gate" => Some(Self::Gate),
            "basic-event" => Some(Self::Basic),
            "house-event" => Some(Self::House),
            _ => None,
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Gate => "gate",
            Self::Basic => "basic event",
            Self::House => "house event",
        }
    }
}

/// Whether an event belongs to a common-cause group, and as what.
pub(super) enum Grouping {
    None,
    /// The files call it a basic event, and here it is a gate: any of these causes makes it occur.
    Member(Vec<EventId>),
    /// A basic event that no file names. The numbers are positions among the groups, and among its group's sizes.
    Cause {
        group: usize,
        size: usize,
    },
}

pub(super) struct Event<'a> {
    pub(super) kind: Kind,
    pub(super) name: &'a str,
    /// What the model calls it, if not by its name: a private event's `tree.component.name`, or a cause's members.
    pub(super) path: Option<String>,
    pub(super) container: ContainerId,
    pub(super) file: usize,
    pub(super) element: Node<'a, 'a>,
    pub(super) grouping: Grouping,
}

impl Event<'_> {
    /// The kind that a reference to it asks for.
    pub(super) fn written_kind(&self) -> Kind {
        if matches!(self.grouping, Grouping::Member(_)) { Kind::Basic } else { self.kind }
    }

    /// Comments and markup split its text into pieces.
    pub(super) fn label(&self) -> Option<String> {
        let label = self.element.children().find(|child| child.tag_name().name() == "label")?;
        let text: String = label.descendants().filter(Node::is_text).filter_map(|piece| piece.text()).collect();
        (!text.is_empty()).then_some(text)
    }
}
