//! Sizes a constructor's tables by what its earlier ones grew to.
//!
//! A table that outgrows its cell reports to a slot that its site may share with others. The site reads the reports
//! every few allocations: it grows if a fair share of its tables overflowed, and now and then tries a smaller size.

use std::cell::Cell;

use super::Table;
use super::array::MAX_SPARE;
use crate::heap::SizeClass;
use crate::value::Slot;

pub(super) const MAX_INLINE_FIELDS: usize = 64;
pub(super) const MAX_INLINE_ELEMENTS: usize = 16;

/// The bits of a table's history that name its site. Site 0 stands for none.
pub(super) const SITE_BITS: u32 = 11;

const SHORT_PERIOD: u8 = 4;
const LONG_PERIOD: u8 = 128;
/// The periods without an overflow after which a site tries less room.
const CALM_PERIODS: u8 = 32;

/// How a new table's cell is laid out.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub(crate) struct Layout {
    pub class: SizeClass,
    pub site: u16,
    pub fields: u8,
    pub elements: u8,
    pub flags: u8,
}

impl Layout {
    #[inline]
    pub(crate) fn new(fields: usize, elements: usize, is_spare: bool, site: u16) -> Layout {
        let (fields, elements) = (fields.min(MAX_INLINE_FIELDS), elements.min(MAX_INLINE_ELEMENTS));
        let class = SizeClass::of(size_of::<Table>() + (fields + elements) * size_of::<Slot>());
        let class = class.expect("the inline limits keep a table within a cell");
        Layout {
            class,
            site,
            fields: fields as u8,
            elements: elements as u8,
            flags: if is_spare { Table::SPARE } else { 0 },
        }
    }
}

/// The overflows of one part since its site last looked.
#[derive(Default)]
struct Report {
    count: Cell<u8>,
    needed: Cell<u8>,
}

impl Report {
    fn add(&self, needed: usize) {
        self.count.update(|count| count.saturating_add(1));
        self.needed.set(needed.min(MAX_INLINE_FIELDS) as u8);
    }

    /// The room to give from now on, and whether there was any overflow.
    fn revise(&self, room: u8, period: u8) -> (u8, bool) {
        let count = self.count.take();
        (if count >= period.div_ceil(4) { room.max(self.needed.get()) } else { room }, count > 0)
    }
}

pub(crate) struct Sites {
    reports: [[Report; 2]; 1 << SITE_BITS],
    last: Cell<u16>,
}

impl Sites {
    pub fn new() -> Sites {
        Sites { reports: std::array::from_fn(|_| Default::default()), last: Cell::new(0) }
    }

    pub(super) fn report_fields(&self, site: usize, needed: usize) {
        self.reports[site][0].add(needed);
    }

    pub(super) fn report_elements(&self, site: usize, needed: usize) {
        self.reports[site][1].add(needed);
    }
}

impl Table {
    pub(super) fn site(&self) -> usize {
        usize::from(self.history.get()) % (1 << SITE_BITS)
    }
}

/// What a constructor knows about its tables.
#[repr(C)]
pub(crate) struct Site {
    pub layout: Cell<Layout>,
    /// The allocations left before it reads its reports.
    pub countdown: Cell<u8>,
    period: Cell<u8>,
    calm: Cell<u8>,
    least_fields: u8,
}

impl Site {
    /// A site for tables that start with `fields` fields and exactly `elements` array slots, if those fit in a cell.
    pub fn new(sites: &Sites, fields: usize, elements: usize) -> Option<Site> {
        if fields > MAX_INLINE_FIELDS || elements > MAX_INLINE_ELEMENTS {
            return None;
        }
        sites.last.update(|last| last % ((1 << SITE_BITS) - 1) + 1);
        Some(Site {
            layout: Cell::new(Layout::new(fields, elements, elements == 0, sites.last.get())),
            countdown: Cell::new(SHORT_PERIOD),
            period: Cell::new(SHORT_PERIOD),
            calm: Cell::new(0),
            least_fields: fields as u8,
        })
    }

    /// Reads the reports, and starts another period.
    pub fn retune(&self, sites: &Sites) {
        let old = self.layout.get();
        let is_spare = old.flags & Table::SPARE != 0;
        let [field_report, element_report] = &sites.reports[usize::from(old.site)];
        let (mut fields, fields_overflowed) = field_report.revise(old.fields, self.period.get());
        let (mut elements, elements_overflowed) = element_report.revise(old.elements, self.period.get());
        self.calm.update(|calm| if fields_overflowed || elements_overflowed { 0 } else { calm + 1 });
        if self.calm.get() == CALM_PERIODS {
            self.calm.set(0);
            fields = fields.saturating_sub(1).max(self.least_fields);
            elements = elements.saturating_sub(1);
        }
        let elements = if is_spare { elements.min(MAX_SPARE as u8) } else { old.elements };
        let is_steady = (fields, elements) == (old.fields, old.elements);
        self.period.update(|period| if is_steady { period.saturating_mul(2).min(LONG_PERIOD) } else { SHORT_PERIOD });
        self.countdown.set(self.period.get());
        self.layout.set(Layout::new(fields.into(), elements.into(), is_spare, old.site));
    }
}
