//! The reader.
pub(super) fn read(_: &crate::Environment, _: &mut crate::Files) -> Result<Box<dyn crate::Product>, String> {
    Err("this product cannot be read yet".to_owned())
}
