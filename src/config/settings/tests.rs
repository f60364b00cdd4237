use std::fs;
use std::sync::LazyLock;

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rsa::{KeyPair, KeySize};
use aws_lc_rs::signature::KeyPair as _;
use base64::Engine;
use secrecy::ExposeSecret;
use tempfile::TempDir;

use super::*;
use crate::config::document::{Example, Key};
use crate::config::schema::default_of;
use crate::domain::base::policy::{CheckRun, Notify, StaleWhen};

const TOKEN: &str = "admin_token = \"hunter2-hunter2-hunter2\"\n";
const GITHUB: &str = "[github]\napp_id = 1\nprivate_key = { file = \"app.pem\" }\n\
                      webhook_secret = \"hunter2\"\nallow = [\"acme/*\"]\n";

static KEY: LazyLock<KeyPair> = LazyLock::new(|| KeyPair::generate(KeySize::Rsa2048).unwrap());
static PEM: LazyLock<String> = LazyLock::new(|| pem("PRIVATE", KEY.as_der().unwrap().as_ref()));

fn pem(kind: &str, der: &[u8]) -> String {
    let body = base64::engine::general_purpose::STANDARD.encode(der);
    format!("-----BEGIN {kind} KEY-----\n{body}\n-----END {kind} KEY-----\n")
}

struct Folder(TempDir);

impl Folder {
    fn with(text: &str) -> Self {
        let folder = Self(TempDir::new().unwrap());
        fs::write(folder.0.path().join("app.pem"), &*PEM).unwrap();
        fs::write(folder.file(), text).unwrap();
        folder
    }

    fn file(&self) -> std::path::PathBuf {
        self.0.path().join("standcall.toml")
    }

    fn error(&self) -> String {
        let error = Config::load(self.file()).unwrap_err().to_string();
        error.replace(&format!("{}/", self.0.path().display()), "")
    }
}

/// A valid file with more keys at the top, and more at the end of `[github]`.
fn file(top: &str, end: &str) -> Folder {
    Folder::with(&format!("{TOKEN}{top}\n{GITHUB}{end}\n"))
}

#[test]
fn the_least_file_gets_the_documented_defaults() {
    let folder = file("", "");
    let config = Config::load(folder.file()).unwrap();
    assert_eq!(config.listen.to_string(), "127.0.0.1:8080");
    assert_eq!(config.roster, folder.0.path().join("roster.toml"));
    assert_eq!(config.data_dir, folder.0.path().join("data"));
    assert!(
        matches!(&config.database, Database::Sqlite(path) if *path == folder.0.path().join("standcall.db"))
    );
    assert_eq!(config.github.api_url.as_str(), "https://api.github.com/");
    assert_eq!(config.policies.base, Policy::default());
    assert!(config.matrix.is_none() && config.discord.is_none());
    assert!(!format!("{config:?}").contains("hunter2"));
}

#[test]
fn each_default_of_the_policy_reads_back_as_itself() {
    let mut typed = String::from("[policy]\n");
    for key in PolicyKeys::keys() {
        if let Example::Default(default) = key.example {
            typed += &*format!("{} = {}\n", key.name, default());
        }
    }
    assert_eq!(Config::load(file("", &typed).file()).unwrap().policies.base, Policy::default());
}

#[test]
fn later_repos_entries_win_and_leave_other_keys_alone() {
    let folder = file(
        "",
        "[policy]\nsettle = '1s'\nnotify = 'both'\n\
         [[repos]]\nmatch = 'acme/*'\nrequired_approvals = 2\ndry_run = true\n\
         [[repos]]\nmatch = ['acme/api', 'acme/db']\nrequired_approvals = 3",
    );
    let policies = Config::load(folder.file()).unwrap().policies;
    let api = policies.of(&"Acme/API".into(), None);
    assert_eq!((api.required_approvals, api.dry_run, api.notify), (3, true, Notify::Both));
    assert_eq!(api.settle, Duration::from_secs(1));
    assert_eq!(policies.of(&"acme/web".into(), None).required_approvals, 2);
    assert_eq!(policies.of(&"other/web".into(), None), policies.base);
}

#[test]
fn a_file_as_people_type_it_reads_like_a_clean_one() {
    let text = format!(
        "\u{feff}{TOKEN}listen = ' localhost:9000 '\noperators = '@Ada'\n{GITHUB}\
         api_url = 'https://git.example.org/api/v3/'\n[discord]\ntoken = 'Bot abc '\n\
         [policy]\nstale = ' Head'\ncheck_run = 'REPORT'\nmax_pings = '3'\ndry_run = 'True'\nhorizon = '1 Day'\n"
    );
    let config = Config::load(Folder::with(&text.replace('\n', "\r\n")).file()).unwrap();
    let policy = &config.policies.base;
    assert_eq!((config.listen.port(), &config.operators[..]), (9000, &["Ada".into()][..]));
    assert_eq!(config.github.api_url.as_str(), "https://git.example.org/api/v3");
    assert_eq!(config.discord.unwrap().token.expose_secret(), "abc");
    assert_eq!((policy.stale, policy.check_run), (StaleWhen::Head, CheckRun::Report));
    assert_eq!((policy.max_pings, policy.dry_run, policy.horizon), (3, true, Duration::from_hours(24)));
}

