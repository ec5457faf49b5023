//! Links in prose, and when two are the same.

use std::ops::Range;

use linkify::{LinkFinder, LinkKind};

/// A bare `name.ending` is more often a file than a host, so it counts only with one of these.
const HOST_ENDINGS: [&str; 30] = [
    "com", "org", "net", "edu", "gov", "io", "co", "ai", "dev", "app", "info", "biz", "me", "xyz", "top", "site",
    "online", "link", "ly", "us", "uk", "eu", "de", "fr", "ch", "nl", "ru", "cn", "jp", "br",
];

pub(crate) fn find(text: &str) -> Vec<Range<usize>> {
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false);
    let urls = finder.links(text).filter(|link| *link.kind() == LinkKind::Url && is_link(link.as_str()));
    urls.map(|link| link.start()..link.end()).collect()
}

fn is_link(candidate: &str) -> bool {
    let lower = candidate.to_lowercase();
    lower.contains(['/', '?'])
        || lower.starts_with("www.")
        || lower
            .split(':')
            .next()
            .and_then(|host| host.rsplit('.').next())
            .is_some_and(|end| HOST_ENDINGS.contains(&end))
}

/// Without `http://` or `https://` and a lone final slash, and with the host in lower case.
pub(crate) fn normal(url: &str) -> String {
    let rest = match url.split_once("://") {
        Some((scheme, rest)) if ["http", "https"].contains(&scheme.to_ascii_lowercase().as_str()) => rest,
        _ => url,
    };
    let (host, path) = split_host(rest);
    format!("{}{}", host.to_ascii_lowercase(), if path == "/" { "" } else { path })
}

/// Browsers end the host at a backslash too.
pub(crate) fn split_host(url: &str) -> (&str, &str) {
    url.split_at(url.find(['/', '\\', '?', '#']).unwrap_or(url.len()))
}
