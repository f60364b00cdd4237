//! What `/metrics` shows. No label holds a name, so it tells an outsider nothing about anybody.

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use tokio::time::Instant;

type Labels = Vec<(&'static str, String)>;

/// One metric, with a value for each value of its one label.
#[derive(Clone)]
pub struct By<M> {
    label: &'static str,
    family: Family<Labels, M>,
}

impl<M: Default + Clone> By<M> {
    pub fn of(&self, value: impl ToString) -> M {
        self.family.get_or_create(&vec![(self.label, value.to_string())]).clone()
    }
}

/// In seconds. No call to a provider outlasts the last.
const BUCKETS: [f64; 9] = [0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 15.0];

/// Times and counts the calls to one provider. The default one is shown nowhere.
#[derive(Clone)]
pub struct Meter {
    provider: String,
    seconds: Histogram,
    failures: Family<Labels, Counter>,
}

impl Default for Meter {
    fn default() -> Self {
        Self { provider: String::new(), seconds: histogram(), failures: Family::default() }
    }
}

impl Meter {
    /// `failure` is one of a few fixed words, and never the provider's own.
    pub fn note(&self, began: Instant, failure: Option<impl ToString>) {
        self.seconds.observe(began.elapsed().as_secs_f64());
        if let Some(cause) = failure {
            let labels = vec![("provider", self.provider.clone()), ("cause", cause.to_string())];
            self.failures.get_or_create(&labels).inc();
        }
    }
}

fn histogram() -> Histogram {
    Histogram::new(BUCKETS)
}

pub struct Metrics {
    pub webhooks: By<Counter>,
    pub reads: By<Counter>,
    pub disagreements: By<Counter>,
    pub messages: By<Counter>,
    pub failed_jobs: Counter,
    pub pulls: By<Gauge>,
    pub findings: By<Gauge>,
    pub jobs_due: By<Gauge>,
    pub quota: By<Gauge>,
    pub problems: Gauge,
    pub paused: Gauge,
    pub leading: Gauge,
    pub swept_at: Gauge,
    call_seconds: Family<Labels, Histogram>,
    call_failures: Family<Labels, Counter>,
    registry: Registry,
}

impl Metrics {
    pub fn new() -> Self {
        let mut registry = Registry::with_prefix("standcall");
        let call_seconds: Family<Labels, Histogram> = Family::new_with_constructor(histogram);
        registry.register(
            "provider_call_seconds",
            "How long calls to GitHub and chat take",
            call_seconds.clone(),
        );
        macro_rules! metric {
            ($kind:ty, $name:literal by $label:literal, $help:literal) => {
                By { label: $label, family: metric!(Family<Labels, $kind>, $name, $help) }
            };
            ($kind:ty, $name:literal, $help:literal) => {{
                let metric = <$kind>::default();
                registry.register($name, $help, metric.clone());
                metric
            }};
        }
        Self {
            webhooks: metric!(Counter, "webhooks" by "status", "Webhooks, by the status of the answer"),
            reads: metric!(Counter, "reads" by "result", "Reads of one pull request"),
            disagreements: metric!(Counter, "github_disagreements" by "github", "Times that GitHub's review decision came to differ from Standcall's count"),
            messages: metric!(Counter, "audit_entries" by "outcome", "Entries written to the audit log"),
            failed_jobs: metric!(Counter, "failed_jobs", "Runs of background work that failed"),
            pulls: metric!(Gauge, "pulls" by "state", "Open pull requests"),
            findings: metric!(Gauge, "findings" by "kind", "Pull requests with a finding"),
            jobs_due: metric!(Gauge, "jobs_due" by "queue", "Work that is due and has not begun"),
            quota: metric!(Gauge, "github_points_left" by "installation", "GraphQL points left this hour"),
            problems: metric!(Gauge, "problems", "Faults that the status page lists"),
            paused: metric!(Gauge, "paused", "Whether sending is paused"),
            leading: metric!(Gauge, "leading", "Whether this replica is connected to chat"),
            swept_at: metric!(Gauge, "last_sweep_timestamp_seconds", "When GitHub last answered a sweep"),
            call_seconds,
            call_failures: metric!(Family<Labels, Counter>, "provider_failures", "Calls to GitHub and chat that failed"),
            registry,
        }
    }

    pub fn meter(&self, provider: impl ToString) -> Meter {
        let provider = provider.to_string();
        let seconds = self.call_seconds.get_or_create_owned(&vec![("provider", provider.clone())]);
        Meter { provider, seconds, failures: self.call_failures.clone() }
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        encode(&mut text, &self.registry).expect("a string can be written to");
        text
    }
}
