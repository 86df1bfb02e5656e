//! Links: the globals, library functions and string methods that machine code takes without looking them up.
//!
//! One word of a profile says that all of its function's links hold in this epoch. When the epoch ends machine code
//! exits, and they are checked again. A link that no longer holds starts a new *generation*, which the function's older units cannot accept.

use std::ptr;

use luwu_bytecode::Op;

use super::objects::address;
use super::profile::Profile;
use super::{Seen, Site, tag};
use crate::prototype::Prototype;
use crate::table::Found;
use crate::{Metamethod, Table, Type, Vm};

/// What a generation adds to the word. No epoch gets this high.
const GENERATION: u64 = 1 << 48;

/// The most times in a row that a link is checked, in the hope that it will last.
const PERSISTENCE: usize = 64;

/// Links what the sites allow, and returns the address of the word and the generation's part of it.
pub(super) fn choose_links(prototype: &Prototype, profile: &Profile) -> (u64, u64) {
    let (code, sites) = (&prototype.bytecode().code, &profile.sites);
    let is_plain = |site: &Site| site.was_reached() && !site.has_seen(Seen::CALLS | Seen::UNLINKED);
    let is_constant = |site: &Site, tag| is_plain(site) && site.constant().is_some_and(|value| value.tag() == tag);
    for (pc, (instruction, site)) in code.iter().zip(sites).enumerate() {
        let has_slot = is_plain(site) && !site.has_seen(Seen::NILS) && !prototype.unit.has_mixed_environments();
        let takes_member = || {
            let next = code[pc + 1];
            next.op == Op::GetField && next.b == instruction.a && is_constant(&sites[pc + 1], tag::NATIVE)
        };
        let link = match instruction.op {
            Op::GetGlobal if has_slot && is_constant(site, tag::NATIVE) => Site::CONSTANT,
            Op::GetGlobal if has_slot && is_constant(site, tag::TABLE) && takes_member() => {
                sites[pc + 1].link.set(Site::CONSTANT);
                Site::CONSTANT
            }
            Op::GetGlobal if has_slot => Site::SLOT,
            Op::SetGlobal if has_slot && !site.has_seen(Seen::WATCHED) => Site::SLOT,
            Op::Method if site.has_only_strings(0) && is_constant(site, tag::NATIVE) => Site::CONSTANT,
            _ => 0,
        };
        site.link.update(|old| old | link);
    }
    profile.linked.set(0);
    (address(&profile.linked), profile.generation.get())
}

/// Checks one link, and says whether it holds for the whole epoch. `None` means that it does not hold now.
fn check(vm: &Vm, prototype: &Prototype, sites: &[Site], environment: &Table, pc: usize) -> Option<bool> {
    let (bytecode, site) = (prototype.bytecode(), &sites[pc]);
    let instruction = bytecode.code[pc];
    let name = |index: u32| prototype.unit.constant(bytecode.constants[index as usize]).as_short_string();
    let found: Found<'_> = match instruction.op {
        Op::Method => {
            let metatable = vm.type_metatable(Type::String).filter(|table| table.lacks(Metamethod::Namecall))?;
            vm.find_inherited(metatable, name(instruction.c)?)?
        }
        Op::GetField => vm.find_watching(sites[pc - 1].constant.get().as_table()?, name(instruction.c)?)?,
        _ if prototype.unit.has_mixed_environments() => return None,
        _ => vm.find_watching(environment, name(instruction.b)?)?,
    };
    if instruction.op == Op::SetGlobal {
        let own = environment.find_name(vm, name(instruction.b)?).filter(|_| !environment.is_frozen())?;
        ptr::eq(own, found.slot).then_some(())?;
    }
    site.slot.set(address(found.slot));
    (site.link() & Site::CONSTANT == 0 || found.slot.get().is_identical(site.constant.get())).then_some(found.is_stable)
}

fn start_generation(profile: &Profile) {
    profile.sites.iter().for_each(|site| site.link.set(0));
    profile.generation.update(|generation| generation.wrapping_add(GENERATION));
    profile.linked.set(0);
}

/// Has a function look everything up from now on, because its links do not last.
pub(super) fn unlink(profile: &Profile) {
    profile.sites.iter().for_each(|site| site.note(Seen::UNLINKED, site.link() != 0));
    start_generation(profile);
}

/// Checks a function's links for a unit of this generation, and says whether they hold.
pub(super) fn check_links(vm: &Vm, prototype: &Prototype, environment: &Table, generation: u64) -> bool {
    let Some(profile) = prototype.profile.get().filter(|profile| profile.generation.get() == generation) else {
        return false;
    };
    let mut is_stable = true;
    for (pc, site) in profile.sites.iter().enumerate().filter(|(_, site)| site.link() != 0) {
        // Tables are watched only after enough lookups.
        let mut outcomes = (0..PERSISTENCE).map(|_| check(vm, prototype, &profile.sites, environment, pc));
        match outcomes.find(|&outcome| outcome != Some(false)).unwrap_or(Some(false)) {
            Some(lasts) => is_stable &= lasts,
            None => {
                // A global that has changed its value may still keep its slot.
                site.note(if site.link() & Site::CONSTANT == 0 { Seen::UNLINKED } else { Seen::MANY_VALUES }, true);
                start_generation(profile);
                return false;
            }
        }
    }
    profile.linked.set(if is_stable { vm.lookups.epoch.get() | generation } else { 0 });
    true
}
