//! Imports point one way, and a client library's types stay in its adapter.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// A module may use those in later rows only.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["app"],
    &["web", "workers"],
    &["ops"],
    &["replies"],
    &["agents"],
    &["asks"],
    &["reviews"],
    &["people"],
    &["outbox"],
    &["shared"],
    &["store", "github", "chat"],
    &["config", "api", "clock", "locks", "retry", "metrics"],
    &["domain"],
];

/// The same for the folders of `domain/`.
const DOMAIN: &[&[&str]] = &[&["review", "messaging"], &["asks"], &["people"], &["base"]];

/// Paths into a library, and the only folders that may name them.
const CONFINED: &[(&str, &[&str])] = &[
    ("octocrab", &["github"]),
    ("matrix_sdk|ruma", &["chat/matrix"]),
    (r"twilight_\w+", &["chat/discord"]),
    ("sqlx", &["store"]),
];

/// What a pure rule has no use for.
const EFFECTS: &str = r"\b(?:tokio|reqwest|actix_web|tracing)::|\bstd::(?:\{[^;]*\b)?(?:fs|io|net|env|process|thread)\b|\b(?:Instant|SystemTime)\b";

struct Source {
    /// Below `src/`, with forward slashes.
    path: String,
    code: String,
}

impl Source {
    fn new(path: &str, text: &str) -> Self {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        Self { path: path.to_owned(), code: code.collect::<Vec<_>>().join("\n") }
    }

    fn module(&self) -> &str {
        self.path.split(['/', '.']).next().unwrap()
    }

    /// The top-level modules that it names, through `crate::` or enough of `super::`.
    fn imports(&self) -> Vec<String> {
        let depth = self.path.trim_end_matches("/mod.rs").split('/').count();
        let root = Regex::new(&format!(r"\b(?:crate::|(?:super::){{{depth},}})(\w+|\{{[^;]*)")).unwrap();
        let nested = Regex::new(r"::\{[^{}]*\}|::\w+").unwrap();
        let mut modules = Vec::new();
        for found in root.captures_iter(&self.code) {
            let mut names = found[1].to_owned();
            while nested.is_match(&names) {
                names = nested.replace_all(&names, "").into_owned();
            }
            modules.extend(names.split(|c: char| !c.is_alphanumeric() && c != '_').map(str::to_owned));
        }
        modules.retain(|module| layer(module).is_some());
        modules
    }

    fn upward_imports(&self) -> Vec<String> {
        let own = layer(self.module()).unwrap_or_else(|| panic!("src/{} is in no row of LAYERS", self.path));
        let mut imports = self.imports();
        imports.retain(|module| module != self.module() && layer(module) <= Some(own));
        imports
    }
}

fn layer(module: &str) -> Option<usize> {
    LAYERS.iter().position(|row| row.contains(&module))
}

fn sources() -> Vec<Source> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut folders, mut sources): (Vec<PathBuf>, _) = (vec![root.clone()], Vec::new());
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let name = path.strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/");
                sources.push(Source::new(&name, &fs::read_to_string(&path).unwrap()));
            }
        }
    }
    sources.retain(|source| !matches!(source.module(), "lib" | "main"));
    assert!(sources.iter().any(|source| source.path == "domain/mod.rs"));
    sources
}

