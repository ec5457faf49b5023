//! Common-cause groups: which members can fail by one cause, and what share of a member's probability each cause has.

use std::ops::RangeInclusive;

use roxmltree::Node;

use super::problem::Problem;
use super::xml::{content, name_of};

/// How far from 1 the sum of phi factors may be, since they are written with few digits.
const PHI_TOLERANCE: f64 = 1e-4;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Model {
    Beta,
    GreekLetters,
    Alpha,
    Phi,
}

pub(super) struct Group<'a> {
    pub(super) name: &'a str,
    model: Model,
    /// Two or more.
    pub(super) members: Vec<(&'a str, Node<'a, 'a>)>,
    /// The expression for one member's probability, whatever the cause.
    pub(super) distribution: Node<'a, 'a>,
    /// One or more expressions, by level from the model's lowest.
    pub(super) factors: Vec<Node<'a, 'a>>,
}

impl<'a> Group<'a> {
    pub(super) fn read(file: usize, element: Node<'a, 'a>) -> Result<Self, Problem> {
        let name = name_of(file, element)?;
        let invalid = |at: Node, what: &str| Problem::invalid(file, at, format!("CCF group `{name}` {what}"));
        let model = match element.attribute("model").map(str::trim) {
            Some("beta-factor") => Model::Beta,
            Some("MGL") => Model::GreekLetters,
            Some("alpha-factor") => Model::Alpha,
            Some("phi-factor") => Model::Phi,
            _ => {
                return Err(invalid(
                    element,
                    "needs `beta-factor`, `MGL`, `alpha-factor` or `phi-factor` as its `model`",
                ));
            }
        };
        let (mut members, mut distributions, mut factors) = (Vec::new(), Vec::new(), Vec::new());
        for part in content(element) {
            let (list, tag) = match part.tag_name().name() {
                "members" => (&mut members, "basic-event"),
                "factors" | "factor" => (&mut factors, "factor"),
                "distribution" => (&mut distributions, "distribution"),
                other => return Err(invalid(part, &format!("cannot hold `<{other}>`"))),
            };
            if part.tag_name().name() == tag {
                list.push(part);
            } else if let Some(other) = content(part).find(|item| item.tag_name().name() != tag) {
                return Err(invalid(other, &format!("needs a `<{tag}>` here")));
            } else {
                list.extend(content(part));
            }
        }
        let &[distribution] = &distributions[..] else { return Err(invalid(element, "needs one `<distribution>`")) };
        if members.len() < 2 {
            return Err(invalid(element, "needs two or more members"));
        } else if let Some(inner) = members.iter().find_map(Node::first_element_child) {
            return Err(invalid(inner, "takes only the name of a member"));
        }
        let levels = match model {
            Model::Beta => members.len()..=members.len(),
            Model::GreekLetters => 2..=members.len(),
            Model::Alpha | Model::Phi => 1..=members.len(),
        };
        let factors = by_level(element, &factors, levels).map_err(|(at, what)| invalid(at, &what))?;
        let expression = |holder| {
            let mut inner = content(holder);
            inner.next().filter(|_| inner.next().is_none()).ok_or_else(|| invalid(holder, "needs one expression here"))
        };
        Ok(Self {
            name,
            model,
            members: members.into_iter().map(|it| Ok((name_of(file, it)?, it))).collect::<Result<_, Problem>>()?,
            distribution: expression(distribution)?,
            factors: factors.into_iter().map(expression).collect::<Result<_, _>>()?,
        })
    }

    /// How many members one cause can take, in rising order. Each set of such a size has a cause of its own.
    pub(super) fn sizes(&self) -> Vec<usize> {
        match self.model {
            Model::Beta => vec![1, self.members.len()],
            Model::GreekLetters => (1..=self.factors.len() + 1).collect(),
            Model::Alpha | Model::Phi => (1..=self.factors.len()).collect(),
        }
    }

    /// For each of the [`sizes`](Self::sizes): the numbers whose product is the share that one such cause has of a
    /// member's probability. The error says what is wrong with the factors' values.
    pub(super) fn shares(&self, factors: &[f64]) -> Result<Vec<Vec<f64>>, &'static str> {
        // A member's failures at one size are spread over this many causes.
        let spread = |size: usize| (1..size).map(|at| at as f64 / (self.members.len() - at) as f64).product::<f64>();
        let sizes = self.sizes().into_iter();
        Ok(match self.model {
            Model::Beta => vec![vec![1.0 - factors[0]], vec![factors[0]]],
            Model::GreekLetters => {
                let goes_no_further = |size: usize| 1.0 - factors.get(size - 1).unwrap_or(&0.0);
                sizes.map(|size| [&factors[..size - 1], &[goes_no_further(size), spread(size)]].concat()).collect()
            }
            Model::Alpha => {
                let mean_size: f64 = factors.iter().zip(sizes.clone()).map(|(alpha, size)| alpha * size as f64).sum();
                if mean_size == 0.0 {
                    return Err("the alpha factors are all 0");
                }
                sizes.map(|size| vec![size as f64 * factors[size - 1] / mean_size, spread(size)]).collect()
            }
            Model::Phi if (factors.iter().sum::<f64>() - 1.0).abs() > PHI_TOLERANCE => {
                return Err("the phi factors do not add up to 1");
            }
            Model::Phi => factors.iter().map(|&phi| vec![phi]).collect(),
        })
    }
}

/// The factors from the lowest level up. One without a level follows the one before it.
fn by_level<'a>(
    group: Node<'a, 'a>,
    factors: &[Node<'a, 'a>],
    levels: RangeInclusive<usize>,
) -> Result<Vec<Node<'a, 'a>>, (Node<'a, 'a>, String)> {
    let (lowest, highest) = (*levels.start(), *levels.end());
    let mut leveled: Vec<(usize, Node)> = Vec::new();
    for &factor in factors {
        let next = leveled.last().map_or(lowest, |last| last.0 + 1);
        let level = factor.attribute("level").map_or(Some(next), |level| level.trim().parse().ok());
        match level.filter(|level| levels.contains(level)) {
            Some(level) => leveled.push((level, factor)),
            None if lowest == highest => return Err((factor, format!("takes one factor, of level {lowest}"))),
            None => return Err((factor, format!("takes factors of levels {lowest} to {highest}"))),
        }
    }
    leveled.sort_by_key(|factor| factor.0);
    match leveled.iter().zip(lowest..).find(|(factor, expected)| factor.0 != *expected) {
        Some((&(level, at), expected)) if level < expected => Err((at, format!("has two factors of level {level}"))),
        Some((_, expected)) => Err((group, format!("has no factor of level {expected}"))),
        None if leveled.is_empty() => Err((group, "needs a `<factor>`".to_owned())),
        None => Ok(leveled.into_iter().map(|factor| factor.1).collect()),
    }
}
