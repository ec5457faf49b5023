//! Asks the questions that a report answers.

use std::sync::Arc;

use authlens_api::resolved::{
    Budget, Configured, Cutoff, Error, Fault, Kind, Listing, Query, RiskSearch, Scenario, Search, Survey, Verdict,
    Witnesses, WorstStateSearch, all_in_order, assessments, decisions,
};
use authlens_grammar::model::OutcomeId;
use authlens_grammar::{Diagnostic, Model};

use super::chapter::Chapter;
use super::entry::Entry;
use super::page::{self, Page, Section};
use crate::holdings;
use crate::sets::Answer;

/// One model of a report.
pub struct Prepared {
    /// What the page calls it.
    pub source: String,
    pub model: Arc<Model>,
    pub configurations: Arc<[Configured]>,
    pub scenarios: Vec<Scenario>,
}

pub struct Report {
    pub html: String,
    pub configurations: usize,
    pub failures: usize,
}

/// Lists the first `limit` sets of each outcome. `given` has the conditions of `--given`.
///
/// It works from the summary down to the details, so that a budget leaves what matters most.
pub fn report(
    models: &[Prepared],
    given: &[String],
    limit: usize,
    budget: &Budget,
    cutoff: &mut Cutoff,
) -> Result<Report, Fault> {
    let (models, mut chapters) = open_chapters(models);
    let mut surveys = Vec::new();
    for (chapter, prepared) in chapters.iter_mut().zip(&models) {
        surveys.push(measure(chapter, prepared, cutoff)?);
    }
    for ((chapter, prepared), survey) in chapters.iter_mut().zip(&models).zip(&surveys) {
        chapter.remarks = holdings::remarks(survey, cutoff)?;
        decide(chapter, prepared, budget, cutoff)?;
    }
    for (chapter, survey) in chapters.iter_mut().zip(&surveys) {
        for configuration in 0..survey.configurations.len() {
            chapter.entries.push(entries(survey, configuration, limit, budget, cutoff)?);
        }
    }
    for (chapter, prepared) in chapters.iter_mut().zip(&models) {
        assess(chapter, prepared, budget, cutoff)?;
    }
    let configurations = chapters.iter().map(|chapter| chapter.profiles.len()).sum();
    let decisions = chapters.iter().flat_map(|chapter| &chapter.decisions);
    let failures = decisions.filter(|decision| matches!(decision.verdict, Some(Verdict::Fails(_)))).count();
    let html = render(&Page { chapters, given, stopped: cutoff.0, only: None })?;
    Ok(Report { html, configurations, failures })
}

/// The markup of one section. It asks only the questions that the section answers.
pub fn section(models: &[Prepared], section: Section, budget: &Budget, cutoff: &mut Cutoff) -> Result<String, Fault> {
    let (models, mut chapters) = open_chapters(models);
    for (chapter, prepared) in chapters.iter_mut().zip(models) {
        match section {
            Section::Assertions => decide(chapter, prepared, budget, cutoff)?,
            Section::Measures => chapter.remarks = holdings::remarks(&measure(chapter, prepared, cutoff)?, cutoff)?,
            Section::Risk => assess(chapter, prepared, budget, cutoff)?,
        }
    }
    render(&Page { chapters, given: &[], stopped: cutoff.0, only: Some(section) })
}

/// The models that have a configuration to report on, and an empty chapter for each.
fn open_chapters(models: &[Prepared]) -> (Vec<&Prepared>, Vec<Chapter<'_>>) {
    let opened = models.iter().filter_map(|prepared| {
        let overrides = prepared.scenarios.first()?.overrides.clone();
        Some((prepared, Chapter::new(prepared.source.clone(), &prepared.model, overrides)))
    });
    opened.unzip()
}

fn measure<'a>(chapter: &mut Chapter<'a>, prepared: &'a Prepared, cutoff: &mut Cutoff) -> Result<Survey<'a>, Fault> {
    let survey = Survey::new(prepared.source.clone(), &prepared.model, &prepared.configurations, cutoff)?;
    chapter.profiles = survey.profiles(None);
    Ok(survey)
}

fn decide(chapter: &mut Chapter, prepared: &Prepared, budget: &Budget, cutoff: &mut Cutoff) -> Result<(), Fault> {
    let Prepared { model, configurations, .. } = prepared;
    chapter.decisions = decisions(model, model.assertions.ids(), configurations, budget, cutoff)?;
    Ok(())
}

fn assess(chapter: &mut Chapter, prepared: &Prepared, budget: &Budget, cutoff: &mut Cutoff) -> Result<(), Fault> {
    let Prepared { model, configurations, .. } = prepared;
    if !model.figures.is_empty() && model.open.is_empty() {
        let asked = (&**configurations, &*Vec::from_iter(model.outcomes.ids()));
        chapter.assessments = assessments(model, asked, RiskSearch::answer_in_part, budget, cutoff)?;
    }
    Ok(())
}

fn render(page: &Page) -> Result<String, Fault> {
    Ok(page::render(page).map_err(|error| Diagnostic::error("internal", format!("no page: {error}")))?)
}

/// One entry for each outcome of the model, those of weight 0 too.
fn entries(
    survey: &Survey,
    configuration: usize,
    limit: usize,
    budget: &Budget,
    cutoff: &mut Cutoff,
) -> Result<Vec<Entry>, Fault> {
    let (model, configured): (&Model, _) = (survey.model, &survey.configurations[configuration]);
    let helpers: Vec<_> = model.outcomes.ids().filter(|id| survey.portfolio.binary_search(id).is_err()).collect();
    let mut reaches = vec![None; model.outcomes.len()];
    let (of_helpers, error) = configured.reach(&helpers);
    cutoff.unless_stopped(model, error.map_or(Ok(()), Err))?;
    for reach in survey.reaches[configuration].iter().cloned().chain(of_helpers) {
        let position = reach.outcome.index();
        reaches[position] = Some(reach);
    }

    let prepare = |outcome: OutcomeId| {
        let analysis = configured.begin()?;
        let search = |kind| analysis.search(outcome, &Query { kind, ..Query::default() });
        let blockers = || {
            let worst_state = analysis.worst_state(outcome, &Query { kind: Kind::Blockers, ..Query::default() })?;
            Ok::<_, Error>((search(Kind::Blockers)?, worst_state))
        };
        let blockers = model.open.is_empty().then(blockers).transpose()?;
        Ok((search(Kind::Coalitions)?, analysis.witnesses(outcome, Kind::Coalitions)?, blockers))
    };
    let list_blockers = |(blockers, worst_state): (Search, WorstStateSearch)| {
        let blockers = blockers.first(limit);
        let worst_state = worst_state.find(Some(&blockers)).into();
        Answer::new(blockers, None).with_worst_state(worst_state)
    };
    let list = |job: Result<(Search, Witnesses, Option<_>), Error>| match job {
        Ok((coalitions, witnesses, blockers)) => [
            Answer::new(coalitions.first(limit), Some(&witnesses)),
            blockers.map_or_else(|| Answer::new(Listing::default(), None), list_blockers),
        ],
        Err(error) => [error.clone(), error].map(Answer::unfinished),
    };
    let answers = all_in_order(budget, model.outcomes.ids().map(prepare), list);
    let entry = |([coalitions, blockers], reach): ([Answer; 2], _)| {
        let entry = Entry::new(model, reach, &coalitions, &blockers);
        for error in [coalitions, blockers].into_iter().filter_map(Answer::error) {
            cutoff.unless_stopped::<()>(model, Err(error))?;
        }
        Ok(entry)
    };
    answers.into_iter().zip(reaches).map(entry).collect()
}
