//! Finds the strings that are compared with a column, also through parameters, and equal none of its cells.

use hashbrown::{HashMap, HashSet};

use super::Resolver;
use crate::ast::Extent;
use crate::model::{FieldId, Fixed, Model, Operand, Value};
use crate::source::Span;

/// Where a text comes from. A parameter is known by the place of its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Text {
    String(Value, Span),
    Cell(FieldId),
    Param(Span),
}

#[derive(Default)]
pub(super) struct Texts {
    pub(super) compared: Vec<[Text; 2]>,
    /// A parameter, and what a call gives it.
    pub(super) passed: Vec<(Span, Text)>,
}

impl Resolver<'_> {
    pub(super) fn text_of(&self, fixed: &Fixed, extent: Extent) -> Option<Text> {
        match *fixed {
            Fixed::Literal(value) => Some(Text::String(value, self.span(extent))),
            Fixed::Read(Operand::Cell(cell)) => Some(Text::Cell(cell.field)),
            Fixed::Read(Operand::Param(local)) => Some(Text::Param(self.span(self.locals.name(local).extent))),
            Fixed::Read(Operand::Variable(_)) | Fixed::Converted(..) => None,
        }
    }
}

impl Texts {
    /// In the order of the text.
    pub(super) fn unmatched(&self, model: &Model) -> Vec<(Span, FieldId)> {
        let (mut passed_on, mut arriving) = (HashMap::<Span, Vec<Span>>::new(), Vec::new());
        for &(param, text) in &self.passed {
            match text {
                Text::Param(from) => passed_on.entry(from).or_default().push(param),
                Text::String(..) | Text::Cell(_) => arriving.push((param, text)),
            }
        }
        let mut given = HashMap::<Span, HashSet<Text>>::new();
        while let Some((param, text)) = arriving.pop() {
            if given.entry(param).or_default().insert(text) {
                arriving.extend(passed_on.get(&param).into_iter().flatten().map(|&next| (next, text)));
            }
        }
        let origins = |text: Text| match text {
            Text::Param(param) => given.get(&param).into_iter().flatten().copied().collect(),
            Text::String(..) | Text::Cell(_) => vec![text],
        };
        let (mut cells, mut unmatched) = (HashMap::<_, HashSet<Value>>::new(), Vec::new());
        for [strings, columns] in
            self.compared.iter().flat_map(|&[a, b]| [[a, b], [b, a]]).map(|sides| sides.map(origins))
        {
            for field in
                columns.into_iter().filter_map(|it| if let Text::Cell(field) = it { Some(field) } else { None })
            {
                let values = || model.columns_of(field).flat_map(|(_, column)| &column.values).copied().collect();
                let values = cells.entry(&model.fields[field].columns).or_insert_with(values);
                unmatched.extend(strings.iter().filter_map(|text| match *text {
                    Text::String(value, span) if !values.contains(&value) => Some((span, field)),
                    _ => None,
                }));
            }
        }
        unmatched.sort_unstable();
        unmatched.dedup_by_key(|found| found.0);
        unmatched
    }
}
