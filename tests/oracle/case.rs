//! One generated model under test, with its right answers.

use std::cell::RefCell;

use serde_json::Value as Json;

use crate::answers::Answers;
use crate::generate::{self, Expressions, shapes, value};
use crate::random::{Random, seeds};
use crate::support::{Output, run};
use crate::syntax::{Actors, Assignments, Expr, Kind, Model, each};

/// The model that a seed stands for. Two seeds in three use the whole language.
pub(crate) fn generated(seed: u64) -> (Model, Random) {
    let mut random = Random::new(seed);
    let model = match seed % 6 {
        2 => shapes::choices(&mut random),
        5 => shapes::gates(&mut random),
        _ => generate::model(&mut random),
    };
    (model, random)
}

/// The model with some settings overridden and a condition given. `None` if it has no variable.
pub(crate) fn with_set_and_given<'a>(seed: u64, model: &'a Model, random: &mut Random) -> Option<Case<'a>> {
    if model.variables.is_empty() {
        return None;
    }
    let mut overrides = Vec::new();
    for setting in model.variables_of(Kind::Setting) {
        overrides.extend(random.chance(60).then(|| (setting, value(random, model.variables[setting].ty))));
    }
    let given = Expressions::new(random, model, true).without_attributes().guard(70);
    Some(Case::new(seed, model, &overrides, given.as_ref()))
}

/// Checks the models of the first `count` seeds, or of those in `AUTHLENS_SEEDS`.
pub(crate) fn for_each_case(count: u64, check: impl Fn(&Case, &mut Random)) {
    for seed in seeds(count) {
        let (model, mut random) = generated(seed);
        check(&Case::new(seed, &model, &Vec::new(), None), &mut random);
    }
}

/// If a test fails while a case is alive, the case prints its seed, its last command and its model.
pub(crate) struct Case<'a> {
    pub(crate) seed: u64,
    pub(crate) model: &'a Model,
    /// By configuration, with its name.
    pub(crate) configs: Vec<(String, Answers<'a>)>,
    text: String,
    /// `--set` and `--given`, for every command.
    flags: Vec<String>,
    last_run: RefCell<Option<(Vec<String>, String)>>,
}

impl<'a> Case<'a> {
    pub(crate) fn new(seed: u64, model: &'a Model, overrides: &Assignments, given: Option<&Expr>) -> Self {
        let mut flags = Vec::new();
        for &(setting, value) in overrides {
            let setting = &model.variables[setting];
            flags.push(format!("--set={}={}", setting.name, setting.ty.spell(value)));
        }
        flags.extend(given.map(|given| format!("--given={}", model.expr_text(given, 0))));
        let configs = (model.effective_configs().into_iter())
            .map(|config| (config.name, Answers::new(model, &[config.settings, overrides.clone()].concat(), given)))
            .collect();
        Self { seed, model, configs, text: model.text(), flags, last_run: RefCell::default() }
    }

    /// The same case, for which the commands get a text that means the same.
    pub(crate) fn written_as(mut self, text: String) -> Self {
        self.text = text;
        self
    }

    /// Runs a command on the model.
    pub(crate) fn run(&self, command: &str, flags: &[&str]) -> Output {
        self.run_on(&self.text, command, flags)
    }

    /// Runs a command on some text derived from the model.
    pub(crate) fn run_on(&self, text: &str, command: &str, flags: &[&str]) -> Output {
        let mut args = [&[command, "-", "--format=json"], flags].concat();
        args.extend(self.flags.iter().map(String::as_str));
        self.last_run.replace(Some((args.iter().map(|arg| format!("'{arg}'")).collect(), text.to_owned())));
        run(&args, text)
    }

    /// Pairs each entry of `results` with its configuration's answers and the position of its `key`
    /// in `names`, after checking that there is exactly one entry for each such pair.
    pub(crate) fn matched<'j>(
        &self,
        document: &'j Json,
        key: &str,
        names: &[&String],
    ) -> Vec<(&Answers<'a>, usize, &'j Json)> {
        let results = document["results"].as_array().unwrap();
        assert_eq!(results.len(), self.configs.len() * names.len(), "{document}");
        let mut matched = Vec::new();
        for (config, answers) in &self.configs {
            for (position, &name) in names.iter().enumerate() {
                let result = results.iter().find(|result| result["config"] == *config && result[key] == *name);
                matched.push((
                    answers,
                    position,
                    result.unwrap_or_else(|| panic!("no {name} in {config}: {document}")),
                ));
            }
        }
        matched
    }

    pub(crate) fn by_outcome<'j>(&self, document: &'j Json) -> Vec<(&Answers<'a>, usize, &'j Json)> {
        let names: Vec<_> = self.model.outcomes.iter().map(|outcome| &outcome.name).collect();
        self.matched(document, "outcome", &names)
    }

    /// Sets as results write them.
    pub(crate) fn written(&self, sets: &[Actors]) -> Vec<Vec<String>> {
        let names: Vec<_> = each(self.model.everyone()).map(|actor| self.model.actor_name(actor)).collect();
        sets.iter().map(|&set| each(set).map(|actor| names[actor].clone()).collect()).collect()
    }
}

impl Drop for Case<'_> {
    fn drop(&mut self) {
        if let Some((args, text)) = self.last_run.take().filter(|_| std::thread::panicking()) {
            eprintln!("AUTHLENS_SEEDS={}..{}\nauthlens {}\n{text}", self.seed, self.seed + 1, args.join(" "));
        }
    }
}
