//! Runs a program, within a fixed number of steps.

mod functions;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::parser::is_built_in;
use super::tree::{Expression, Form, Loop, Statement, Value};
use super::{DEEPEST, Parsed, Rules, invalid, unsupported};

/// A step is a value that is computed, or a byte or item that is copied or compared.
const MOST_STEPS: usize = 20_000_000;
const MOST_RULES: usize = 20_000;

pub(super) fn rules(program: &[Statement]) -> Parsed<Rules> {
    let mut machine = Machine::default();
    machine.run(program)?;
    machine.check_examples()?;
    Ok(machine.rules)
}

#[derive(Clone)]
struct Function<'p> {
    names: Rc<[&'p str]>,
    defaults: Rc<[Option<Value>]>,
    body: &'p [Statement<'p>],
}

#[derive(Default)]
struct Machine<'p> {
    rules: Rules,
    /// A rule's position, a command, and whether the rule must match it.
    examples: Vec<(usize, Vec<String>, bool)>,
    globals: HashMap<&'p str, Value>,
    /// The variables of the running function and of the comprehensions within it, the innermost last.
    scopes: Vec<HashMap<&'p str, Value>>,
    functions: Vec<Function<'p>>,
    steps: usize,
    depth: usize,
    /// The start of the latest expression.
    at: usize,
}

impl<'p> Machine<'p> {
    fn spend(&mut self, steps: usize) -> Parsed<()> {
        self.steps = self.steps.saturating_add(steps);
        let is_over = self.steps > MOST_STEPS || self.rules.prefixes.len() + self.rules.hosts.len() > MOST_RULES;
        if is_over { unsupported(self.at, "it computes too much") } else { Ok(()) }
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.spend(16)?;
        self.depth += 1;
        let done = if self.depth > DEEPEST { unsupported(self.at, "it is nested too deeply") } else { work(self) };
        self.depth -= 1;
        done
    }

    fn set(&mut self, name: &'p str, value: Value) -> Parsed<()> {
        self.scopes.last_mut().unwrap_or(&mut self.globals).insert(name, value);
        self.spend(name.len())
    }

    fn get(&mut self, name: &str) -> Parsed<Value> {
        self.spend(name.len())?;
        let found = self.scopes.iter().rev().chain([&self.globals]).find_map(|scope| scope.get(name));
        match found {
            Some(value) => Ok(value.clone()),
            None if is_built_in(name) => unsupported(self.at, "it uses this built-in function"),
            None => invalid(self.at, "this name has no value yet"),
        }
    }

