//! Evaluating a family's list in every module instance.

use super::choice::sensitive_refusal;
use super::list_shape::{ListShape, is_indexed};
use super::sample::Sample;
use super::sample_policy::{accept_sample, ensure_some_list_is_seen};
use crate::change::{Assumptions, Code, Decided, Refusal};
use crate::codemods::rekey::recognise::CountedList;
use crate::codemods::shared::{Context, ensure_few_items};
use crate::eval::value::Value;
use crate::instance::Instance;
use std::rc::Rc;

/// What the list holds in each module instance.
pub fn take_samples<'a>(
    cx: &Context<'a>,
    counted: &CountedList<'a>,
    alternatives_at: impl Fn(&Rc<Instance>) -> Vec<Value>,
    assumptions: &mut Assumptions,
) -> Decided<(ListShape, Vec<Sample>)> {
    let alternatives: Vec<Vec<Value>> = cx.module_instances().iter().map(alternatives_at).collect();
    let value = |(own, lists): (_, &Vec<Value>)| {
        lists.first().cloned().unwrap_or_else(|| cx.eval.value(own, counted.collection))
    };
    let values: Vec<Value> = cx.module_instances().iter().zip(&alternatives).map(value).collect();
    ensure_few_items(values.iter().map(Value::width))?;
    if values.iter().any(Value::is_secret) {
        return Err(sensitive_refusal("the list"));
    }
    let shape = ListShape::of(cx, counted, &[values.clone(), alternatives.concat()].concat());
    // Only an old provider gives as a list what we take for a set, and then in another order.
    if shape.has_unknown_parts && is_indexed(cx, counted) {
        let why = "it indexes what today's provider gives as a set, so it was written for one that knows the items only after apply";
        return Err(Refusal::new(
            Code::UnknownUntilApply,
            why,
            "upgrade the provider, index `tolist(…)`, and run again",
        ));
    }

    let mut samples = Vec::new();
    for ((module_instance, value), alternatives) in cx.module_instances().iter().zip(values).zip(alternatives) {
        let sample = Sample::take(cx, counted, shape, module_instance, value, alternatives);
        accept_sample(cx, counted, shape, &sample, assumptions)?;
        samples.push(sample);
    }
    ensure_few_items(samples.iter().map(|sample| sample.items().map_or(0, <[Value]>::len)))?;
    ensure_some_list_is_seen(cx, &samples, assumptions)?;
    Ok((shape, samples))
}
