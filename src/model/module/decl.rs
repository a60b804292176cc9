//! One declaration, as the engine reads it after merging override files.

use super::file::ConfigFile;
use super::name::Name;
use crate::base::source::Span;
use crate::syntax::{Attribute, Block, Expr, ExprKind};

/// Where a block stands: its file among the module's files, and its position among that file's blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub file: usize,
    pub block: usize,
    /// For the data source of a `check` block, its position within that block.
    pub nested: Option<u16>,
}

/// A declaration, which override files and `.tofu` twins can spread over several blocks.
#[derive(Clone, Copy)]
pub struct Decl<'a> {
    pub(super) files: &'a [ConfigFile],
    pub(super) places: &'a [Place],
    pub name: &'a Name,
    /// Unique within the module.
    pub number: usize,
}

impl<'a> Decl<'a> {
    /// The blocks that declare it, with the overrides last.
    pub fn occurrences(self) -> impl DoubleEndedIterator<Item = (&'a ConfigFile, &'a Block)> {
        self.places.iter().filter_map(move |place| {
            let file = self.files.get(place.file)?;
            let top = file.body.blocks.get(place.block)?;
            match place.nested {
                Some(position) => Some((file, top.body.blocks.get(usize::from(position))?)),
                None => Some((file, top)),
            }
        })
    }

    /// The span of the first block that declares it.
    pub fn span(self) -> Option<Span> {
        self.occurrences().next().map(|(_, block)| block.span)
    }

    /// The argument of this name that takes effect, which is that of the last override.
    #[inline]
    pub fn attribute(self, name: &str) -> Option<&'a Attribute> {
        self.occurrences().rev().find_map(|(_, block)| block.body.attribute(name))
    }

    #[inline]
    pub fn has(self, argument: &str) -> bool {
        self.occurrences().any(|(_, block)| block.body.has(argument))
    }

    #[inline]
    pub fn value(self, name: &str) -> Option<&'a Expr> {
        self.attribute(name).map(|attribute| attribute.value())
    }

    /// The definition, if this declares a local.
    pub fn local_value(self) -> Option<&'a Expr> {
        let Name::Local(name) = self.name else { return None };
        self.value(name)
    }

    /// A boolean argument, such as `sensitive`. Anything but a literal `false` counts as true.
    pub fn flag(self, name: &str) -> Option<bool> {
        self.value(name)
            .map(|value| value.without_parentheses().kind != ExprKind::Bool(false) && value.string() != Some("false"))
    }

    pub fn is_repeated(self) -> bool {
        self.has("count") || self.has("for_each")
    }

    /// The condition in OpenTofu's `lifecycle { enabled = … }`. While it is false, the block's value is null.
    pub fn enabled_by(self) -> Option<&'a Expr> {
        self.occurrences().rev().find_map(|(_, block)| {
            let in_json = || match &block.body.value("lifecycle")?.kind {
                ExprKind::Object(entries) => {
                    entries.iter().find(|(key, _)| key.string() == Some("enabled")).map(|(_, value)| value)
                }
                _ => None,
            };
            block.body.blocks_of("lifecycle").find_map(|lifecycle| lifecycle.body.value("enabled")).or_else(in_json)
        })
    }

    /// Whether it is written in native syntax alone. We do not edit JSON.
    pub fn is_editable(self) -> bool {
        self.occurrences().all(|(file, _)| !file.dialect.is_json)
    }

    /// Whether it is declared twice in different ways, or Terraform and OpenTofu may read it differently.
    pub fn is_ambiguous(self) -> bool {
        let mut occurrences = self.occurrences();
        let Some((first_file, first)) = occurrences.next() else { return false };
        occurrences.any(|(file, block)| {
            if file.dialect.is_override {
                let is_for_tofu_only = file.dialect.is_tofu && !first_file.dialect.is_tofu;
                is_for_tofu_only || file.is_hidden_from_tofu
            } else if let Name::Local(name) = self.name {
                block.body.value(name) != first.body.value(name)
            } else {
                block != first
            }
        })
    }

    /// Every attribute that belongs to the declaration, with the nested blocks that hold it.
    pub fn attributes(self) -> Vec<(Vec<&'a Block>, &'a Attribute)> {
        let mut found = Vec::new();
        self.for_each_attribute(&mut |nested, attribute| found.push((nested.to_vec(), attribute)));
        found
    }

    pub fn for_each_attribute(self, visit: &mut impl FnMut(&[&'a Block], &'a Attribute)) {
        for (_, block) in self.occurrences() {
            if let Name::Local(name) = self.name {
                // A `locals` block declares other names too.
                if let Some(attribute) = block.body.attribute(name) {
                    visit(&[], attribute);
                }
            } else {
                block.body.walk(visit);
            }
        }
    }

    /// The attributes that configure each instance, without the meta-arguments.
    pub fn planned_attributes(self) -> impl Iterator<Item = (Vec<&'a Block>, &'a Attribute)> {
        self.attributes().into_iter().filter(|(nested, attribute)| match nested.first() {
            Some(block) => !matches!(block.kind.as_str(), "lifecycle" | "provisioner" | "connection"),
            None => !matches!(attribute.name.as_str(), "count" | "for_each" | "depends_on" | "provider" | "providers"),
        })
    }

    /// The values of the planned attributes, under names such as `ingress.port`.
    pub fn arguments(self) -> Vec<(String, &'a Expr)> {
        self.planned_attributes()
            .map(|(nested, attribute)| (argument_path(&nested, attribute), attribute.value()))
            .collect()
    }

    /// Whether `ignore_changes` may cover the argument, so that the state may differ from what the argument says.
    pub fn ignores_changes_to(self, argument: &str) -> bool {
        let lifecycles = self.occurrences().flat_map(|(_, block)| block.body.blocks_of("lifecycle"));
        lifecycles.filter_map(|block| block.body.value("ignore_changes")).any(|ignored| {
            ignored.any(&|node| {
                node.keyword().or(node.string()).is_some_and(|name| name == "all" || name.starts_with(argument))
            })
        })
    }
}

/// A name such as `ingress.port`, which is the same for a `dynamic` block as for a static one.
pub fn argument_path(nested: &[&Block], attribute: &Attribute) -> String {
    let names = nested
        .iter()
        .filter(|block| block.kind != "content")
        .map(|block| if block.kind == "dynamic" { block.label() } else { &block.kind });
    names.chain([attribute.name.as_str()]).collect::<Vec<_>>().join(".")
}
