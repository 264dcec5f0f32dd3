//! Ends a process that leads a group of its own, and all that it started.

/// `is_running` says that the leader has not been waited for, so that its id is still its own.
#[cfg(unix)]
pub(super) fn family(leader: u32, is_running: bool) {
    use rustix::process::{Pid, Signal, kill_process, kill_process_group};
    let pid = |id: u32| Pid::from_raw(id.try_into().ok()?);
    // A descendant that left the group can be found only while its parents live.
    let descendants = if is_running { descendants(leader) } else { Vec::new() };
    if let Some(group) = pid(leader) {
        let _ = kill_process_group(group, Signal::KILL);
    }
    for descendant in descendants.into_iter().filter_map(pid) {
        let _ = kill_process(descendant, Signal::KILL);
    }
}

/// Finds none on a system without `/proc`.
#[cfg(unix)]
fn descendants(ancestor: u32) -> Vec<u32> {
    let parentage = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.ok()?;
        let id: u32 = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read_to_string(entry.path().join("stat")).ok()?;
        // The name in brackets may hold anything. The state and the parent follow it.
        let parent: u32 = stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
        Some((id, parent))
    };
    let mut unclaimed: Vec<_> =
        std::fs::read_dir("/proc").into_iter().flatten().filter_map(parentage).collect();
    let (mut found, mut pending) = (Vec::new(), vec![ancestor]);
    while let Some(next) = pending.pop() {
        for (child, _) in unclaimed.extract_if(.., |(_, parent)| *parent == next) {
            found.push(child);
            pending.push(child);
        }
    }
    found
}

#[cfg(not(unix))]
pub(super) fn family(leader: u32, is_running: bool) {
    if is_running {
        let arguments = ["/T", "/F", "/PID", &leader.to_string()];
        let _ = std::process::Command::new("taskkill").args(arguments).output();
    }
}
