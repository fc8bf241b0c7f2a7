//! `slidepdb build`
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use slidepdb_engine::text::{self, bytes, hash};
use slidepdb_engine::{BuildRequest, BuildStep, Encoding, Engine, Kind, Size, defaults};

use crate::arguments::{GoalArgument, ObjectiveArguments};
use crate::console::Console;
use crate::exit::Status;
use crate::output::{Format, Output, file_record};

/// Build the tables of a partition, or one table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidepdb build 7-8
  slidepdb build 6-6-6-6 --out tables --all --zstd
  slidepdb build --size 4x4 --metric multi
  slidepdb build --size 5x5 --tiles 3,4,8,9,13,14 --out corner.spdb")]
pub struct Arguments {
    /// A name such as 7-8 or 6-6-6-6, a .toml file of partitions, or with --size, tile lists such as 1-5/6-11 [default:
    /// one chosen for --size]
    #[arg(required_unless_present = "size", conflicts_with = "tiles")]
    partition: Option<String>,
    /// Width by height
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    /// Build the one table of these tiles of the goal
    #[arg(long, value_name = "LIST", requires = "size")]
    tiles: Option<String>,
    #[command(flatten)]
    goal: GoalArgument,
    #[command(flatten)]
    objective: ObjectiveArguments,
    /// The folder for a partition's files, or the file for one table [default: the store]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// With --out, write the tables for every goal and start, as the store gets them
    #[arg(long, conflicts_with = "tiles")]
    all: bool,
    /// zero-aware or classic
    #[arg(long, default_value_t)]
    kind: Kind,
    /// bit, nibble or byte [default: bit, or byte for a classic table]
    #[arg(long)]
    encoding: Option<Encoding>,
    /// Compress the files, for keeping and sending
    #[arg(long, requires = "out")]
    zstd: bool,
    /// Leave the store's move words and move pruning for the first solve that they pay for
    #[arg(long)]
    no_move_words: bool,
    /// Refuse a build that needs more memory than this, such as 4G
    #[arg(long, value_name = "SIZE", value_parser = text::parse_bytes)]
    memory: Option<u64>,
    #[arg(long, value_name = "SECONDS", value_parser = text::parse_seconds)]
    #[arg(help = format!(
        "How often a long build saves its state [default: {}]",
        defaults::BUILD_CHECKPOINT_EVERY.as_secs()
    ))]
    checkpoint_every: Option<Duration>,
    /// Say what the build would take, and build nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let mut request = arguments.goal.request(arguments.size)?;
    (request.kind, request.memory) = (arguments.kind, arguments.memory);
    arguments.objective.add_to(&mut request);
    let (console, mut output) = (Console::catching_interrupts(), Output::new(format));
    let plan = Engine::new(request)?.plan_build(&arguments.build_request(), &console)?;
    if arguments.dry_run {
        plan.steps().iter().try_for_each(|step| print_step(step, &mut output))?;
        plan.check()?;
        return Ok(Status::Done);
    }
    plan.run(&console, |path, info, time| {
        let (mut record, seconds) = (file_record(path, info), time.as_secs_f64());
        record["seconds"] = json!(seconds);
        Ok(output.print(&record, || {
            let (size, hash) = (bytes(info.file_bytes()), hash(info.hash()));
            format!("{}: {} entries, {size}, hash {hash}, {seconds:.2} s", path.display(), info.entries())
        })?)
    })?;
    Ok(Status::Done)
}

impl Arguments {
    fn build_request(&self) -> BuildRequest {
        let mut build = BuildRequest::default();
        (build.partition, build.tiles, build.out) = (self.partition.clone(), self.tiles.clone(), self.out.clone());
        (build.every_goal, build.no_move_words) = (self.all, self.no_move_words);
        (build.encoding, build.zstd, build.checkpoint_every) = (self.encoding, self.zstd, self.checkpoint_every);
        build
    }
}

fn print_step(step: &BuildStep, output: &mut Output) -> std::io::Result<()> {
    let (BuildStep { path, entries, memory, disk, .. }, seconds) = (step, step.time.as_secs_f64());
    let record =
        json!({"file": path.to_string_lossy(), "entries": entries, "memory": memory, "disk": disk, "seconds": seconds});
    output.print(&record, || {
        let (memory, disk) = (bytes(*memory), bytes(*disk));
        format!("{}: {entries} entries, {memory} of memory, {disk} of disk, about {seconds:.1} s", path.display())
    })
}
