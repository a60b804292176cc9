//! Remote sources, in a form in which the spellings of one source are equal.
//!
//! The engine records a source with its shorthands written out. One that we do not write out alike only makes a good
//! copy look stale.

use super::version::exact_version;
use percent_encoding::percent_decode_str;

/// Where Terraform and OpenTofu look for a module whose source names no registry.
const DEFAULT_REGISTRIES: [&str; 2] = ["registry.terraform.io", "registry.opentofu.org"];
/// A source that starts with one of these is a git repository, though it looks like a registry's address.
const GIT_HOSTS: [&str; 2] = ["github.com/", "bitbucket.org/"];
/// A shorter run of hexadecimal digits is more likely a name than a commit.
const SHORTEST_COMMIT: usize = 7;

pub struct RemoteSource {
    package: Package,
    /// The steps of the folder after `//`.
    folder: Vec<String>,
    /// The names and values after `?`, decoded and sorted.
    parameters: Vec<(String, String)>,
}

enum Package {
    Registry { host: Option<String>, name: String },
    Url(String),
}

impl RemoteSource {
    pub fn parse(source: &str) -> Self {
        let (location, query) = source.split_once('?').unwrap_or((source, ""));
        let after_scheme = location.split_once("://").map_or(location, |(_, rest)| rest);
        let folder = after_scheme.split_once("//").map(|(_, folder)| folder);
        let package = match folder {
            Some(folder) => &location[..location.len() - folder.len() - "//".len()],
            None => location,
        };
        let (package, outer_folder) = parse_package(package);
        let steps = outer_folder.split('/').chain(folder.unwrap_or_default().split('/'));
        let folder = steps.filter(|step| !matches!(*step, "" | ".")).map(str::to_owned).collect();
        Self { package, folder, parameters: parse_query(query) }
    }

    /// Whether a copy that the engine recorded under `recorded` is one of this source.
    pub fn matches(&self, recorded: &Self) -> bool {
        let is_same_package = match (&self.package, &recorded.package) {
            (Package::Url(own), Package::Url(other)) => own == other,
            (Package::Registry { host, name }, Package::Registry { host: other_host, name: other_name }) => {
                let is_default = other_host.as_deref().is_some_and(|other| DEFAULT_REGISTRIES.contains(&other));
                name == other_name && (host == other_host || (host.is_none() && is_default))
            }
            _ => false,
        };
        is_same_package && self.folder == recorded.folder && self.parameters == recorded.parameters
    }

    /// The `ref` parameter.
    pub fn revision(&self) -> Option<&str> {
        self.parameters.iter().find(|(name, _)| name == "ref").map(|(_, value)| value.as_str())
    }

    /// Whether the revision is a commit or a full version. Any other may be a branch, or a tag that moves, such as `v1`.
    pub fn has_fixed_revision(&self) -> bool {
        let is_commit = |text: &str| text.len() >= SHORTEST_COMMIT && text.chars().all(|c| c.is_ascii_hexdigit());
        self.revision().is_some_and(|revision| is_commit(revision) || exact_version(revision).is_some())
    }
}

/// Also gives the folder that a shorthand names without `//`, as in `github.com/owner/repository/folder`.
fn parse_package(text: &str) -> (Package, &str) {
    let without_getter = text.strip_prefix("git::").unwrap_or(text);
    if GIT_HOSTS.iter().any(|host| without_getter.starts_with(host))
        && let [host, owner, repository, folder @ ..] = &without_getter.splitn(4, '/').collect::<Vec<_>>()[..]
    {
        let repository = repository.strip_suffix(".git").unwrap_or(repository);
        let url = format!("git::https://{host}/{owner}/{repository}.git");
        return (Package::Url(url), folder.first().copied().unwrap_or_default());
    }
    let package = if text.contains("://") {
        Package::Url(text.to_owned())
    } else if let Some((login, path)) = without_getter.split_once(':')
        && login.contains('@')
    {
        Package::Url(format!("git::ssh://{login}/{}", path.trim_start_matches('/')))
    } else if without_getter.starts_with('/') {
        Package::Url(text.replacen('/', "file:///", 1))
    } else if let Some((host, name)) = text.split_once('/')
        && name.split('/').count() == 3
    {
        Package::Registry { host: Some(host.to_lowercase()), name: name.to_owned() }
    } else {
        Package::Registry { host: None, name: text.to_owned() }
    };
    (package, "")
}

fn parse_query(query: &str) -> Vec<(String, String)> {
    let decoded = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pairs = query.split('&').filter_map(|parameter| parameter.split_once('='));
    let mut parameters: Vec<_> = pairs.map(|(name, value)| (decoded(name), decoded(value))).collect();
    parameters.sort();
    parameters
}

#[cfg(test)]
mod tests {
    use super::RemoteSource;

    fn matches(written: &str, recorded: &str) -> bool {
        RemoteSource::parse(written).matches(&RemoteSource::parse(recorded))
    }

    #[test]
    fn a_source_matches_what_the_engine_records_for_it() {
        for (written, recorded) in [
            ("acme/net/aws", "registry.terraform.io/acme/net/aws"),
            ("acme/net/aws//modules/a/", "registry.opentofu.org/acme/net/aws//modules/a"),
            ("acme/net/aws", "acme/net/aws"),
            ("Example.com:8443/acme/net/aws", "example.com:8443/acme/net/aws"),
            ("github.com/acme/net", "git::https://github.com/acme/net.git"),
            ("github.com/acme/net.git//a?ref=v1", "git::https://github.com/acme/net.git//a?ref=v1"),
            ("github.com/acme/net/a/b?ref=v1", "git::https://github.com/acme/net.git//a/b?ref=v1"),
            ("git@example.com:acme/net.git?ref=a/b", "git::ssh://git@example.com/acme/net.git?ref=a%2Fb"),
            ("git::git@example.com:acme/net.git//a", "git::ssh://git@example.com/acme/net.git//a"),
            ("git::https://example.com/net?ref=v1&depth=1", "git::https://example.com/net?depth=1&ref=v1"),
            ("git::/srv/net//a/./b/", "git::file:///srv/net//a/b"),
        ] {
            assert!(matches(written, recorded), "{written}");
        }
    }

    #[test]
    fn another_package_folder_or_revision_does_not_match() {
        for (written, recorded) in [
            ("acme/net/aws", "registry.terraform.io/acme/dns/aws"),
            ("acme/net/aws", "example.com/acme/net/aws"),
            ("registry.opentofu.org/acme/net/aws", "registry.terraform.io/acme/net/aws"),
            ("acme/net/aws//a", "registry.terraform.io/acme/net/aws"),
            ("github.com/acme/net?ref=v2", "git::https://github.com/acme/net.git?ref=v1"),
            ("github.com/acme/net", "git::https://github.com/acme/net.git?ref=v1"),
            ("git::file:///srv/net//a", "git::file:///srv/net//b"),
            ("acme/net/aws", "./net"),
            ("acme/net/aws", ""),
        ] {
            assert!(!matches(written, recorded), "{written}");
        }
    }

    #[test]
    fn only_a_commit_or_a_full_version_is_fixed() {
        let is_fixed = |query| RemoteSource::parse(&format!("github.com/acme/net{query}")).has_fixed_revision();
        for query in ["?ref=v1.2.3", "?depth=1&ref=1.2.3-rc1", "?ref=51d462976d84fdea54b47d80dcabbf680badcdb8"] {
            assert!(is_fixed(query), "{query}");
        }
        for query in ["", "?ref=main", "?ref=v1", "?ref=v1.2", "?ref=beef"] {
            assert!(!is_fixed(query), "{query}");
        }
    }
}
