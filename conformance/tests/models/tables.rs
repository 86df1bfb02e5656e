//! A table is a map, whose `#` is a border and whose order is the documented one.

use std::collections::{BTreeMap, HashSet};

use fastrand::Rng;
use luwu::{Function, Luwu, Result, Table};

/// Keys and values cross as numbers. A key from `NAMES` up stands for a string, and an odd value for a table.
const OPERATIONS: &str = "
    local t, NAMES = {}, 1e6
    local function key(code) return if code >= NAMES then 'k' .. code else code end
    local function code(key) return if type(key) == 'string' then tonumber(key:sub(2)) else key end
    local function value(code) return if code and code % 2 == 1 then { code } else code end
    local function number(value) return if type(value) == 'table' then value[1] else value end
    return {
        set = function(k, v) t[key(k)] = value(v) end,
        get = function(k) return number(t[key(k)]) end,
        length = function() return #t end,
        first = function() return code((next(t))) end,
        move = function(first, last, to) table.move(t, first, last, to) end,
        clone = function() t = table.clone(t) end,
        clear = function() table.clear(t) end,
        visit = function(drops_every)
            local keys = {}
            for k, v in t do
                assert(t[k] == v)
                table.insert(keys, code(k))
                if #keys % drops_every == 0 then t[k] = nil end
            end
            return keys
        end,
    }";
const NAMES: i64 = 1_000_000;

#[derive(Default)]
struct Model {
    entries: BTreeMap<i64, i64>,
    /// The names that are present, in order of insertion.
    names: Vec<i64>,
    /// Keys that have been removed, and so may have kept an earlier place.
    removed: HashSet<i64>,
}

impl Model {
    fn set(&mut self, key: i64, value: Option<i64>) {
        match value {
            Some(value) if self.entries.insert(key, value).is_none() && key >= NAMES => self.names.push(key),
            None if self.entries.remove(&key).is_some() => {
                self.names.retain(|&name| name != key);
                self.removed.insert(key);
            }
            _ => {}
        }
    }

    fn check_order(&self, visited: &[i64]) {
        let mut sorted = visited.to_vec();
        sorted.sort_unstable();
        assert!(sorted.iter().eq(self.entries.keys()), "{visited:?}");
        let sequence: Vec<i64> = (1..).take_while(|key| self.entries.contains_key(key)).collect();
        assert!(visited.starts_with(&sequence), "{visited:?}");
        let is_placed = |key: &&i64| **key >= NAMES && !self.removed.contains(key);
        assert!(visited.iter().filter(is_placed).eq(self.names.iter().filter(is_placed)), "{visited:?}");
    }
}

fn check(luwu: &Luwu, random: &mut Rng) -> Result<()> {
    let operations: Table = luwu.load(OPERATIONS).eval()?;
    let operation = |name: &str| operations.get::<Function>(name);
    let mut model = Model::default();
    for _ in 0..300 {
        // A burst of like operations is what takes a table from one form to another.
        let (start, stride) = match random.u8(..8) {
            0..3 => (operation("length")?.call::<i64>(())? + 1, 1),
            3 => (random.i64(1..400), -1),
            4 => (random.i64(-5..400), random.i64(1..40)),
            _ => (NAMES + random.i64(0..90), 1),
        };
        let (count, is_removal, step) = (1 << random.u8(..9), random.u8(..4) == 0, random.i64(1..=2));
        for key in (0..count).map(|index| start + index * stride) {
            let value = (!is_removal).then(|| random.i64(0..1000) * step);
            operation("set")?.call::<()>((key, value))?;
            model.set(key, value);
        }
        match random.u8(..24) {
            0 => operation("clone")?.call(())?,
            1 => {
                operation("clear")?.call::<()>(())?;
                model = Model::default();
            }
            2..5 => {
                let (first, count, to) = (random.i64(-2..200), random.i64(0..200), random.i64(-2..300));
                operation("move")?.call::<()>((first, first + count - 1, to))?;
                let values: Vec<_> = (first..first + count).map(|key| model.entries.get(&key).copied()).collect();
                (to..).zip(values).for_each(|(key, value)| model.set(key, value));
            }
            5..8 => {
                for _ in 0..random.usize(..300) {
                    let first: Option<i64> = operation("first")?.call(())?;
                    assert!(first.map_or(model.entries.is_empty(), |key| model.entries.contains_key(&key)));
                    let Some(key) = first else { break };
                    operation("set")?.call::<()>((key, None::<i64>))?;
                    model.set(key, None);
                }
            }
            8..12 => drop(luwu.gc_step(random.usize(..9000))?),
            _ => {}
        }
        for key in [start, start + stride, random.i64(-5..600), NAMES + random.i64(0..300)] {
            assert_eq!(operation("get")?.call::<Option<i64>>(key)?, model.entries.get(&key).copied(), "{key}");
        }
        let drops_every = if random.u8(..8) == 0 { random.usize(1..5) } else { usize::MAX >> 20 };
        let visited: Vec<i64> = operation("visit")?.call(drops_every)?;
        model.check_order(&visited);
        visited.iter().skip(drops_every - 1).step_by(drops_every).for_each(|&key| model.set(key, None));
        let border: i64 = operation("length")?.call(())?;
        assert!((border == 0 || model.entries.contains_key(&border)) && !model.entries.contains_key(&(border + 1)));
    }
    Ok(())
}

#[test]
fn a_table_matches_its_model() {
    crate::for_each_seed(check);
}
