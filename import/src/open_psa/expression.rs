//! The values of numeric expressions: constants, parameters, arithmetic and the exponential law.

use std::rc::Rc;

use roxmltree::Node;

use super::definitions::{Definitions, Site};
use super::xml::content;

/// A time in hours that is finite and not negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MissionTime(f64);

impl MissionTime {
    pub fn hours(hours: f64) -> Option<Self> {
        (hours.is_finite() && hours >= 0.0).then_some(Self(hours))
    }
}

/// Why an expression has no value. All that depend on it share this.
pub(super) struct Gap<'a> {
    pub(super) site: Site<'a>,
    pub(super) reason: String,
    pub(super) help: Option<&'static str>,
}

pub(super) type Value<'a> = Result<f64, Rc<Gap<'a>>>;

pub(super) fn gap<'a>(site: Site<'a>, reason: impl Into<String>) -> Rc<Gap<'a>> {
    Rc::new(Gap { site, reason: reason.into(), help: None })
}

fn gap_with_help<'a>(site: Site<'a>, reason: String, help: &'static str) -> Rc<Gap<'a>> {
    Rc::new(Gap { site, reason, help: Some(help) })
}

const TOO_SMALL: &str = "a number is too close to 0 to compute with";

#[derive(Clone)]
enum Progress<'a> {
    NotStarted,
    Started,
    Done(Value<'a>),
}

