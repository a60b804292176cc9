//! The attributes of a resource that are known before it is applied, by the table of provider facts.

use super::evaluator::Evaluator;
use super::module_instance::Instance;
use super::repetition::Repetition;
use crate::base::address::BlockAddr;
use crate::base::provider_facts::{Known, VALIDATION_RECORD_PARTS, known_before_apply};
use crate::base::source::Word;
use crate::eval::value::{Cause, Marks, Type, Value, convert};
use crate::model::module::Decl;
use semver::Version;
use std::collections::BTreeSet;
use std::rc::Rc;

/// Older versions of the AWS provider give validation options as a list in no fixed order, and only after apply.
const OPTIONS_AS_A_SET: Version = Version::new(3, 0, 0);

impl Evaluator<'_> {
    pub(super) fn known_attributes(
        &self,
        instance: &Rc<Instance>,
        repetition: &Repetition,
        block: &BlockAddr,
        decl: Decl<'_>,
    ) -> Vec<(Word, Value)> {
        let BlockAddr::Resource { kind, .. } = block else { return Vec::new() };
        // With `ignore_changes`, the state may hold something else than the argument says.
        let argument = |name: &str| match decl.value(name) {
            _ if decl.ignores_changes_to(name) => None,
            Some(expr) => Some(self.value_in(instance, repetition, expr)),
            None => Some(Value::null()),
        };
        let value_of = |attribute: &str, known: Known| match known {
            Known::AsConfigured if decl.has(attribute) => argument(attribute),
            Known::AsConfigured => None,
            // A provider makes up a value for a null or an empty one, and an unknown one may turn out to be either.
            Known::TextAsConfigured => {
                argument(attribute).filter(|text| text.as_str().is_some_and(|text| !text.is_empty()))
            }
            Known::ValidationOptions if self.may_use_aws_provider_from(instance, &OPTIONS_AS_A_SET) => {
                let is_for_one_deployment = instance.deployment.is_some() && instance.probe.is_none();
                validation_options(&format!("{block}.{attribute}"), &argument, is_for_one_deployment)
            }
            Known::ValidationOptions => None,
        };
        known_before_apply(kind).filter_map(|(name, known)| Some((name.into(), value_of(name, known)?))).collect()
    }

    fn may_use_aws_provider_from(&self, instance: &Instance, version: &Version) -> bool {
        let mut modules = self.workspace.ancestors(instance.module).into_iter().chain([instance.module]);
        !modules.any(|id| self.workspace.module(id).holds_provider_below("aws", version))
    }
}

/// One option for each of the certificate's domains, of which only `domain_name` is known.
fn validation_options(
    address: &str,
    argument: &dyn Fn(&str) -> Option<Value>,
    is_for_one_deployment: bool,
) -> Option<Value> {
    let is_set = |name: &str| argument(name).is_none_or(|value| !value.is_null());
    if argument("validation_method")?.as_str() != Some("DNS") || is_set("certificate_authority_arn") {
        return None;
    }
    let after_apply = Value::unknown(Cause::Apply(address.into())).typed(Type::String);
    let (first, others) = (argument("domain_name")?, argument("subject_alternative_names")?);
    if !first.is_wholly_known() || !others.is_wholly_known() {
        return Some(Value::unknown_from([&first, &others, &after_apply]));
    }
    // Without this argument, a certificate keeps the names that it was made or imported with. So the configuration does
    // not determine the options, and their moves get a guard.
    if others.is_null() && !is_for_one_deployment {
        return Some(Value::unknown(Cause::Data(address.into())));
    }
    let marks = first.marks | others.deep_marks();
    let domains: BTreeSet<&str> =
        [&first].into_iter().chain(others.children()).map(Value::as_str).collect::<Option<_>>()?;
    // The service would change the spelling of any other name.
    let is_plain = |domain: &&str| {
        !domain.ends_with('.') && domain.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '.' | '-' | '*'))
    };
    if !domains.iter().all(is_plain) || marks.intersects(Marks::SECRET) {
        return None;
    }
    let option = |domain: &str| {
        let record = VALIDATION_RECORD_PARTS.map(|part| (part, after_apply.clone().identified_by((domain, part))));
        Value::object(record.into_iter().chain([("domain_name", domain.into())]))
    };
    let options = convert(&Value::tuple(domains.into_iter().map(option)), &Type::set(Type::Any)).ok()?;
    Some(options.marked(marks))
}
