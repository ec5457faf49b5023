//! The cone in which to follow one state variable through its values.

use authlens_grammar::model::VariableId;

use super::{Compiler, Cone};
use crate::budget::Meter;
use crate::circuit::Node;
use crate::error::Halt;

impl Compiler {
    /// A cone that also knows which values of `variable` are admissible, whether or not `roots` read it.
    pub(crate) fn cone_over(&self, variable: VariableId, roots: &[Node], meter: &mut Meter) -> Result<Cone, Halt> {
        let part = self.admissible.part_of(variable).map(|part| part.0);
        let mut cone = self.cone(&[roots, part.as_slice()].concat(), meter)?;
        cone.roots.truncate(roots.len());
        Ok(cone)
    }
}
