//! Kills a process, and all that it started.

/// Kills the process group that `leader` leads or led.
#[cfg(unix)]
pub(super) fn group(leader: u32) {
    if let Some(group) = pid(leader) {
        _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
}

/// Other systems have no process groups, and `tree` reaches all that can be reached.
#[cfg(not(unix))]
pub(super) fn group(_leader: u32) {}

/// Kills a process that has not been waited for, and its descendants.
#[cfg(unix)]
pub(super) fn tree(root: u32) {
    use rustix::process::{Signal, kill_process};
    let signal = |id, signal| _ = pid(id).map(|id| kill_process(id, signal));
    // A stopped process starts no other while its children are being looked for.
    signal(root, Signal::STOP);
    let mut others = processes_with_parents();
    let mut pending = vec![root];
    while let Some(next) = pending.pop() {
        let children = others.extract_if(.., |(_, parent)| *parent == next);
        pending.extend(children.map(|(child, _)| child));
        signal(next, Signal::KILL);
    }
}

#[cfg(not(unix))]
pub(super) fn tree(root: u32) {
    let arguments = ["/T", "/F", "/PID", &root.to_string()];
    _ = std::process::Command::new("taskkill").args(arguments).output();
}

#[cfg(unix)]
fn pid(id: u32) -> Option<rustix::process::Pid> {
    rustix::process::Pid::from_raw(id.try_into().ok()?)
}

/// Each process with its parent.
#[cfg(target_os = "linux")]
fn processes_with_parents() -> Vec<(u32, u32)> {
    let read = |entry: std::fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        // The name in brackets may hold anything. The state and the parent follow it.
        Some((id, stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?))
    };
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

#[cfg(all(unix, not(target_os = "linux")))]
fn processes_with_parents() -> Vec<(u32, u32)> {
    let listing =
        std::process::Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
    let read = |line: &str| {
        let (id, parent) = line.trim().split_once(' ')?;
        Some((id.parse().ok()?, parent.trim().parse().ok()?))
    };
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listing).lines().filter_map(read).collect()
}
