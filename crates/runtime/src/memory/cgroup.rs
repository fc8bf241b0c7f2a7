//! The memory limits of Linux's control groups, which containers and Slurm jobs run in.
use std::fs;
use std::path::Path;

/// Where one version of control groups has its figures.
struct Version {
    /// Its folder within the mount point.
    folder: &'static str,
    limits: &'static [&'static str],
    usage: &'static str,
    /// The lines of `memory.stat` for the page cache, which counts as used but can be reclaimed.
    cache: [&'static str; 2],
}

const VERSION_1: Version = Version {
    folder: "memory",
    limits: &["memory.limit_in_bytes"],
    usage: "memory.usage_in_bytes",
    cache: ["total_active_file", "total_inactive_file"],
};
/// Above `memory.high` a process is not killed, but slowed down until it all but stops.
const VERSION_2: Version = Version {
    folder: "",
    limits: &["memory.max", "memory.high"],
    usage: "memory.current",
    cache: ["active_file", "inactive_file"],
};

/// The least that this process's group, or any group above it, has left. `None` if none has a limit.
pub(super) fn room() -> Option<u64> {
    room_within(Path::new("/sys/fs/cgroup"), &fs::read_to_string("/proc/self/cgroup").ok()?)
}

fn room_within(mount: &Path, membership: &str) -> Option<u64> {
    let of_line = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let version = match controllers {
            "" => VERSION_2,
            _ if controllers.split(',').any(|controller| controller == "memory") => VERSION_1,
            _ => return None,
        };
        // A container may see its own group at the mount point, and none of the folders of its path.
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        groups.filter_map(|group| version.room_of(&mount.join(version.folder).join(group))).min()
    };
    membership.lines().filter_map(of_line).min()
}

impl Version {
    fn room_of(&self, group: &Path) -> Option<u64> {
        let number = |name: &str| fs::read_to_string(group.join(name)).ok()?.trim().parse::<u64>().ok();
        let limit = self.limits.iter().filter_map(|name| number(name)).min()?;
        let statistics = fs::read_to_string(group.join("memory.stat")).unwrap_or_default();
        let fields = statistics.lines().filter_map(|line| line.split_once(' '));
        let cache =
            fields.filter(|(name, _)| self.cache.contains(name)).filter_map(|(_, bytes)| bytes.parse::<u64>().ok());
        Some(limit.saturating_sub(number(self.usage).unwrap_or(0).saturating_sub(cache.sum())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room_with(membership: &str, files: &[(&str, &str)]) -> Option<u64> {
        let mount = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = mount.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{content}\n")).unwrap();
        }
        room_within(mount.path(), membership)
    }

    #[test]
    fn the_tightest_group_counts_with_all_that_it_uses_but_its_page_cache() {
        let step = [("job/step/memory.max", "max"), ("job/step/memory.current", "100")];
        assert_eq!(room_with("0::/job/step", &step), None);
        let high = [&step[..], &[("job/step/memory.high", "900")]].concat();
        assert_eq!(room_with("0::/job/step", &high), Some(800));
        let statistics = "anon 1500\nfile 400\nshmem 100\nactive_file 100\ninactive_file 200";
        let job = [("job/memory.max", "2000"), ("job/memory.current", "1900"), ("job/memory.stat", statistics)];
        assert_eq!(room_with("0::/job/step", &[&high[..], &job].concat()), Some(400));
    }

    #[test]
    fn version_1_is_read_also_where_a_container_sees_only_its_own_group() {
        let files = [
            ("memory/memory.limit_in_bytes", "1000"),
            ("memory/memory.usage_in_bytes", "700"),
            ("memory/memory.stat", "inactive_file 1\ntotal_inactive_file 200"),
        ];
        assert_eq!(room_with("5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/", &files), Some(500));
    }
}