    /// Gives the value of a `return`, if one is reached.
    fn run(&mut self, statements: &'p [Statement<'p>]) -> Parsed<Option<Value>> {
        for statement in statements {
            self.spend(16)?;
            match statement {
                Statement::Evaluate(name, expression) => {
                    let value = self.evaluate(expression)?;
                    name.map(|name| self.set(name, value)).transpose()?;
                }
                Statement::For(head, body) => {
                    for item in self.iterate(&head.over)?.iter() {
                        self.bind(&head.names, item)?;
                        if let Some(returned) = self.nested(|machine| machine.run(body))? {
                            return Ok(Some(returned));
                        }
                    }
                }
                Statement::Define(name, parameters, body) => {
                    self.spend(64 * (parameters.len() + 1))?;
                    let defaults = parameters.iter().map(|(_, default)| default.as_ref());
                    let defaults =
                        defaults.map(|it| it.map(|it| self.evaluate(it)).transpose()).collect::<Parsed<_>>()?;
                    self.set(name, Value::Function(self.functions.len()))?;
                    self.functions.push(Function { names: parameters.iter().map(|it| it.0).collect(), defaults, body });
                }
                Statement::Return(value) => {
                    return value.as_ref().map_or(Ok(Value::Other), |it| self.evaluate(it)).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn iterate(&mut self, over: &'p Expression<'p>) -> Parsed<Rc<[Value]>> {
        match self.evaluate(over)? {
            Value::Sequence { items, .. } => Ok(items),
            _ => invalid(over.bytes.start, "a loop needs a list"),
        }
    }

    fn bind(&mut self, names: &[&'p str], item: &Value) -> Parsed<()> {
        match (names, item) {
            ([name], _) => self.set(name, item.clone()),
            (_, Value::Sequence { items, .. }) if items.len() == names.len() => {
                names.iter().zip(items.iter()).try_for_each(|(name, item)| self.set(name, item.clone()))
            }
            _ => invalid(self.at, "an item does not fit the loop's variables"),
        }
    }

    fn sequence(&mut self, items: Vec<Value>, is_list: bool) -> Parsed<Value> {
        self.spend(8 * items.len())?;
        let inner = items.iter().map(|item| if let Value::Sequence { depth, .. } = item { *depth } else { 0 });
        match inner.max().unwrap_or(0) + 1 {
            depth if depth > DEEPEST => unsupported(self.at, "it is nested too deeply"),
            depth => Ok(Value::Sequence { items: items.into(), is_list, depth }),
        }
    }

    fn evaluate(&mut self, expression: &'p Expression<'p>) -> Parsed<Value> {
        self.at = expression.bytes.start;
        self.nested(|machine| machine.compute(expression))
    }

    fn compute(&mut self, Expression { bytes, form }: &'p Expression<'p>) -> Parsed<Value> {
        match form {
            Form::Constant(value) => Ok(value.clone()),
            Form::Name(name) => self.get(name),
            Form::Format(pieces) => self.format(pieces),
            Form::Sequence { items, is_list } => {
                let items = items.iter().map(|item| self.evaluate(item)).collect::<Parsed<_>>()?;
                self.sequence(items, *is_list)
            }
            Form::Sum(terms) => {
                let mut sum = None;
                for term in terms {
                    let value = self.evaluate(term)?;
                    sum = Some(if let Some(sum) = sum { self.add(sum, value)? } else { value });
                }
                Ok(sum.unwrap_or(Value::Other))
            }
            Form::Index(parts) => match (self.evaluate(&parts[0])?, self.evaluate(&parts[1])?) {
                (Value::Sequence { items, .. }, Value::Number(position)) => {
                    items.get(position).cloned().map_or(invalid(bytes.start, "an index is out of range"), Ok)
                }
                (Value::Sequence { .. }, Value::Text(_)) => {
                    invalid(bytes.start, "a comma is missing between two lists")
                }
                _ => unsupported(bytes.start, "it has an index of this form"),
            },
            Form::Split(subject, separator) => {
                let Value::Text(text) = self.evaluate(subject)? else {
                    return invalid(bytes.start, "`split` needs a string");
                };
                self.spend(8 * text.len() + separator.as_deref().map_or(0, str::len))?;
                let words: Vec<&str> = separator
                    .as_deref()
                    .map_or_else(|| text.split_whitespace().collect(), |by| text.split(by).collect());
                self.sequence(words.into_iter().map(|word| Value::Text(word.into())).collect(), true)
            }
            Form::Comprehension(item, loops) => {
                let mut items = Vec::new();
                self.scopes.push(HashMap::new());
                self.comprehend(item, loops, &mut items)?;
                self.scopes.pop();
                self.sequence(items, true)
            }
            Form::Call(name, arguments) => {
                let given = arguments.iter().map(|(name, value)| Ok((*name, self.evaluate(value)?)));
                let given = given.collect::<Parsed<_>>()?;
                self.at = bytes.start;
                self.call(name, given, bytes)
            }
        }
    }

    fn format(&mut self, pieces: &[(String, Option<String>)]) -> Parsed<Value> {
        let mut whole = String::new();
        for (text, name) in pieces {
            let value = match name.as_deref().map(|name| self.get(name)).transpose()? {
                Some(Value::Text(value)) => value,
                Some(_) => return unsupported(self.at, "it formats a value that is no string"),
                None => Rc::default(),
            };
            self.spend(text.len() + value.len())?;
            whole.extend([text.as_str(), &value]);
        }
        Ok(Value::Text(whole.into()))
    }

    fn add(&mut self, left: Value, right: Value) -> Parsed<Value> {
        match (left, right) {
            (Value::Text(left), Value::Text(right)) => {
                self.spend(left.len() + right.len())?;
                Ok(Value::Text([&*left, &*right].concat().into()))
            }
            (Value::Sequence { items, is_list, .. }, Value::Sequence { items: more, is_list: is_too, .. })
                if is_list == is_too =>
            {
                self.sequence([&*items, &*more].concat(), is_list)
            }
            (Value::Number(_), _) | (_, Value::Number(_)) => unsupported(self.at, "it does arithmetic"),
            _ => invalid(self.at, "`+` joins values of different types"),
        }
    }

    fn comprehend(&mut self, item: &'p Expression<'p>, loops: &'p [Loop<'p>], items: &mut Vec<Value>) -> Parsed<()> {
        let Some((head, inner)) = loops.split_first() else {
            return self.evaluate(item).map(|value| items.push(value));
        };
        self.iterate(&head.over)?.iter().try_for_each(|each| {
            self.bind(&head.names, each)?;
            self.nested(|machine| machine.comprehend(item, inner, items))
        })
    }

    /// The arguments in the order of `names`.
    fn arrange(&mut self, names: &[&str], given: Vec<(Option<&str>, Value)>) -> Parsed<Vec<Option<Value>>> {
        let mut slots = vec![None; names.len()];
        for (position, (name, value)) in given.into_iter().enumerate() {
            self.spend(name.map_or(0, |name| name.len().saturating_mul(names.len())))?;
            let position = name.map_or(Some(position), |name| names.iter().position(|own| *own == name));
            match position.and_then(|position| slots.get_mut(position)) {
                Some(slot @ None) => *slot = Some(value),
                _ => return invalid(self.at, "the function takes no such argument"),
            }
        }
        Ok(slots)
    }

    fn call(&mut self, name: &str, given: Vec<(Option<&str>, Value)>, bytes: &Range<usize>) -> Parsed<Value> {
        match name {
            "prefix_rule" => self.prefix_rule(given, bytes)?,
            "network_rule" => self.network_rule(given, bytes)?,
            "host_executable" => self.host_executable(given)?,
            _ => {
                let position = if let Value::Function(position) = self.get(name)? { Some(position) } else { None };
                let Some(function) = position.and_then(|position| self.functions.get(position)).cloned() else {
                    return invalid(self.at, "this is not a function");
                };
                let values = self.arrange(&function.names, given)?;
                let outer = std::mem::replace(&mut self.scopes, vec![HashMap::new()]);
                for ((name, default), value) in function.names.iter().zip(function.defaults.iter()).zip(values) {
                    let Some(value) = value.or(default.clone()) else {
                        return invalid(self.at, "an argument is missing");
                    };
                    self.set(name, value)?;
                }
                let returned = self.run(function.body)?;
                self.scopes = outer;
                return Ok(returned.unwrap_or(Value::Other));
            }
        }
        Ok(Value::Other)
    }
}
