//! What `verify` finds.

pub(crate) const SCOPE: &str = "A checked proof shows that the claim's formula is unsatisfiable. \
It does not show that the compiler is right, or that the claim is not vacuous.";

/// The certificate of one claim in one configuration.
pub(crate) struct Finding {
    /// The name of its files, without their extensions.
    pub(crate) name: String,
    /// `None` for a claim from the command line.
    pub(crate) assertion: Option<String>,
    /// `None` if only the certificate could tell, and it cannot be read.
    pub(crate) claim: Option<String>,
    pub(crate) config: String,
    /// The `--set` and `--given` that the certificate rests on.
    pub(crate) set: Vec<(String, String)>,
    pub(crate) given: Vec<String>,
    pub(crate) status: Status,
}

pub(crate) enum Status {
    /// The proof is right.
    Holds,
    /// The counterexample is right.
    Fails,
    Wrong(String),
    Missing,
    /// A budget ran out.
    Unchecked,
}
