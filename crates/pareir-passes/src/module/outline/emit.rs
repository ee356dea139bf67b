//! Adds the chosen functions to the module, and replaces their copies with calls.

use std::collections::BTreeMap;
use std::sync::Arc;

use pareir_ir::{Context, Label, ModuleEditor, Name};
use rustc_hash::FxHashSet;

use super::group::Group;
use super::sequence::TokenSequence;
use crate::utils::extract::{Purpose, ReplaceRegions, Sources};
use crate::{Driver, ModuleReport, Plan, Remark};

pub(super) fn emit(
    cx: &Context,
    module: &mut ModuleEditor,
    driver: &dyn Driver,
    sequences: &[TokenSequence],
    groups: &[Group],
    report: &mut ModuleReport,
) {
    let sites = groups.iter().flat_map(|group| &group.sites);
    let sources = Sources::new(cx, module, sites.map(|site| site.sequence(sequences).id));
    let built = driver.parallel_map(groups, |group| {
        let purpose = Purpose::Outline { convention: group.sharing.convention };
        let function = group.sharing.shared.build(&sources, &group.copies(sequences), purpose);
        (function.content_hash() as u32, function)
    });
    let mut built: Vec<_> = built.into_iter().zip(groups).collect();
    // In the order of their hashes, an edit that changes one group's gain moves no other function.
    built.sort_by_key(|((hash, _), _)| *hash);

    let mut names: FxHashSet<Name> =
        module.symbols().filter_map(|(_, global)| global.label.name()).collect();
    let mut added = Vec::with_capacity(built.len());
    // The hashes ascend, so every number from a function's hash up to this one is taken.
    let mut next_number = 0u64;
    for ((hash, function), group) in built {
        next_number = next_number.max(hash.into());
        let name = loop {
            let name = cx.name(format!("outlined.{:08x}", next_number as u32));
            next_number += 1;
            if names.insert(name) {
                break name;
            }
        };
        let copies = group.copies(sequences);
        let locations = Vec::from_iter(copies.iter().enumerate().map(|(index, copy)| {
            Some(module.add_location(copy.function, function.call_location(index)?))
        }));
        let callee = function.add_to(cx, module, name);
        for (index, copy) in copies.iter().enumerate() {
            let location = copy.interface.location;
            let remark = Remark { location, ..Remark::passed("Outlined", "the region repeats") };
            let remark = report.remark(module, copy.function, remark);
            // Adding the index rounds the shares so that they add up to the gain.
            let share = (group.sharing.gain as usize + index) / copies.len();
            remark.callee = Some(Label::Name(name));
            remark.bytes = Some(share as u32);
        }
        added.push((group, callee, locations));
        report.count("functions", 1);
        report.count("calls", copies.len() as u32);
        report.count("estimated-bytes", group.sharing.gain as u32);
    }

    let calls = driver.parallel_map(&added, |(group, callee, locations)| {
        let copies = group.copies(sequences);
        Vec::from_iter(locations.iter().enumerate().map(|(index, &location)| {
            group.sharing.shared.call(cx, &copies, index, callee).with_location(location)
        }))
    });
    let mut plans = BTreeMap::<_, Vec<_>>::new();
    for ((group, ..), calls) in added.iter().zip(calls) {
        for (site, call) in group.sites.iter().zip(calls) {
            plans.entry(site.function).or_default().push(call);
        }
    }
    let plans = plans.into_iter().map(|(function, calls)| {
        (sequences[function as usize].id, Arc::new(ReplaceRegions::new(calls)) as Arc<dyn Plan>)
    });
    driver.rewrite(module, plans.collect());
}
