//! Runs and times other programs.
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

pub struct Run {
    pub output: String,
    /// For the whole process.
    pub seconds: f64,
    /// The processor's time for all its threads, in the system too. 0 where the system does not say.
    pub cpu_seconds: f64,
    /// The most resident memory, mapped files included. 0 where the system does not say.
    pub peak_gigabytes: f64,
}

impl Run {
    /// The number that each JSON line of the output has under `name`.
    pub fn column(&self, name: &str) -> Result<Vec<f64>> {
        let number = |line| {
            serde_json::from_str::<serde_json::Value>(line)?[name]
                .as_f64()
                .with_context(|| format!("no {name} in {line}"))
        };
        self.output.lines().map(number).collect()
    }
}

pub fn run(command: &mut Command) -> Result<Run> {
    run_allowing(command, &[0])
}

/// The command must end with one of these exit `statuses`.
pub fn run_allowing(command: &mut Command, statuses: &[i32]) -> Result<Run> {
    let (started, cpu_before) = (Instant::now(), cpu_seconds_of_children());
    let errors = tempfile::NamedTempFile::new()?;
    let mut child =
        command.stdout(Stdio::piped()).stderr(errors.reopen()?).spawn().with_context(|| format!("{command:?}"))?;
    let status_file = format!("/proc/{}/status", child.id());
    let watcher = std::thread::spawn(move || {
        let peak = || {
            let status = std::fs::read_to_string(&status_file).ok()?;
            let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
            std::thread::sleep(Duration::from_millis(50));
            kilobytes.trim_end_matches("kB").trim().parse::<f64>().ok()
        };
        std::iter::from_fn(peak).fold(0.0, f64::max) * 1024e-9
    });
    let mut output = String::new();
    child.stdout.take().context("no output")?.read_to_string(&mut output)?;
    let (status, seconds) = (child.wait()?, started.elapsed().as_secs_f64());
    let has_succeeded = status.code().is_some_and(|code| statuses.contains(&code));
    ensure!(has_succeeded, "{command:?} failed with {status}:\n{}", std::fs::read_to_string(&errors)?);
    Ok(Run {
        output,
        seconds,
        cpu_seconds: cpu_seconds_of_children() - cpu_before,
        peak_gigabytes: watcher.join().unwrap_or(0.0),
    })
}

/// The processor's time of all child processes that have ended.
fn cpu_seconds_of_children() -> f64 {
    let status = std::fs::read_to_string("/proc/self/stat").unwrap_or_default();
    // After the name, `cutime` and `cstime` are the 14th and 15th fields, in hundredths of a second.
    let fields = status.rsplit(')').next().unwrap_or_default().split_whitespace();
    fields.skip(13).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0
}

/// A build of the `slidepdb` command.
pub struct Program(PathBuf);

impl Program {
    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn beside_this() -> Result<Self> {
        Ok(Self(std::env::current_exe()?.with_file_name(format!("slidepdb{}", std::env::consts::EXE_SUFFIX))))
    }

    /// With JSON output, on `threads` threads and with `store`. `arguments` are split at spaces.
    pub fn command(&self, store: &Path, threads: usize, arguments: &str) -> Command {
        let mut command = Command::new(&self.0);
        command.env("SLIDEPDB_DIR", store).args(["--format", "json", "--threads", &threads.to_string()]);
        command.args(arguments.split(' '));
        command
    }
}

/// A [command](Program::command) of the program that stands beside this one.
pub fn slidepdb(store: &Path, threads: usize, arguments: &str) -> Result<Command> {
    Ok(Program::beside_this()?.command(store, threads, arguments))
}

pub fn processor() -> String {
    let cpus = sysinfo::RefreshKind::nothing().with_cpu(sysinfo::CpuRefreshKind::nothing());
    let system = sysinfo::System::new_with_specifics(cpus).ok();
    let brand = system.as_ref().and_then(|system| system.cpus().first()).map_or("unknown processor", |cpu| cpu.brand());
    // Virtual machines often hide the model's name, but not its numbers.
    let details = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let numbers = details.lines().filter(|line| line.starts_with("cpu family") || line.starts_with("model\t")).take(2);
    let numbers: String = numbers.map(|line| format!(", {}", line.replace(['\t', ':'], ""))).collect();
    format!("{brand}{numbers}, {} cores", rayon::current_num_threads())
}
