//! Clocks, and what the system says of a process.

use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::support::{Editor, Sandbox};

pub fn timed(action: impl FnOnce()) -> Duration {
    let started = Instant::now();
    action();
    started.elapsed()
}

pub fn median(mut samples: Vec<Duration>) -> Duration {
    samples.sort();
    samples[samples.len() / 2]
}

pub fn percentile_95(mut samples: Vec<Duration>) -> Duration {
    samples.sort();
    samples[samples.len() * 95 / 100]
}

/// The time from each edit that breaks or mends a name to the diagnostics that say so.
pub fn toggles(editor: &mut Editor<'_>, file: &str, name: &str, code: &str) -> Vec<Duration> {
    let broken = format!("{name}x");
    let mut toggle = |is_breaking: bool| {
        let (old, new) = if is_breaking { (name, &*broken) } else { (&*broken, name) };
        editor.replace(file, old, new);
        editor.wait(code, |editor| {
            let is_marked =
                editor.diagnostics.get(file)?.iter().any(|diagnostic| diagnostic["code"] == code);
            (is_marked == is_breaking).then_some(())
        });
    };
    (0..300).map(|count| timed(|| toggle(count % 2 == 0))).collect()
}

pub fn report(name: &str, time: Duration, reference: &Reference) {
    let ratio = reference.0.map(|ToolRun { tool, time: theirs, .. }| {
        format!("{:>9.0} times as fast as {tool}", theirs.div_duration_f64(time))
    });
    println!("  {name:52}{:>9.2} ms{}", time.as_secs_f64() * 1e3, ratio.unwrap_or_default());
}

/// What a reference tool took on the same files, if it could be measured.
pub struct Reference(Option<ToolRun>);

#[derive(Clone, Copy)]
struct ToolRun {
    tool: &'static str,
    time: Duration,
    peak_megabytes: f64,
}

impl Reference {
    pub const NONE: Self = Self(None);

    pub fn run(sandbox: &Sandbox, tool: &'static str, arguments: &[&str]) -> Self {
        let mut command = sandbox.command(tool);
        let errors = std::fs::File::create(sandbox.path(".errors")).unwrap();
        let started = Instant::now();
        let Ok(mut child) = command.args(arguments).stdout(Stdio::null()).stderr(errors).spawn()
        else {
            println!("  {tool} is not on the PATH, so there are no ratios");
            return Self::NONE;
        };
        let mut peak: f64 = 0.0;
        while child.try_wait().unwrap().is_none() {
            peak = peak.max(Usage::of(child.id()).peak_megabytes);
            std::thread::sleep(Duration::from_millis(2));
        }
        let time = started.elapsed();
        if sandbox.read(".errors").contains("Traceback") {
            println!("  {tool} crashes on these files, so there are no ratios");
            return Self::NONE;
        }
        report(tool, time, &Self::NONE);
        Self(Some(ToolRun { tool, time, peak_megabytes: peak }))
    }

    pub fn compare_memory(&self, megabytes: f64) {
        let ratio = self.0.map(|ToolRun { tool, peak_megabytes: theirs, .. }| {
            format!("{:>9.2} of {tool}'s {theirs:.0} MB", megabytes / theirs)
        });
        println!(
            "  {:52}{megabytes:>9.1} MB{}",
            "peak memory of the server",
            ratio.unwrap_or_default()
        );
    }
}

/// Read from `/proc`, so all zero on other systems than Linux.
pub struct Usage {
    pub megabytes: f64,
    pub peak_megabytes: f64,
    pub busy: Duration,
}

impl Usage {
    pub fn of(process: u32) -> Self {
        let first_number = |text: &str| text.split_whitespace().next()?.parse::<u64>().ok();
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
        let size = |key: &str| {
            status.split_once(key).and_then(|(_, rest)| first_number(rest)).unwrap_or(0) as f64
                / 1024.0
        };
        let threads =
            std::fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
        let busy = threads.filter_map(|thread| {
            first_number(&std::fs::read_to_string(thread.path().join("schedstat")).ok()?)
        });
        Self {
            megabytes: size("VmRSS:"),
            peak_megabytes: size("VmHWM:"),
            busy: Duration::from_nanos(busy.sum()),
        }
    }
}
