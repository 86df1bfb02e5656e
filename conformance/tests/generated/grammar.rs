//! The rules in `grammar.txt`, and the growing of a random tree from them.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;

const STATEMENT: &str = "do";
/// How deep statements nest.
const MAX_NESTING: usize = 3;
/// The chance in 100 that an expression has no holes, at each depth in its statement.
const LEAF_CHANCES: [u8; 4] = [35, 60, 80, 100];

/// Text with holes.
pub struct Template {
    /// What comes before each hole, and after the last.
    pub pieces: Vec<&'static str>,
    /// The kind of each hole.
    pub holes: Vec<&'static str>,
}

impl Template {
    fn parse(text: &'static str) -> Template {
        let mut parts = text.split('$');
        let mut template = Template { pieces: parts.next().into_iter().collect(), holes: Vec::new() };
        for part in parts {
            let (hole, piece) = part.split_at(part.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(part.len()));
            template.holes.push(hole);
            template.pieces.push(piece);
        }
        template
    }
}

struct Rule {
    template: Template,
    weight: usize,
    topic: usize,
}

struct Grammar {
    rules: HashMap<&'static str, Vec<Rule>>,
    /// For each topic, whether the reference does the same.
    is_portable: Vec<bool>,
    skeleton: Template,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let (mut rules, mut is_portable) = (HashMap::<_, Vec<Rule>>::new(), Vec::new());
    for line in include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if line.starts_with('[') {
            is_portable.push(!line.ends_with(": luwu]"));
            continue;
        }
        let (head, text) = line.split_once(' ').unwrap_or((line, ""));
        let (kind, weight) = head.split_once('*').unwrap_or((head, "1"));
        let (weight, topic) = (weight.parse().expect("a weight is a number"), is_portable.len() - 1);
        rules.entry(kind).or_default().push(Rule { template: Template::parse(text), weight, topic });
    }
    Grammar { rules, is_portable, skeleton: Template::parse(include_str!("skeleton.txt")) }
});

/// A template with its holes filled.
#[derive(Clone)]
pub struct Tree {
    pub kind: &'static str,
    pub template: &'static Template,
    pub children: Vec<Tree>,
}

impl Tree {
    /// The simplest tree of a kind, which has no children.
    pub fn simplest(kind: &'static str) -> Tree {
        Tree { kind, template: &GRAMMAR.rules[kind][0].template, children: Vec::new() }
    }

    /// Whether it stands on lines of its own. Those kinds are the ones that may be empty.
    pub fn is_statement(&self) -> bool {
        Tree::simplest(self.kind).template.pieces == [""]
    }
}

/// The whole program that `seed` stands for, and whether the reference should agree about it.
pub fn grow(seed: u64) -> (Tree, bool) {
    let mut random = Rng::with_seed(seed);
    // A few topics at a time meet each other far more often than all of them would.
    let mut is_chosen = |(topic, &is_portable)| topic == 0 || random.u8(..100) < if is_portable { 30 } else { 12 };
    let topics: Vec<bool> = GRAMMAR.is_portable.iter().enumerate().map(&mut is_chosen).collect();
    let is_portable = topics.iter().zip(&GRAMMAR.is_portable).all(|(&is_on, &is_portable)| is_portable || !is_on);
    (Grower { random, topics }.fill("program", &GRAMMAR.skeleton, 0, 0), is_portable)
}

struct Grower {
    random: Rng,
    topics: Vec<bool>,
}

impl Grower {
    fn fill(&mut self, kind: &'static str, template: &'static Template, nesting: usize, depth: usize) -> Tree {
        Tree { kind, template, children: template.holes.iter().map(|hole| self.grow(hole, nesting, depth)).collect() }
    }

    fn grow(&mut self, kind: &'static str, nesting: usize, depth: usize) -> Tree {
        let is_statement = Tree::simplest(kind).is_statement();
        let (nesting, depth) = if is_statement { (nesting + 1, 0) } else { (nesting, depth + 1) };
        let is_leaf = !is_statement && self.random.u8(..100) < LEAF_CHANCES[depth - 1];
        let rules = &GRAMMAR.rules[kind];
        // A kind that belongs to another topic comes with that topic's rules for it.
        let is_on = |rule: &&Rule| self.topics[rule.topic] || rule.topic == rules[0].topic;
        let fits = |rule: &&Rule| {
            let holes = &rule.template.holes;
            if is_leaf { holes.is_empty() } else { nesting < MAX_NESTING || !holes.contains(&STATEMENT) }
        };
        let has_holes = |rule: &&Rule| !rule.template.holes.is_empty();
        let choices = rules.iter().filter(is_on).filter(fits);
        let needs_holes = !is_statement && choices.clone().any(|rule| has_holes(&rule));
        let choices = choices.filter(|rule| !needs_holes || has_holes(rule));
        let ticket = self.random.usize(..choices.clone().map(|rule| rule.weight).sum::<usize>());
        let rule = choices.flat_map(|rule| std::iter::repeat_n(rule, rule.weight)).nth(ticket);
        self.fill(kind, &rule.expect("the ticket is below the sum").template, nesting, depth)
    }
}
