//! Any form of the language, from fixed text and parts that cannot change its shape.

use super::{Expr, Name};

/// A piece of a model's text.
///
/// ```
/// use authlens_grammar::write::{Code, Name};
///
/// let members = Code::set([Name::new("ana"), Name::new("b}o")]);
/// assert_eq!(Code::new("$ of $", &[&2, &members]).as_str(), "2 of {ana, `b}o`}");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Code(String);

/// What can stand for a `$`. Plain text cannot.
pub trait Part {
    fn write_to(&self, out: &mut Code);
}

impl Code {
    /// Each `$` of the template stands for the next part.
    pub fn new(template: &'static str, parts: &[&dyn Part]) -> Self {
        let (mut code, mut texts) = (Code::default(), template.split('$'));
        code.0.extend(texts.next());
        assert_eq!(texts.clone().count(), parts.len(), "`{template}` has another number of parts");
        for (part, text) in parts.iter().zip(texts) {
            part.write_to(&mut code);
            code.0.push_str(text);
        }
        code
    }

    pub fn join(parts: impl IntoIterator<Item = impl Part>, separator: &'static str) -> Self {
        let mut code = Code::default();
        for (position, part) in parts.into_iter().enumerate() {
            code.0.push_str(if position > 0 { separator } else { "" });
            part.write_to(&mut code);
        }
        code
    }

    /// `{a, b}`.
    pub fn set(members: impl IntoIterator<Item = impl Part>) -> Self {
        Code::new("{$}", &[&Code::join(members, ", ")])
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Part for Code {
    fn write_to(&self, out: &mut Code) {
        out.0.push_str(&self.0);
    }
}

impl Part for Name<'_> {
    fn write_to(&self, out: &mut Code) {
        self.write(&mut out.0);
    }
}

impl Part for Expr<'_> {
    fn write_to(&self, out: &mut Code) {
        self.write(&mut out.0);
    }
}

impl Part for u64 {
    fn write_to(&self, out: &mut Code) {
        out.0.push_str(itoa::Buffer::new().format(*self));
    }
}

impl Part for bool {
    fn write_to(&self, out: &mut Code) {
        Expr::Bool(*self).write_to(out);
    }
}

impl<P: Part + ?Sized> Part for &P {
    fn write_to(&self, out: &mut Code) {
        (**self).write_to(out);
    }
}
