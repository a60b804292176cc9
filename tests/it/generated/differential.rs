//! The engine applies generated configurations, and requires that their plans after `fix` hold moves only.

use super::generator::Estate;
use super::judge::{Judged, judge_alone, judge_together};
use super::tally::Tally;
use super::{describe, estates};
use rayon::prelude::*;
use std::io::Write;

/// Seeds share a run of the engine, since it is slow to start.
/// Batches stay small, since it is slow on large graphs too.
const BATCH_SIZE: usize = 5;
/// Some lists are generated to be refused. The rest must convert, or refusing everything would pass.
const LEAST_PERCENT_CONVERTED: usize = 70;
/// Below this many blocks, as when one seed is replayed, the share says nothing.
const FEWEST_BLOCKS_FOR_A_SHARE: usize = 50;

type Verdict<'a> = (&'a Estate, Result<Judged, String>);

#[test]
#[ignore = "needs terraform or tofu"]
fn generated_estates_plan_moves_only() {
    let estates = estates(0..50);
    let (single, batched): (Vec<&Estate>, Vec<&Estate>) =
        estates.iter().partition(|estate| estate.options.reads_state || estate.options.writes_scripts);
    let batches: Vec<&[&Estate]> = single.chunks(1).chain(batched.chunks(BATCH_SIZE)).collect();
    let mut verdicts: Vec<Verdict<'_>> = batches.into_par_iter().with_max_len(1).flat_map_iter(judge).collect();
    verdicts.sort_by_key(|(estate, _)| estate.seed);

    let mut tally = Tally::default();
    let mut failures = Vec::new();
    for (estate, verdict) in &verdicts {
        tally.add(estate, verdict.as_ref().ok());
        if let Err(failure) = verdict {
            failures.push(describe(estate, failure));
        }
    }
    // Unlike `eprintln!`, this is shown when the test passes too.
    write!(std::io::stderr(), "\n{tally}").unwrap();

    assert!(failures.is_empty(), "{} seeds failed:\n{}", failures.len(), failures.join("\n"));
    assert!(
        tally.blocks < FEWEST_BLOCKS_FOR_A_SHARE
            || tally.blocks_converted * 100 >= tally.blocks * LEAST_PERCENT_CONVERTED,
        "less than {LEAST_PERCENT_CONVERTED}% of the list blocks converted"
    );
}

fn judge<'a>(batch: &[&'a Estate]) -> Vec<Verdict<'a>> {
    let one_by_one = || batch.iter().map(|&estate| (estate, judge_alone(estate))).collect::<Vec<_>>();
    if batch.len() == 1 {
        return one_by_one();
    }
    match judge_together(batch) {
        Ok(verdicts) => batch.iter().copied().zip(verdicts).collect(),
        Err(failure) => {
            let mut verdicts = one_by_one();
            if verdicts.iter().all(|(_, verdict)| verdict.is_ok()) {
                verdicts[0].1 = Err(format!("the batch that it leads fails, though each seed passes alone: {failure}"));
            }
            verdicts
        }
    }
}
