//! Blocks that are harder to see through than `count = length(list)` over a known list.

mod computed_counts;
mod ids;
mod known_parts;
mod numbers;
mod tables;

use super::draft::Draft;
use super::items::Shape;
use super::lists::List;
use super::switches::Count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pattern {
    /// `[a.id, b.id]`
    References,
    /// `a[*].id`, where `a` counts a list.
    IdsOfABlock,
    /// `module.a.ids`
    IdsFromAnOutput,
    /// `var.ids`, which the caller fills with any of those.
    IdsFromAnInput,
    /// `terraform_data.a.input`
    ArgumentReadBack,
    /// A set of objects, of which only the first attribute is known.
    PartlyKnownSet,
    /// `[for key, value in map : … if …]`
    LoopOverAMap,
    /// `single ? 1 : length(list)`
    OneOrOneEach,
    /// `min(2, length(list))`
    AtMost,
    Sum,
    Product,
    /// `try(length(list), 0)`
    TriedLength,
    /// `count = 3`, over a list of three.
    LiteralNumber,
    /// `count = var.n`, over `var.list`.
    NumberBeside,
    /// One of several lists, picked by the workspace or by a variable that no file sets.
    Table,
    /// A data block over a variable that no file sets.
    DataOverAnUnknown,
}

impl Pattern {
    pub const ALL: [Self; 16] = [
        Self::References,
        Self::IdsOfABlock,
        Self::IdsFromAnOutput,
        Self::IdsFromAnInput,
        Self::ArgumentReadBack,
        Self::PartlyKnownSet,
        Self::LoopOverAMap,
        Self::OneOrOneEach,
        Self::AtMost,
        Self::Sum,
        Self::Product,
        Self::TriedLength,
        Self::LiteralNumber,
        Self::NumberBeside,
        Self::Table,
        Self::DataOverAnUnknown,
    ];

    /// The odd seeds take the patterns in turn, so that a short range has them all.
    pub fn of_seed(seed: u64) -> Option<Self> {
        if seed.is_multiple_of(2) { None } else { Some(Self::ALL[(seed / 2) as usize % Self::ALL.len()]) }
    }
}

impl Draft<'_> {
    pub fn pattern(&mut self, level: usize, pattern: Pattern) {
        match pattern {
            Pattern::References | Pattern::IdsOfABlock | Pattern::IdsFromAnOutput => self.over_ids(level, pattern),
            Pattern::IdsFromAnInput => self.over_ids_from_an_input(level),
            Pattern::ArgumentReadBack => self.argument_read_back(level),
            Pattern::PartlyKnownSet => self.partly_known_set(level),
            Pattern::LoopOverAMap => self.loop_over_a_map(level),
            Pattern::OneOrOneEach => self.one_or_one_each(level),
            Pattern::AtMost => self.at_most(level),
            Pattern::Sum => self.sum(level),
            Pattern::Product => self.product(level),
            Pattern::TriedLength => self.tried_length(level),
            Pattern::LiteralNumber => self.literal_number(level),
            Pattern::NumberBeside => self.number_beside(level),
            Pattern::Table => self.table(level),
            Pattern::DataOverAnUnknown => self.data_over_an_unknown(),
        }
    }

    /// Says that the list blocks from position `first` on show the pattern.
    fn mark(&mut self, first: usize, pattern: Pattern) {
        for block in &mut self.list_blocks[first..] {
            (block.pattern, block.keys) = (Some(pattern), None);
        }
    }

    /// Each step that a list takes is one more reason to refuse it, which would leave the pattern untried.
    fn mostly_plain_list(&mut self, level: usize) -> List {
        if self.random.percent(35) { self.list(level) } else { self.plain_list(level, Shape::choose(self.random)) }
    }

    /// Strings that seldom repeat an item of another list.
    fn mostly_apart(&mut self, level: usize, mut list: List) -> List {
        if self.random.percent(30) {
            return list;
        }
        list.lineage.is_renamed = true;
        list.spelled(self.local(level, "items", &format!("[for word in {} : \"other-${{word}}\"]", list.collection)))
    }

    /// A family with this count, which is sometimes put behind a switch.
    fn counted_family(&mut self, level: usize, pattern: Pattern, list: &List, mut count: Count) {
        count.expression = self.sometimes_local(level, "total", count.expression);
        if self.random.percent(25) {
            count = self.behind_switch(level, &count);
        }
        let first = self.list_blocks.len();
        self.members(level, list, count);
        self.mark(first, pattern);
    }

    /// A family that counts the list in one of the usual ways.
    fn measured_family(&mut self, level: usize, pattern: Pattern, list: &List) {
        let (count, first) = (self.count_of(level, list), self.list_blocks.len());
        self.members(level, list, count);
        self.mark(first, pattern);
    }
}
