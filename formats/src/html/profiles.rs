//! The plot of System Authority against Separation, and the table of bars that is its key.

use authlens_api::resolved::Profile;
use serde_json::{Value as Json, json};

use super::chapter::Chapter;
use super::plot::Plot;
use super::words::{doc, grouped_by_key, letter};
use crate::profile::{Band, Summary, rounded};

/// Sums of the same weights in another order differ by less.
const SAME_MEASURE: f64 = 1e-9;

pub(super) fn view(chapters: &[Chapter]) -> Json {
    let mut points: Vec<(f64, f64)> = Vec::new();
    // For each point, the positions of the models that have a profile there, and the profiles' names.
    let mut owners: Vec<(Vec<usize>, Vec<String>)> = Vec::new();
    let mut groups = Vec::new();
    for (model, chapter) in chapters.iter().enumerate() {
        let located = chapter.profiles.iter().map(|profile| {
            let point = profile.measures.system_authority.zip(profile.measures.separation).map(|(x, y)| {
                let is_same = |known: &(f64, f64)| (known.0 - x).abs().max((known.1 - y).abs()) < SAME_MEASURE;
                let point = points.iter().position(is_same).unwrap_or(points.len());
                if point == points.len() {
                    points.push((x, y));
                    owners.push(Default::default());
                }
                let (models, names) = &mut owners[point];
                models.extend((models.last() != Some(&model)).then_some(model));
                names.push(format!("{} {}", chapter.source, profile.config_name()));
                point
            });
            ((point, profile.tally(), profile.measures.system_authority.is_some()), profile)
        });
        let rows = grouped_by_key(located).into_iter().map(|((point, ..), alike)| row(point, &alike));
        groups.push(json!({"source": chapter.source, "rows": rows.collect::<Vec<_>>()}));
    }

    let plot = Plot::new(&points);
    let markers = plot.markers.iter().zip(owners).enumerate().map(|(point, (place, (models, names)))| {
        json!({"letter": letter(point), "place": place, "models": models, "names": names})
    });
    // One point compares nothing.
    let markers = markers.filter(|_| points.len() > 1);
    let legend = Band::legend(chapters.iter().flat_map(|chapter| &chapter.profiles));
    json!({
        "plot": plot.frame,
        "markers": markers.collect::<Vec<_>>(),
        "groups": groups,
        "legend": legend.into_iter().map(|band| segment(band, 1, true)).collect::<Vec<_>>(),
    })
}

/// Configurations with the same measures and the same bar.
fn row(point: Option<usize>, alike: &[&Profile]) -> Json {
    /// A narrower segment has no room for its mark.
    const MARKED_SHARE: usize = 12;
    let (first, bands) = (alike[0], alike[0].bands());
    let total: usize = bands.iter().map(|(_, count)| count).sum();
    let configs = alike
        .iter()
        .map(|profile| json!({"name": profile.config_name(), "doc": doc(&profile.model.configs[profile.config].name)}));
    let bar = bands.iter().map(|&(band, count)| segment(band, count, count * MARKED_SHARE >= total));
    json!({
        "letter": point.map(letter),
        "configs": configs.collect::<Vec<_>>(),
        "system_authority": rounded(first.measures.system_authority),
        "separation": rounded(first.measures.separation),
        "bar": bar.collect::<Vec<_>>(),
        "tally": first.tally().replace(": ", ":\u{a0}"),
    })
}

fn segment(band: Band, count: usize, is_marked: bool) -> Json {
    let (style, mark) = match band {
        Band::Size(Band::LARGEST) => (format!("size-{}", Band::LARGEST), format!("{}+", Band::LARGEST)),
        Band::Size(size) => (format!("size-{size}"), size.to_string()),
        Band::Unrealisable => ("size-none".to_owned(), String::new()),
        Band::Undecided => ("size-undecided".to_owned(), "?".to_owned()),
    };
    json!({"style": style, "mark": if is_marked { &mark } else { "" }, "count": count, "meaning": band.meaning()})
}
