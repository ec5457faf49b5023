//! What a plan is asked for.

/// All engines give the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    #[default]
    Auto,
    Sat,
    Bitset,
    Zdd,
}

/// What will be read from the family. The less that is, the less it need hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Anything,
    Count,
    /// So many of the first sets.
    First(usize),
    /// Each set once, in any order.
    Stream,
}