#[test]
fn secrets_come_from_the_environment_or_a_file() {
    let folder =
        file("database = { file = 'url' }", "client_id = 'Iv1'\nclient_secret = { env = 'CARGO_PKG_NAME' }");
    fs::write(folder.0.path().join("url"), "postgresql://u:p@db/standcall\r\n").unwrap();
    let config = Config::load(folder.file()).unwrap();
    assert_eq!(config.github.oauth.unwrap().client_secret.expose_secret(), "standcall");
    let Database::Postgres(url) = config.database else { panic!("not PostgreSQL") };
    assert_eq!(url.expose_secret(), "postgresql://u:p@db/standcall");
}

#[test]
fn every_fault_is_listed_with_its_line_and_fix() {
    let folder = file(
        "dry_run = true\nretention = '6M'",
        "client_id = 'Iv1'\n[policy]\nsetle = '1s'\ngrace = 10\nstale = 'always'\nmax_pings = 0\n\
         horizon = '2y'\nignore_authors = [\n  'ada',\n  'a b',\n]\n[[repos]]\ncolour = 1",
    );
    insta::assert_snapshot!(folder.error());
}

#[test]
fn an_entry_for_no_branch_is_refused() {
    let error = file("", "[[repos]]\nmatch = 'acme/api'\nbase = []\ndry_run = true").error();
    assert!(error.contains("is empty, so it matches nothing"), "{error}");
}

#[test]
fn no_error_shows_a_secret() {
    let pasted = format!("ghp_hunter2{}", "x".repeat(30));
    let cases = [
        file("database = 'mysql://u:hunter2@db'", ""),
        file("database = 'postgres://u:hunter2/@db:x/name'", ""),
        file("public_url = 'https://u:hunter2@example.org'", ""),
        file("admin_tokn = 'hunter2'", ""),
        file(&format!("listen = '{pasted}'"), ""),
        file("", "[discord]\ntoken = hunter2"),
        file("", "[discord]\ntoken = \"hunter2"),
        file("", "[discord]\ntoken = 'hunter2 hunter2'"),
        file("", "[discord]\ntoken = ['hunter2']"),
        file("", "[discord]\ntoken = { env = 'hunter2' }"),
        file("", "[discord]\ntoken = { value = 'hunter2' }"),
        file("", &format!("[discord]\ntoken = {{ file = '{pasted}' }}")),
        Folder::with(&format!("admin_token = 'hunter2'\n{GITHUB}")),
    ];
    for folder in cases {
        let error = folder.error();
        assert!(error.starts_with("standcall.toml:") && error.contains("\nFix: "), "{error}");
        assert!(!error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_key_that_cannot_sign_is_found_at_load() {
    let folder = file("", "");
    let cut = format!("{}\n-----END PRIVATE KEY-----\n", &PEM[..428]);
    let public = pem("PUBLIC", KEY.public_key().as_der().unwrap().as_ref());
    for pem in ["app.pem", &cut, &public] {
        fs::write(folder.0.path().join("app.pem"), pem).unwrap();
        assert!(folder.error().starts_with("standcall.toml:5: private_key is not a whole"), "{pem}");
    }
    fs::write(folder.0.path().join("app.pem"), PEM.replace('\n', "\\n")).unwrap();
    assert_eq!(Config::load(folder.file()).unwrap().github.private_key.expose_secret().trim(), PEM.trim());
}

#[test]
fn commands_need_only_their_own_keys() {
    let others = "[github]\nwebhook_secret = { env = 'STANDCALL_NEVER_SET' }";
    let folder = Folder::with(&format!("{TOKEN}listen = '0.0.0.0:9000'\n{others}"));
    assert_eq!(Endpoint::load(folder.file()).unwrap().url.as_str(), "http://127.0.0.1:9000/");

    let folder = Folder::with(&format!("database = 'sqlite:///var/lib/s.db'\n{others}"));
    assert!(
        matches!(Database::load(folder.file()), Ok(Database::Sqlite(path)) if path == Path::new("/var/lib/s.db"))
    );

    let error = Database::load(Folder::with("databse = 'postgres://db'").file()).unwrap_err();
    assert!(error.to_string().ends_with("did you mean `database`?"), "{error}");
}

#[test]
fn a_missing_huge_or_unreadable_file_says_so() {
    let error = Config::load(file("", "").file().with_extension("absent")).unwrap_err();
    assert!(error.is_missing() && error.to_string().contains("standcall init"));
    assert!(Folder::with(&"#".repeat(2 << 20)).error().contains("limit of 1 MiB"));
    assert!(file("roster = “people.toml”", "").error().contains("curly quotes"));
    assert!(Folder::with(&format!("a = {}", "[".repeat(100_000))).error().contains("not valid TOML"));
    assert!(
        Folder::with(&format!("{TOKEN}{}", GITHUB.replace("\"acme/*\"", "")))
            .error()
            .contains("allow is empty")
    );
}

#[test]
fn a_documented_default_is_what_leaving_the_key_out_means() {
    let defaults = |keys: Vec<&Key>| -> String {
        let line = |key: &Key| Some(format!("{} = {}\n", key.name, default_of(key)?));
        keys.into_iter().filter_map(line).collect()
    };
    let folder = file("", "");
    let left_out = format!("{:?}", Config::load(folder.file()).unwrap());
    let (top, github) = (defaults(keys::File::keys()), defaults(keys::GitHub::keys()));
    assert!(top.contains("retention") && github.contains("sweep_every"));
    fs::write(folder.file(), format!("{TOKEN}{top}{GITHUB}{github}")).unwrap();
    assert_eq!(format!("{:?}", Config::load(folder.file()).unwrap()), left_out);
}
