//! For patterns: the classes that an outcome cannot tell apart, taken as one.

use std::collections::BTreeMap;

use authlens_grammar::model::{ActorId, ClassId, Model};

use crate::budget::Meter;
use crate::circuit::{Circuit, Node};
use crate::error::Halt;
use crate::instance::{ActorSet, Instance};
use crate::reduce::Quotient;

/// So many names stand for a merged class that no group is.
const MOST_NAMED: usize = 3;

/// The class that each member counts in, and a name for each class that stands for others too.
pub(super) fn merged_classes(
    instance: &Instance,
    (circuit, root): (&Circuit, Node),
    members: &[ActorId],
    meter: &mut Meter,
) -> Result<(Vec<ClassId>, BTreeMap<ClassId, String>), Halt> {
    let (model, twins) = (instance.model(), Quotient::new(circuit, &[root], |_, _| true, meter)?.classes);
    let (mut first_of, mut names) = (BTreeMap::new(), BTreeMap::new());
    for twins in twins {
        let alike: ActorSet = twins.iter().map(|member| members[member.index()]).collect();
        let mut classes: Vec<ClassId> = alike.iter().map(|actor| model.class_of(actor)).collect();
        classes.dedup();
        classes.retain(|&class| {
            ActorSet::from_ranges([model.classes[class].actors.clone()]).difference(&alike).is_empty()
        });
        if classes.len() > 1 {
            first_of.extend(classes.iter().map(|&class| (class, classes[0])));
            names.insert(classes[0], name(instance, &classes, meter)?);
        }
    }
    let classes = members.iter().map(|&member| model.class_of(member));
    Ok((classes.map(|class| first_of.get(&class).copied().unwrap_or(class)).collect(), names))
}

fn name(instance: &Instance, classes: &[ClassId], meter: &mut Meter) -> Result<String, Halt> {
    let model: &Model = instance.model();
    let members = ActorSet::from_ranges(classes.iter().map(|&class| model.classes[class].actors.clone()));
    for (id, group) in model.groups.iter().filter(|(_, group)| group.params.is_empty()) {
        if instance.try_group(id, meter)?.is_some_and(|own| own == members) {
            return Ok(group.name.text.clone());
        }
    }
    let table = model.tables.items().iter().find(|table| ActorSet::from_ranges(table.actors.clone()) == members);
    Ok(table.map(|table| table.name.text.clone()).unwrap_or_else(|| {
        let mut names: Vec<String> =
            classes.iter().take(MOST_NAMED).map(|&class| model.classes[class].name.text.clone()).collect();
        names.extend(classes.len().checked_sub(MOST_NAMED + 1).map(|more| format!("and {} more", more + 1)));
        format!("{{{}}}", names.join(", "))
    }))
}