enum Task<'a> {
    Evaluate(Site<'a>),
    /// The element's operands are the values from this position on.
    Apply(Site<'a>, usize),
    /// The last value is this parameter's.
    Remember(usize),
}

pub(super) struct Evaluator<'d, 'a> {
    definitions: &'d Definitions<'a>,
    mission_time: Option<MissionTime>,
    parameters: Vec<Progress<'a>>,
    tasks: Vec<Task<'a>>,
    values: Vec<f64>,
}

impl<'d, 'a> Evaluator<'d, 'a> {
    pub(super) fn new(definitions: &'d Definitions<'a>, mission_time: Option<MissionTime>) -> Self {
        let parameters = vec![Progress::NotStarted; definitions.parameters.len()];
        Self { definitions, mission_time, parameters, tasks: Vec::new(), values: Vec::new() }
    }

    /// A finite number, which is 0 only if the expression is.
    pub(super) fn value(&mut self, expression: Site<'a>) -> Value<'a> {
        self.values.clear();
        self.tasks.push(Task::Evaluate(expression));
        while let Some(task) = self.tasks.pop() {
            if let Err(gap) = self.perform(task) {
                for task in self.tasks.drain(..) {
                    if let Task::Remember(parameter) = task {
                        self.parameters[parameter] = Progress::Done(Err(Rc::clone(&gap)));
                    }
                }
                return Err(gap);
            }
        }
        Ok(self.values[0])
    }

    fn perform(&mut self, task: Task<'a>) -> Result<(), Rc<Gap<'a>>> {
        match task {
            Task::Evaluate(site) => self.start(site)?,
            Task::Apply(site, first) => {
                let value = apply(site.element.tag_name().name(), &self.values[first..]);
                self.values.truncate(first);
                self.values.push(value.map_err(|reason| gap(site, reason))?);
            }
            Task::Remember(parameter) => {
                self.parameters[parameter] = Progress::Done(Ok(self.values[self.values.len() - 1]));
            }
        }
        Ok(())
    }

    fn start(&mut self, site: Site<'a>) -> Result<(), Rc<Gap<'a>>> {
        require_hours(site)?;
        match site.element.tag_name().name() {
            "float" | "int" | "bool" => self.values.push(constant(site.element).map_err(|reason| gap(site, reason))?),
            "system-mission-time" => {
                let MissionTime(hours) = self.mission_time.ok_or_else(|| {
                    gap_with_help(site, "no mission time is given".to_owned(), "give it with `--mission-time HOURS`")
                })?;
                self.values.push(hours);
            }
            "parameter" => self.start_parameter(site)?,
            "exponential" | "neg" | "add" | "sub" | "mul" | "div" => {
                self.tasks.push(Task::Apply(site, self.values.len()));
                let operands = site.element.children().rev().filter(Node::is_element);
                self.tasks.extend(operands.map(|element| Task::Evaluate(Site { element, ..site })));
            }
            other => {
                let help = "constants, parameters, arithmetic and `<exponential>` are; add the `chance` to the model";
                return Err(gap_with_help(site, format!("`<{other}>` is not evaluated"), help));
            }
        }
        Ok(())
    }

    fn start_parameter(&mut self, site: Site<'a>) -> Result<(), Rc<Gap<'a>>> {
        let name = site.element.attribute("name").unwrap_or_default().trim();
        let fault = |site, what: &str| gap(site, format!("parameter `{name}` {what}"));
        let index = self.definitions.parameter(site.container, name).ok_or_else(|| fault(site, "is not defined"))?;
        match &self.parameters[index] {
            Progress::Done(value) => self.values.push(value.clone()?),
            Progress::Started => return Err(fault(site, "depends on itself")),
            Progress::NotStarted => {
                self.parameters[index] = Progress::Started;
                self.tasks.push(Task::Remember(index));
                let parameter = &self.definitions.parameters[index];
                let (site, mut expressions) = (parameter.site, content(parameter.site.element));
                require_hours(site)?;
                match (expressions.next(), expressions.next()) {
                    _ if parameter.is_defined_twice => return Err(fault(site, "is defined twice")),
                    (Some(element), None) => self.tasks.push(Task::Evaluate(Site { element, ..site })),
                    _ => return Err(fault(site, "needs exactly one expression")),
                }
            }
        }
        Ok(())
    }
}

/// Most numbers state no unit, so beside one in years there is no telling what they mean.
fn require_hours(site: Site<'_>) -> Result<(), Rc<Gap<'_>>> {
    match site.element.attribute("unit").map(str::trim) {
        None | Some("hours" | "hours-1" | "bool" | "int" | "float" | "demands") => Ok(()),
        Some(unit) => {
            let help = "give times in `hours`, and rates in `hours-1`";
            Err(gap_with_help(site, format!("the unit `{unit}` is not converted"), help))
        }
    }
}

fn constant(element: Node) -> Result<f64, String> {
    let (tag, text) = (element.tag_name().name(), element.attribute("value").unwrap_or_default().trim());
    let value = match (tag, text) {
        ("bool", "true") => Some(1.0),
        ("bool", "false") => Some(0.0),
        _ => text.parse().ok().filter(|value: &f64| value.is_finite()),
    };
    let value = value.ok_or_else(|| format!("`<{tag}>` needs a number such as `0.5` or `1e-3` as its `value`"))?;
    let is_zero = || !text.chars().take_while(|each| !matches!(each, 'e' | 'E')).any(|each| matches!(each, '1'..='9'));
    if value.is_normal() || is_zero() { Ok(value) } else { Err(TOO_SMALL.to_owned()) }
}

fn apply(tag: &str, operands: &[f64]) -> Result<f64, String> {
    match (tag, operands) {
        ("exponential", &[rate, time]) if rate < 0.0 || time < 0.0 => Err("a rate or a time is negative".to_owned()),
        // `1 - exp(-x)` would lose the digits of a small `x`.
        ("exponential", &[rate, time]) => Ok(-(-product(&[rate, time])?).exp_m1()),
        ("neg", &[operand]) => Ok(-operand),
        ("add", [_, ..]) => finite(operands.iter().sum()),
        ("sub", [first, rest @ ..]) => finite(rest.iter().fold(*first, |left, right| left - right)),
        ("mul", [_, ..]) => product(operands),
        ("div", [_, divisors @ ..]) if divisors.contains(&0.0) => Err("`<div>` divides by 0".to_owned()),
        ("div", [0.0, ..]) => Ok(0.0),
        ("div", [first, rest @ ..]) => rest.iter().try_fold(*first, |left, right| nonzero(left / right)),
        _ => Err(format!("`<{tag}>` has the wrong number of operands")),
    }
}

pub(super) fn product(factors: &[f64]) -> Result<f64, String> {
    if factors.contains(&0.0) { Ok(0.0) } else { factors.iter().try_fold(1.0, |left, right| nonzero(left * right)) }
}

fn finite(value: f64) -> Result<f64, String> {
    if value.is_finite() { Ok(value) } else { Err("a number is too large to compute with".to_owned()) }
}

fn nonzero(value: f64) -> Result<f64, String> {
    if finite(value)?.is_normal() { Ok(value) } else { Err(TOO_SMALL.to_owned()) }
}
