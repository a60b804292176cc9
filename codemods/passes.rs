//! Running the passes of some codemods over one module.

use super::api::{Codemod, Pass, Rewrite};
use super::rekey::{self, recognise::Recognised};
use super::shared::{Context, Proposals, RepeatedBlock};
use crate::change::{Decided, Outcome};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

pub fn run(cx: &Context<'_>, codemods: &[&'static Codemod]) -> Outcome {
    let mut outcome = Outcome::default();
    let is_first_round = cx.run.vetoes.only_within.is_none();
    if is_first_round {
        rekey::convert(cx, recognise(cx, codemods), &mut outcome);
    }
    for codemod in codemods {
        for pass in codemod.passes {
            let mut proposals = Proposals::new(cx, codemod.author(), &mut outcome);
            match pass {
                Pass::Families { .. } => {}
                Pass::Module(run) => run(cx, &mut proposals),
                Pass::Expressions(rewrite) => rewrite_expressions(cx, codemod, *rewrite, &mut proposals),
            }
        }
    }
    outcome
}

/// Notes the lists of this module that a state contradicts, for the modules that are planned after it.
pub fn find_contradictions(cx: &Context<'_>, codemods: &[&'static Codemod]) {
    rekey::find_contradictions(cx, recognise(cx, codemods));
}

/// Each block that walks a list by position, as the first codemod that recognises it sees it.
fn recognise<'a>(cx: &Context<'a>, codemods: &[&'static Codemod]) -> Vec<Recognised<'a>> {
    let passes = || codemods.iter().flat_map(|codemod| codemod.passes.iter().map(|pass| (codemod.author(), pass)));
    let mut found = Vec::new();
    for (_, decl) in cx.module.blocks().filter(|(_, decl)| decl.is_repeated()) {
        found.extend(passes().find_map(|(author, pass)| {
            let Pass::Families { argument, recognise } = pass else { return None };
            let block = RepeatedBlock::new(cx, author, decl, argument)?;
            Some(Recognised { iteration: recognise(cx, &block)?, block })
        }));
    }
    found
}

fn rewrite_expressions<'a>(
    cx: &Context<'a>,
    codemod: &Codemod,
    rewrite: fn(&Context<'a>, &Use<'a>) -> Option<Decided<Rewrite>>,
    proposals: &mut Proposals<'_, 'a>,
) {
    let may_hold = |text: &str| codemod.is_triggered_by_text(text);
    let is_wanted = |node: &Expr| !matches!(node.kind, ExprKind::Wrapped(_));
    proposals.for_each_place(may_hold, is_wanted, |proposals, place| {
        if place.is_evaluated()
            && let Some(decision) = rewrite(cx, place)
        {
            proposals.rewrite(place, decision);
        }
    });
}
