//! The collector frees nothing that is reachable, and a full collection keeps nothing that is not.
//!
//! Each node of a graph owns a token that reports its drop, and holds its edges in one of the ways that there are.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fastrand::Rng;
use luwu::{Function, Luwu, Result, Table, Userdata};

const OPERATIONS: &str = "
    local kinds = {
        function() local edges = { a = false } return function(slot, to) edges[if slot == 1 then 'a' else 'b'] = to end end,
        function() local edges = table.create(300, 0) return function(slot, to) edges[slot * 140] = to end end,
        function()
            local edges = {}
            for i = 1, 100 do edges[-i] = i end
            return function(slot, to) edges[-40 * slot] = to end
        end,
        function()
            local edges = { {}, {} }
            return function(slot, to)
                for key in edges[slot] do edges[slot][key] = nil end
                if to then edges[slot][to] = true end
            end
        end,
        function() local a, b return function(slot, to) if slot == 1 then a = to else b = to end return a == b end end,
        function() local edges = { {}, {} } return function(slot, to) setmetatable(edges[slot], to) end end,
        function()
            local edges = {}
            return function(slot, to)
                edges[slot] = coroutine.wrap(function(held) coroutine.yield() return held end)
                edges[slot](to)
            end
        end,
    }
    local roots, nodes, marks = {}, setmetatable({}, { __mode = 'v' }), setmetatable({}, { __mode = 'k' })
    return {
        create = function(id, token, kind, root)
            local node = { id = id, token = token, link = kinds[kind % #kinds + 1]() }
            nodes[id], marks[node], roots[root] = node, id, node
        end,
        link = function(from, slot, to) nodes[from].link(slot, to and assert(nodes[to])) end,
        root = function(root, id) roots[root] = id and assert(nodes[id]) end,
        listed = function()
            local ids = {}
            for node, id in marks do assert(nodes[id] == node and node.id == id) table.insert(ids, id) end
            for _, node in nodes do assert(marks[node]) end
            return ids
        end,
    }";

/// The nodes whose tokens have not been dropped.
type Living = Rc<RefCell<BTreeSet<u32>>>;

struct Token(u32, Living);

impl Userdata for Token {}

impl Drop for Token {
    fn drop(&mut self) {
        assert!(self.1.borrow_mut().remove(&self.0));
    }
}

#[derive(Default)]
struct Model {
    roots: [Option<u32>; 24],
    edges: BTreeMap<u32, [Option<u32>; 2]>,
}

impl Model {
    fn reachable(&self) -> BTreeSet<u32> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(self.roots.into_iter().flatten()));
        while let Some(id) = pending.pop() {
            if found.insert(id) {
                pending.extend(self.edges[&id].into_iter().flatten());
            }
        }
        found
    }
}

fn check(luwu: &Luwu, random: &mut Rng) -> Result<()> {
    let operations: Table = luwu.load(OPERATIONS).eval()?;
    let operation = |name: &str| operations.get::<Function>(name);
    let (mut model, living) = (Model::default(), Living::default());
    for id in 1..6000 {
        let reachable = model.reachable();
        assert!(reachable.is_subset(&living.borrow()), "a reachable node was freed");
        let [from, to] = [(); 2].map(|()| random.choice(&reachable).copied());
        let (to, root, slot) =
            (to.filter(|_| random.u8(..8) > 0), random.usize(..model.roots.len()), random.usize(..2));
        match (random.u16(..400), from) {
            (0, _) => {
                luwu.gc_collect()?;
                assert_eq!(BTreeSet::from_iter(operation("listed")?.call::<Vec<u32>>(())?), reachable);
                assert_eq!(*living.borrow(), reachable);
            }
            (1..60, _) => drop(luwu.gc_step(random.usize(..3000))?),
            (60..80, _) => {
                operation("root")?.call::<()>((root, to))?;
                model.roots[root] = to;
            }
            (80..280, Some(from)) => {
                operation("link")?.call::<()>((from, slot + 1, to))?;
                model.edges.entry(from).or_default()[slot] = to;
            }
            _ => {
                living.borrow_mut().insert(id);
                operation("create")?.call::<()>((id, Token(id, living.clone()), random.u8(..), root))?;
                model.edges.insert(id, [None; 2]);
                model.roots[root] = Some(id);
            }
        }
    }
    Ok(())
}

#[test]
fn the_heap_matches_its_model() {
    crate::for_each_seed(check);
}
