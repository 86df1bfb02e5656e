//! The offsets and bits that machine code uses, taken from the types themselves.

#![allow(missing_docs)]

use std::mem::offset_of;

use crate::function::{Closure, Native};
use crate::heap::{Header, Kind};
use crate::prototype::Prototype;
use crate::table::{ArrayKind, Dictionary, Entry, Keys, Lookups, Shape, dictionary};
use crate::thread::{Frame, Marker, Variable, Wanted};
use crate::{Buffer, Cursor, Str, Table, Thread, Type, Userdata, Value, Vm};

macro_rules! offsets {
    ($($type:ty { $($name:ident = $($field:ident).+,)* })*) => {
        $($(pub const $name: i32 = offset_of!($type, $($field).+) as i32;)*)*
    };
}

offsets! {
    Vm {
        FRAME = stack.frame,
        TOP = stack.top,
        LIMIT = stack.limit,
        LAST_FRAME = stack.last_frame,
        POLL_LIMIT = poll.limit,
        INTERRUPT = poll.switches.interrupt,
        CURRENT_COLOUR = gc.colour,
        EPOCH = lookups.epoch,
        ABSENT = lookups.absent,
        INHERITED = lookups.inherited,
        CHARACTERS = strings.characters,
        THREAD = thread,
        NESTED = nested,
        STATUS = tier.status,
        RESULT = tier.results,
    }
    Frame {
        FRAME_FUNCTION = function,
        FRAME_BASE = base,
        FRAME_IP = ip,
        FRAME_WANTED = wanted,
        FRAME_SHIFT = shift,
        FRAME_SAVED = saved,
        FRAME_MARKER = marker,
    }
    Thread {
        THREAD_NESTED = nested_base,
        THREAD_NAMECALL = namecall,
    }
    Userdata {
        USERDATA_METATABLE = metatable,
    }
    Header {
        KIND = kind,
        COLOUR = colour,
        FLAGS = flags,
    }
    Table {
        TABLE_ARRAY_KIND = array_kind,
        TABLE_FIELD_CAPACITY = field_capacity,
        TABLE_SHAPE = shape,
        TABLE_KEYED = keyed,
        TABLE_METATABLE = metatable,
        TABLE_ARRAY = array,
        TABLE_LENGTH = length,
        TABLE_CAPACITY = capacity,
    }
    Shape {
        SHAPE_COUNT = count,
        SHAPE_MASK = mask,
        SHAPE_METAMETHODS = metamethods,
        SHAPE_INDEX = index,
        SHAPE_KEYS = keys,
    }
    Dictionary {
        DICTIONARY_USED = used,
        DICTIONARY_CAPACITY = capacity,
    }
    Entry {
        ENTRY_PAYLOAD = key_payload,
        ENTRY_HEAD = key_head_and_link,
    }
    Closure {
        CLOSURE_ENTRY = entry,
        CLOSURE_PROTOTYPE = prototype,
        CLOSURE_ENVIRONMENT = environment,
    }
    Native {
        NATIVE_BUILTIN = builtin,
    }
    Prototype {
        PROTOTYPE_FIRST_INSTRUCTION = entry,
        PROTOTYPE_ENTRY = native_entry,
        PROTOTYPE_PARAMETERS = parameters,
    }
    Variable {
        VARIABLE_PLACE = place,
    }
    Str {
        STRING_HASH = hash,
        STRING_LENGTH = length,
    }
    Buffer {
        BUFFER_LENGTH = length,
        BUFFER_START = start,
    }
}

pub const VALUE: i32 = size_of::<Value>() as i32;
pub const FRAME_SIZE: i32 = size_of::<Frame>() as i32;
pub const TABLE_SIZE: i32 = size_of::<Table>() as i32;
pub const CLOSURE_UPVALUES: i32 = size_of::<Closure>() as i32;
pub const NATIVE_UPVALUES: i32 = size_of::<Native>() as i32;
pub const KEYS_NAMES: i32 = size_of::<Keys>() as i32;
/// Where an inline string's bytes are, and any other's pointer to them.
pub const STRING_BYTES: i32 = size_of::<Str>() as i32;
/// The bits of an offset into the cache of inherited names, whose entries are a metatable, a name, a slot and an epoch.
pub const INHERITED_MASK: u64 = (Lookups::ENTRIES as u64 - 1) * 32;

pub const DICTIONARY_ENTRIES: u64 = size_of::<Dictionary>() as u64;
pub const ENTRY_SHIFT: u64 = size_of::<Entry>().ilog2() as u64;
pub const END_OF_CHAIN: u64 = dictionary::END as u64;
pub const LINK_SHIFT: u64 = dictionary::LINK_SHIFT as u64;
pub const KEY_BITS: u64 = dictionary::KEY_BITS;
pub const KEYED_CURSOR: u64 = Cursor::KEYED as u64;

pub const DICTIONARY: u64 = Table::DICTIONARY as u64;
pub const GUARDED_DICTIONARY: u64 = Table::GUARDED_DICTIONARY as u64;
pub const INLINE_STRING: u64 = Kind::String as u64;
pub const NUMBERS: u64 = ArrayKind::Numbers as u64;
pub const VALUES: u64 = ArrayKind::Values as u64;
pub const SCANNED: u64 = crate::heap::SCANNED as u64;
pub const DIRECT_FIELD: u64 = crate::Str::DIRECT_FIELD as u64;
pub const FROZEN: u64 = Table::FROZEN as u64;
pub const WATCHED: u64 = Table::WATCHED as u64;
pub const MEASURED: u64 = Table::MEASURED as u64;
pub const MAX_NESTED: u64 = crate::thread::MAX_NESTED as u64;
pub const AFTER_TAIL_CALL: u64 = Wanted::TAIL_CALL as u64;
pub const UNMARKED: u64 = Marker::None as u64;
pub const CATCH: u64 = Marker::Catch as u64;
pub const HANDLE: u64 = Marker::Handle as u64;
pub const FROZEN_BUFFER: u64 = Buffer::FROZEN as u64;

/// Where in the VM the metatable of a type is.
pub const fn type_metatable(of: Type) -> i32 {
    (offset_of!(Vm, metatables) + of as usize * size_of::<usize>()) as i32
}

// One store sets each of these pairs.
const _: () = assert!(FRAME_SHIFT == FRAME_WANTED + 4 && TABLE_CAPACITY == TABLE_LENGTH + 4);
const _: () = assert!(size_of::<Entry>().is_power_of_two() && offset_of!(Entry, value) == 0);
