//! A test file, as far as it bears on one module.

use crate::base::source::SourceFile;
use crate::syntax::{Block, Body, Expr, parse_body};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Test {
    pub source: Arc<SourceFile>,
    /// The file without the runs that test other modules. It is `None` if the file is JSON or does not parse, and then
    /// only its text can be searched.
    pub body: Option<Body>,
}

impl Test {
    /// Whether the engine reads a file of this name as a test, or as the mocks of one. The files of `terraform query`
    /// count too, since they also refer to the module from outside it.
    pub fn is_named(name: &str) -> bool {
        let stem = name.strip_suffix(".hcl").or(name.strip_suffix(".json")).unwrap_or_default();
        [".tftest", ".tofutest", ".tfmock", ".tfquery"].iter().any(|ending| stem.ends_with(ending))
    }

    /// `is_tested` tells whether a run tests this module, given the `source` in the run's `module` block if it has one.
    pub fn parse(source: Arc<SourceFile>, is_tested: impl Fn(Option<&str>) -> bool) -> Self {
        let without_other_runs = |mut body: Body| {
            body.blocks.retain(|block| block.kind != "run" || is_tested(source_of(block)));
            body
        };
        Self { body: parse_body(source.id, &source.text).ok().map(without_other_runs), source }
    }

    /// The sources of the other modules that its runs test.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.runs().filter_map(source_of)
    }

    pub fn runs(&self) -> impl Iterator<Item = &Block> {
        self.body.iter().flat_map(|body| body.blocks_of("run"))
    }

    /// What the run, or else the file, sets a variable to.
    pub fn variable<'t>(&'t self, run: &'t Block, name: &str) -> Option<&'t Expr> {
        let for_the_file = self.body.iter().flat_map(|body| body.blocks_of("variables"));
        run.body.blocks_of("variables").chain(for_the_file).find_map(|variables| variables.body.value(name))
    }
}

fn source_of(run: &Block) -> Option<&str> {
    run.body.blocks_of("module").find_map(|module| module.body.value("source")?.string())
}
