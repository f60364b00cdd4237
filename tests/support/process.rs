//! The real binary as a process of its own.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use regex::Regex;

use super::world::World;

/// Dropping it is `kill -9`.
pub struct Process {
    child: Child,
    log: PathBuf,
    /// Where it serves.
    pub url: String,
}

impl Process {
    /// It gets the world's webhooks from here on.
    pub async fn serve(world: &World, arguments: &[&str]) -> Self {
        let mut command = world.command();
        command.arg("serve").args(arguments);
        let mut process = Self::spawn(command, world.dir().join(format!("{:x}.log", fastrand::u64(..))));
        process.url = process.printed(r"is serving at (http://[0-9.:]+)").await;
        world.github.send_webhooks_to(Some(process.url.clone()));
        process
    }

    pub fn spawn(mut command: Command, log: PathBuf) -> Self {
        let file = File::create(&log).unwrap();
        let child =
            command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        Self { child, log, url: String::new() }
    }

    /// Waits for output that matches, and gives its first group.
    pub async fn printed(&mut self, pattern: &str) -> String {
        let pattern = Regex::new(pattern).unwrap();
        for _ in 0..6000 {
            let (ended, log) = (self.child.try_wait().unwrap(), self.log());
            if let Some(found) = pattern.captures(&log) {
                return found[1].to_owned();
            }
            assert!(ended.is_none(), "it ended:\n{log}");
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        panic!("it never printed {pattern}:\n{}", self.log())
    }

    /// A line of its status in /proc, such as `VmRSS`, in MiB.
    pub fn memory(&self, key: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with(key)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
    }

    /// In steps of ten milliseconds.
    pub fn processor_time(&self) -> Duration {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.child.id())).unwrap();
        let ticks = stat.rsplit(')').next().unwrap().split_whitespace().skip(11).take(2);
        Duration::from_millis(10 * ticks.map(|tick| tick.parse::<u64>().unwrap()).sum::<u64>())
    }

    /// Returns once it has used next to no processor time for a second and a half.
    pub async fn rest(&self) {
        loop {
            let before = self.processor_time();
            tokio::time::sleep(Duration::from_millis(1500)).await;
            if self.processor_time() <= before + Duration::from_millis(10) {
                return;
            }
        }
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// Sends SIGTERM, and gives how it ended and all that it printed.
    pub async fn terminate(mut self) -> (ExitStatus, String) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -TERM {}", self.child.id())])
                .status()
                .unwrap()
                .success()
        );
        tokio::task::spawn_blocking(move || (self.child.wait().unwrap(), self.log())).await.unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