#[test]
fn imports_point_one_way() {
    let upward = |source: &Source| {
        let imports = source.upward_imports();
        (!imports.is_empty()).then(|| format!("src/{} uses {}", source.path, imports.join(", ")))
    };
    assert_eq!(sources().iter().filter_map(upward).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn only_one_file_says_who_somebody_is() {
    let makes = Regex::new(r"\bPrincipal::(?:admin|entity_in|guest)\b").unwrap();
    let makers = sources()
        .into_iter()
        .filter(|source| makes.is_match(source.code.split("#[cfg(test)]").next().unwrap()));
    assert_eq!(makers.map(|source| source.path).collect::<Vec<_>>(), ["people/auth.rs"]);
}

#[test]
fn the_folders_of_the_domain_point_one_way() {
    let row = |folder: &str| DOMAIN.iter().position(|row| row.contains(&folder));
    let named = Regex::new(r"\bcrate::domain::(\w+)").unwrap();
    for source in sources().iter().filter(|source| source.module() == "domain") {
        let own = source.path.split('/').nth(1).unwrap();
        for found in named.captures_iter(&source.code) {
            assert!(&found[1] == own || row(&found[1]) > row(own), "src/{} uses {}", source.path, &found[1]);
        }
    }
}

#[test]
fn no_files_of_a_domain_folder_use_each_other_in_a_circle() {
    let named = Regex::new(r"\b(?:super|crate::domain::\w+(?:::plan)?)::([a-z_]+)").unwrap();
    for folder in DOMAIN.concat().into_iter().chain(["review/plan", "review/plan/steps"]) {
        let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for source in sources() {
            let Some(rest) = source.path.strip_prefix(&format!("domain/{folder}/")) else { continue };
            let file = rest.split(['/', '.']).next().unwrap();
            if matches!(file, "mod" | "tests" | "sample") {
                continue;
            }
            let others = named.captures_iter(&source.code).map(|found| found[1].to_owned());
            uses.entry(file.to_owned()).or_default().extend(others.filter(|other| other != file));
        }
        assert!(!uses.is_empty(), "domain/{folder} is gone");
        // Whatever is left once every file that uses no other has been taken away is in a circle.
        while let Some((free, _)) =
            uses.iter().find(|(_, used)| used.iter().all(|file| !uses.contains_key(file)))
        {
            uses.remove(&free.clone());
        }
        assert_eq!(uses, BTreeMap::new(), "in domain/{folder}");
    }
}

#[test]
fn a_route_reaches_the_store_only_through_a_feature() {
    let direct = Regex::new(r"\.store\s*\.|\bcrate::store\b").unwrap();
    let routes = sources().into_iter().filter(|source| source.module() == "web");
    let offenders: Vec<_> =
        routes.filter(|source| direct.is_match(&source.code)).map(|source| source.path).collect();
    assert_eq!(offenders, [""; 0]);
}

#[test]
fn an_upward_import_is_seen_however_it_is_written() {
    let upward = |path, text| Source::new(path, text).upward_imports();
    assert_eq!(upward("domain/gate.rs", "use crate::store::Store;"), ["store"]);
    assert_eq!(upward("store/db.rs", "use crate::{\n domain::{chat, ids::{A}},\n github,\n};"), ["github"]);
    assert_eq!(upward("chat/mod.rs", "fn f() { super::outbox::go() }"), ["outbox"]);
    assert_eq!(upward("chat/matrix/mod.rs", "use super::web;\n// crate::cli\nuse crate::clock;"), [""; 0]);
}

#[test]
fn a_client_library_stays_in_its_adapter() {
    let sources = sources();
    for (library, homes) in CONFINED {
        let named = Regex::new(&format!(r"\b(?:{library})::")).unwrap();
        let at_home =
            |source: &&Source| homes.iter().any(|home| source.path.starts_with(&format!("{home}/")));
        let (inside, outside): (Vec<_>, Vec<_>) =
            sources.iter().filter(|source| named.is_match(&source.code)).partition(at_home);
        assert!(!inside.is_empty(), "nothing uses {library}");
        assert_eq!(outside.iter().map(|source| &source.path[..]).collect::<Vec<_>>(), [""; 0], "{library}");

        let exported =
            Regex::new(&format!(r"\bpub(?:\(crate\))? (?:use|type)\b[^;]*\b(?:{library})::")).unwrap();
        for source in
            inside.iter().filter(|source| homes.iter().any(|home| source.path == format!("{home}/mod.rs")))
        {
            assert!(!exported.is_match(&source.code), "src/{} passes on a type of {library}", source.path);
        }
    }
}

#[test]
fn the_domain_does_no_io_and_reads_no_clock() {
    let effects = Regex::new(EFFECTS).unwrap();
    for source in sources().iter().filter(|source| source.module() == "domain") {
        let found = effects.find(&source.code).map(|found| found.as_str());
        assert_eq!(found, None, "in src/{}", source.path);
    }
}
