//! Gathers a model's files: those that are named, and those that they take in by XInclude.

use std::io;
use std::path::{Path, PathBuf};

use authlens_grammar::source::{DiskLoader, FileId, Loader, Sources, tidy};
use hashbrown::HashMap;
use percent_encoding::percent_decode_str;
use roxmltree::{NS_XML_URI, Node, NodeId};

use super::problem::{MAX_SHOWN, Place, Problem};
use super::{cycle, encoding, xml};

const XINCLUDE: &str = "http://www.w3.org/2001/XInclude";

/// Where an included file comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Includes {
    /// It is one of the given files.
    #[default]
    Given,
    /// The given names are paths, and it lies on the disk, in or below the folder of the file that includes it.
    Disk,
}

impl Includes {
    /// The one path by which a file is known, with no link left in it.
    fn identify(self, path: &Path) -> io::Result<PathBuf> {
        match self {
            Self::Given => Ok(tidy(path)),
            Self::Disk => path.canonicalize(),
        }
    }

    fn load(self, path: &Path) -> io::Result<Vec<u8>> {
        match self {
            Self::Given => Err(io::Error::other("it is not among the given files")),
            // A pipe would never end.
            Self::Disk if !path.is_file() => Err(io::Error::other("it is not a regular file")),
            Self::Disk => DiskLoader::new(|_| None, &[]).load(path),
        }
    }
}

/// What one `<xi:include>` stands for.
pub(super) struct Inclusion {
    pub(super) file: usize,
    /// With an `xpointer`: the root's children stand for the file, and the root has this name, or `*` for any.
    pub(super) children_of: Option<String>,
}

#[derive(Default)]
pub(super) struct Files {
    pub(super) sources: Sources,
    /// The named files that no other includes.
    pub(super) roots: Vec<usize>,
    /// By file and element. No file includes itself, however indirectly.
    pub(super) inclusions: HashMap<(usize, NodeId), Inclusion>,
}

impl Files {
    pub(super) fn gather(named: Vec<(String, Vec<u8>)>, includes: Includes, problems: &mut Vec<Problem>) -> Self {
        let mut files = Self { roots: (0..named.len()).collect(), ..Self::default() };
        for (name, bytes) in named {
            add(&mut files.sources, name, bytes, problems);
        }
        if problems.is_empty() && files.sources.ids().any(|file| may_include(files.sources.text(file))) {
            files.follow(includes, problems);
        }
        files
    }

    fn follow(&mut self, includes: Includes, problems: &mut Vec<Problem>) {
        let identify = |file| includes.identify(Path::new(self.sources.name(file))).ok();
        let paths: Vec<_> = self.sources.ids().map(identify).collect();
        let known = paths.iter().enumerate().filter_map(|(file, path)| Some((path.clone()?, file))).collect();
        let mut finder = Finder { includes, paths, known };
        let mut included: Vec<Vec<(usize, Place)>> = Vec::new();
        while let Some(id) = self.sources.ids().nth(included.len()).filter(|_| problems.is_empty()) {
            let mut targets = Vec::new();
            for Request { element, place, href, children_of } in requests(id, self.sources.text(id), problems) {
                match finder.find(&mut self.sources, id, &href, place, problems) {
                    Ok(file) => {
                        self.inclusions.insert((id.index(), element), Inclusion { file, children_of });
                        targets.push((file, place));
                    }
                    Err(problem) => problems.push(problem),
                }
                if problems.len() > MAX_SHOWN {
                    break;
                }
            }
            included.push(targets);
        }
        if problems.is_empty() {
            problems.extend(self.find_cycle(&included));
            let mut is_included = vec![false; included.len()];
            included.iter().flatten().for_each(|&(file, _)| is_included[file] = true);
            self.roots.retain(|&file| !is_included[file]);
        }
    }

    fn find_cycle(&self, included: &[Vec<(usize, Place)>]) -> Option<Problem> {
        let successors: Vec<_> = included.iter().map(|targets| targets.iter().map(|it| it.0).collect()).collect();
        let found = cycle::find(&successors)?;
        let &(_, place) = included[*found.last()?].iter().find(|target| target.0 == found[0])?;
        let names: Vec<_> = self.sources.ids().map(|file| self.sources.name(file)).collect();
        let message = format!("a file includes itself: {}", cycle::describe(&found, |file| names[file]));
        Some(Problem::new("include-cycle", place, message))
    }
}

fn add(sources: &mut Sources, name: String, bytes: Vec<u8>, problems: &mut Vec<Problem>) -> usize {
    let mut text = encoding::decode(sources.ids().len(), bytes, problems);
    // XML allows any white space here, and the parser only a space.
    if text.strip_prefix("<?xml").is_some_and(|rest| rest.starts_with(['\n', '\r', '\t'])) {
        text.insert("<?xml".len(), ' ');
    }
    sources.add(name, text).index()
}

/// Spares most files a second parse.
fn may_include(text: &str) -> bool {
    text.contains("XInclude")
}

