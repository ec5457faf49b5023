//! Takes a core's function out of the manager that built it, with each class's tokens read as one count.

use super::levels::{Level, Levels};
use crate::budget::Meter;
use crate::dd::{Manager, ONE, Ref};
use crate::error::Halt;
use crate::probability::Diagram;

pub(crate) enum Function {
    Constant(bool),
    /// With the core's number for each of the diagram's classes.
    Diagram(Diagram, Vec<u32>),
}

/// `root` reads no state.
pub(super) fn export(manager: &Manager, levels: &Levels, root: Ref, meter: &mut Meter) -> Result<Function, Halt> {
    if root <= ONE {
        return Ok(Function::Constant(root == ONE));
    }
    // By level: the diagram's class, and the band from which the token holds. A class's highest token is on top.
    let (mut places, mut classes, mut bands) = (Vec::new(), Vec::new(), Vec::new());
    let class_of = |level: &Level| level.variable().map(|variable| variable.class);
    for tokens in levels.all.chunk_by(|a, b| class_of(a) == class_of(b)) {
        let class = class_of(&tokens[0]);
        places.extend((1..=tokens.len() as u32).rev().map(|band| class.map(|_| (classes.len() as u32, band))));
        classes.extend(class);
        bands.extend(class.map(|_| tokens.len() + 1));
    }
    let place = |node: Ref| places.get(manager.at(node).level as usize).copied().flatten();
    let class = |node: Ref| place(node).map(|(class, _)| class);

    // Where a token holds, so do the lower ones of its class.
    let nodes = root.0 as usize + 1;
    meter.reserve(nodes * 2 * size_of::<Ref>())?;
    meter.tick(nodes / 4)?;
    let mut exits = Vec::with_capacity(nodes);
    for node in (0..=root.0).map(Ref) {
        let high = manager.at(node).high;
        exits.push(if high > ONE && class(high) == class(node) { exits[high.0 as usize] } else { high });
    }
    let edges = |node: Ref| {
        let (own, exits) = (class(node), &exits);
        let lower = move |&at: &Ref| (class(at) == own).then(|| manager.at(at).low);
        std::iter::successors(Some(node), lower).map(move |at| match place(at) {
            Some((class, band)) if Some(class) == own => (band, exits[at.0 as usize]),
            _ => (0, at),
        })
    };

    // First each node that an edge reaches is marked, and then it is given its number.
    let (mut numbers, mut reached) = (vec![0; nodes], Vec::new());
    numbers[root.0 as usize] = 1;
    for node in (2..=root.0).rev().map(Ref) {
        if numbers[node.0 as usize] != 0 {
            reached.push((node, class(node).expect("the function reads no state")));
            meter.tick(edges(node).inspect(|(_, target)| numbers[target.0 as usize] = 1).count())?;
        }
    }
    meter.reserve(reached.len() * 24)?;
    let mut diagram = Diagram::new(bands);
    numbers[..2].copy_from_slice(&[0, 1]);
    for (node, class) in reached.into_iter().rev() {
        let edges = edges(node).map(|(band, target)| (band, numbers[target.0 as usize]));
        numbers[node.0 as usize] = diagram.push(class, edges);
    }
    Ok(Function::Diagram(diagram, classes))
}
