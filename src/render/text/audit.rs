//! An audit as text: what matters most, on about one screen.

use authlens_agents::{Answer, Audit, Notice, Verdict};

use super::{Paint, counted};
use crate::render::audit::{Requirement, place, source_names};
use crate::render::escape::{label, printable};
use crate::render::table::{Align, column_width, pad};

const MOST_ACTIONS: usize = 14;
const MOST_FINDINGS: usize = 3;
const MOST_ASSUMPTIONS: usize = 2;
const WIDEST_ACTION: usize = 40;
const LINE_WIDTH: usize = 100;

/// The first `asked` actions are always shown; `usize::MAX` leaves nothing out.
pub(crate) fn audit(audit: &Audit, requirements: &[Requirement], asked: usize, paint: Paint) -> String {
    let limit = |most: usize| if asked == usize::MAX { asked } else { most };
    let sources = source_names(audit);
    let sources = if sources.is_empty() { "no file, so its defaults".to_owned() } else { sources.join(", ") };
    let mut text =
        format!("{} ({}; rules as of {})\n", paint.strong(audit.kind.name()), printable(&sources), audit.version);

    let mut answers: Vec<&Answer> = audit.answers.iter().take(asked.max(MOST_ACTIONS)).collect();
    answers.sort_by_key(|answer| answer.verdict);
    let name = |answer: &Answer| printable(&answer.action.to_string()).into_owned();
    let width = column_width(answers.iter().map(|answer| name(answer))).min(WIDEST_ACTION);
    for answer in &answers {
        let color = match answer.verdict {
            Verdict::Unattended => Paint::bad,
            Verdict::Reviewed => Paint::doubtful,
            Verdict::Confirmed | Verdict::Impossible => Paint::good,
        };
        let row = format!("  {}   {}", pad(&name(answer), width, Align::Left), color(paint, answer.verdict.name()));
        text += format!("{row}{:gap$}{}", "", who(answer), gap = 13 - answer.verdict.name().len()).trim_end();
        text.push('\n');
    }
    for failure in requirements.iter().filter_map(|requirement| requirement.failure(audit)) {
        text += &format!("\n  {} {}\n", paint.bad("fails:"), printable(&failure));
    }
    for notice in audit.findings.iter().take(limit(MOST_FINDINGS)) {
        text += &finding(audit, notice, paint);
    }
    for (position, assumption) in audit.assumptions.iter().take(limit(MOST_ASSUMPTIONS)).enumerate() {
        text += &format!(
            "{}{}",
            if position == 0 { "\n" } else { "" },
            paragraph("assumed:", assumption, |word| paint.faint(word))
        );
    }

    let left_out = [
        (audit.answers.len() - answers.len(), "more action"),
        (audit.findings.len().saturating_sub(limit(MOST_FINDINGS)), "more finding"),
        (audit.assumptions.len().saturating_sub(limit(MOST_ASSUMPTIONS)), "more assumption"),
    ];
    let left_out: Vec<String> =
        left_out.into_iter().filter(|part| part.0 > 0).map(|(count, noun)| counted(count, noun)).collect();
    if !left_out.is_empty() {
        text += &format!("\n  `--all` shows {}\n", left_out.join(", "));
    }
    text
}

/// `build, by the shell: cat .env`.
fn who(answer: &Answer) -> String {
    let Some(route) = answer.routes.first() else { return String::new() };
    let with_agent = answer.coalitions.iter().find(|coalition| coalition.contains(&route.agent));
    let members = with_agent.or(answer.coalitions.first()).into_iter().flatten().map(|member| label(member));
    let members = members.collect::<Vec<_>>().join(" + ");
    match route.tool {
        "shell" => format!("{members}, by the shell: {}", printable(&route.example)),
        tool if tool.contains(' ') => format!("{members}, by {tool}"),
        tool => format!("{members}, by the {tool} tool"),
    }
}

/// Shows the rule alone and not its line, on which a secret could stand too.
fn finding(audit: &Audit, notice: &Notice, paint: Paint) -> String {
    let mut text = format!("\n{}", paragraph("warning:", &notice.finding.message, |word| paint.doubtful(word)));
    if let Some(span) = place(audit, notice) {
        let place = format!("{}:{}", printable(audit.sources.name(span.file)), audit.sources.position(span).0);
        let excerpt =
            if notice.excerpt.is_empty() { String::new() } else { format!(" | {}", printable(&notice.excerpt)) };
        text += &format!("    {}{excerpt}\n", paint.faint(&place));
    }
    text + &paragraph("help:", &notice.finding.help, |word| paint.strong(word))
}

fn paragraph(heading: &str, body: &str, color: impl Fn(&str) -> String) -> String {
    let body = body.lines().map(printable).collect::<Vec<_>>().join("\n");
    let indent = format!("  {heading} ");
    let options =
        textwrap::Options::new(LINE_WIDTH).initial_indent(&indent).subsequent_indent("    ").break_words(false);
    let options = options
        .word_separator(textwrap::WordSeparator::AsciiSpace)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&body, options).replacen(heading, &color(heading), 1) + "\n"
}