struct Finder {
    includes: Includes,
    /// By file. Standard input has none.
    paths: Vec<Option<PathBuf>>,
    known: HashMap<PathBuf, usize>,
}

impl Finder {
    /// Reads the file, unless it has been read.
    fn find(
        &mut self,
        sources: &mut Sources,
        from: FileId,
        href: &str,
        place: Place,
        problems: &mut Vec<Problem>,
    ) -> Result<usize, Problem> {
        let outside = |message: String| {
            Problem::new("include-outside", place, message)
                .help("an included file lies in or below the folder of the file that includes it")
        };
        let unreadable = |error| Problem::new("unreadable-file", place, format!("cannot read `{href}`: {error}"));
        let Some(folder) = self.paths[from.index()].as_deref().and_then(Path::parent) else {
            return Err(outside(format!("`{}` is in no folder, so it cannot include `{href}`", sources.name(from))));
        };
        let confined = |path: PathBuf| match path.starts_with(folder) {
            true => Ok(path),
            false => Err(outside(format!("`{href}` lies outside this file's folder"))),
        };
        // The first test keeps the error from telling whether a file outside exists, and the second sees through links.
        let written = confined(tidy(&folder.join(href)))?;
        let path = confined(self.includes.identify(&written).map_err(unreadable)?)?;
        if let Some(&file) = self.known.get(&path) {
            return Ok(file);
        }
        let bytes = self.includes.load(&path).map_err(unreadable)?;
        let name = tidy(&Path::new(sources.name(from)).with_file_name(href)).display().to_string();
        let file = add(sources, name, bytes, problems);
        self.known.insert(path.clone(), file);
        self.paths.push(Some(path));
        Ok(file)
    }
}

struct Request {
    element: NodeId,
    place: Place,
    href: String,
    children_of: Option<String>,
}

fn requests(file: FileId, text: &str, problems: &mut Vec<Problem>) -> Vec<Request> {
    let parsed = may_include(text).then(|| xml::parse(file.index(), text));
    let Some(document) = parsed.and_then(|parsed| parsed.map_err(|problem| problems.push(problem)).ok()) else {
        return Vec::new();
    };
    let (mut found, mut open) = (Vec::new(), vec![(document.root_element(), false)]);
    while let Some((element, has_base)) = open.pop() {
        let has_base = has_base || element.has_attribute((NS_XML_URI, "base"));
        if element.has_tag_name((XINCLUDE, "include")) {
            found.extend(request(file.index(), element, has_base).map_err(|problem| problems.push(problem)).ok());
        } else {
            open.extend(element.children().rev().filter(Node::is_element).map(|child| (child, has_base)));
        }
    }
    found
}

fn request(file: usize, element: Node, has_base: bool) -> Result<Request, Problem> {
    let place = Place::of(file, element);
    let unsupported = |what: &str, help: &str| {
        Problem::new("unsupported-open-psa", place, format!("{what} is not supported")).help(help)
    };
    let is_known = |name| matches!(name, "href" | "xpointer" | "parse" | "encoding" | "accept" | "accept-language");
    if let Some(other) = element.attributes().find(|it| it.namespace().is_none() && !is_known(it.name())) {
        return Err(Problem::invalid(file, element, format!("`<include>` has no attribute `{}`", other.name())));
    } else if let Some(child) =
        element.children().find(|it| it.is_element() && !it.has_tag_name((XINCLUDE, "fallback")))
    {
        let message = format!("`<{}>` cannot stand inside `<include>`", child.tag_name().name());
        return Err(Problem::invalid(file, child, message));
    } else if has_base {
        return Err(unsupported("an include under `xml:base`", "write the whole path in `href`"));
    } else if element.attribute("parse").is_some_and(|parse| parse.trim() != "xml") {
        return Err(unsupported("an include of text", "leave `parse` out"));
    }
    let href = element.attribute("href").map(str::trim).filter(|href| !href.is_empty());
    let href = href.ok_or_else(|| Problem::invalid(file, element, "`<include>` needs an `href`"))?;
    if href.split('/').next().is_some_and(|first| first.contains(':')) {
        return Err(unsupported("an include by URL", "give the file's path from this file's folder"));
    }
    let href = percent_decode_str(href)
        .decode_utf8()
        .map_err(|_| Problem::invalid(file, element, "the `%` escapes of this `href` are not UTF-8"))?;
    let children_of = element.attribute("xpointer").map(|pointer| {
        let root = pointer.trim().strip_prefix("xpointer(/").and_then(|rest| rest.strip_suffix("/*)"));
        let is_name = |root: &str| root.chars().all(|each| each.is_ascii_alphabetic() || each == '-');
        root.filter(|&root| root == "*" || is_name(root) && !root.is_empty()).map(str::to_owned).ok_or_else(|| {
            unsupported("this `xpointer`", "write `xpointer(/opsa-mef/*)`, or leave it out to include the whole file")
        })
    });
    Ok(Request { element: element.id(), place, href: href.into_owned(), children_of: children_of.transpose()? })
}
