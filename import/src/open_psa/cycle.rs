//! Cycles among gates, and among files that include each other.

/// How many steps of a cycle an error names.
const SHOWN: usize = 8;

/// Some nodes of which each leads to the next, and the last to the first.
pub(super) fn find(successors: &[Vec<usize>]) -> Option<Vec<usize>> {
    let (mut on_path, mut finished) = (vec![false; successors.len()], vec![false; successors.len()]);
    let mut path = Vec::new();
    for start in 0..successors.len() {
        path.push((start, successors[start].iter()));
        while let Some((node, rest)) = path.last_mut() {
            on_path[*node] = true;
            match rest.find(|&&next| !finished[next]) {
                Some(&next) if on_path[next] => {
                    return Some(path.iter().map(|step| step.0).skip_while(|&node| node != next).collect());
                }
                Some(&next) => path.push((next, successors[next].iter())),
                None => {
                    (on_path[*node], finished[*node]) = (false, true);
                    path.pop();
                }
            }
        }
    }
    None
}

/// `a -> b -> a`.
pub(super) fn describe<'a>(cycle: &[usize], name: impl Fn(usize) -> &'a str) -> String {
    let mut names: Vec<&str> = cycle.iter().take(SHOWN).map(|&node| name(node)).collect();
    names.extend((cycle.len() > SHOWN).then_some("..."));
    names.push(name(cycle[0]));
    names.join(" -> ")
}
