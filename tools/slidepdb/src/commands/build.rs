//! `slidepdb build`
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use slidepdb_pdb::internal::OvershootFlags;
use slidepdb_pdb::{Builder, Compression, Encoding, Error, Kind, Partition, Pattern, Store, TableSet, TableSpec};
use slidepdb_puzzle::{Goal, Size};
use slidepdb_research::Collection;
use slidepdb_research::Sources;

use crate::arguments::{GoalArgument, parse_memory, parse_seconds};
use crate::console::{Console, say};
use crate::exit::{Status, usage};
use crate::output::{Format, Output, bytes, file_record, hash};

/// Build the tables of a partition, or one table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  slidepdb build 7-8
  slidepdb build 6-6-6-6 --out tables --all --zstd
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
    /// The folder for a partition's files, or the file for one table [default: the store]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// With --out, write the tables for every goal and start, as the store gets them
    #[arg(long, conflicts_with = "tiles")]
    all: bool,
    /// For 5x5, also store the patterns from which hard boards choose their partitions
    #[arg(long, conflicts_with_all = ["tiles", "out"])]
    library: bool,
    /// zero-aware or classic
    #[arg(long, default_value_t)]
    kind: Kind,
    /// bit, nibble or byte [default: bit, or byte for a classic table]
    #[arg(long)]
    encoding: Option<Encoding>,
    /// Compress the files, for keeping and sending
    #[arg(long, requires = "out")]
    zstd: bool,
    /// Leave the store's overshoot flags for the first solve that needs them
    #[arg(long, visible_alias = "no-move-words")]
    no_flags: bool,
    /// Refuse a build that needs more memory than this, such as 4G
    #[arg(long, value_name = "SIZE", value_parser = parse_memory)]
    memory: Option<u64>,
    /// How often a long build saves its state
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = parse_seconds)]
    checkpoint_every: Duration,
    /// Say what the build would take, and build nothing
    #[arg(long)]
    dry_run: bool,
}

struct Job {
    builder: Builder,
    path: PathBuf,
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let goal = arguments.goal.parse(arguments.size)?;
    let partitions = arguments.partitions(&goal)?;
    let store = arguments.out.is_none().then(Store::of_user).transpose()?;
    let outs = crate::files::numbered_folders(arguments.out.as_deref().unwrap_or(Path::new("")), partitions.len());
    let mut jobs: Vec<Job> = Vec::new();
    for (partition, out) in partitions.iter().zip(&outs) {
        let mut more = arguments.jobs(partition, &goal, store.as_ref(), out)?;
        more.retain(|job| jobs.iter().all(|known| known.path != job.path));
        jobs.extend(more);
    }
    let mut output = Output::new(format);
    if arguments.dry_run {
        jobs.iter().try_for_each(|job| print_plan(job, arguments.flag_bytes(job), &mut output))?;
    }
    // All of them first, so that the refusal does not come after hours.
    for job in jobs.iter().filter(|job| store.is_none() || !job.path.exists()) {
        job.builder.check(Some(&job.path))?;
    }
    if arguments.dry_run {
        return Ok(Status::Done);
    }

    let console = Console::catching_interrupts()?;
    for job in &jobs {
        let started = Instant::now();
        let built = match &store {
            Some(store) => store.build(&job.builder, &console).and_then(|table| {
                if !arguments.no_flags {
                    store.keep_flags(&table, &console)?;
                }
                Ok(table.info().clone())
            }),
            None => job.builder.build_file(&job.path, &console),
        };
        if matches!(built, Err(Error::Cancelled)) {
            say("note: the same command goes on from here");
        }
        let (info, seconds) = (built?, started.elapsed().as_secs_f64());
        let mut record = file_record(&job.path, &info);
        record["seconds"] = json!(seconds);
        output.print(&record, || {
            let (size, hash) = (bytes(info.file_bytes()), hash(info.hash()));
            format!("{}: {} entries, {size}, hash {hash}, {seconds:.2} s", job.path.display(), info.entries())
        })?;
    }
    if arguments.out.is_some() && arguments.all {
        partitions.iter().zip(&outs).try_for_each(|(partition, folder)| TableSet::mark_folder(folder, partition))?;
    }
    Ok(Status::Done)
}

impl Arguments {
    fn partitions(&self, goal: &Goal) -> Result<Vec<Partition>> {
        match self.partition.as_deref().map(Path::new).filter(|path| Sources::is_collection(path)) {
            Some(path) => Ok(Collection::read(path, self.size)?.partitions().to_vec()),
            None => Ok(vec![self.partition(goal)?]),
        }
    }

    fn partition(&self, goal: &Goal) -> Result<Partition> {
        let text = self.partition.as_ref().or(self.tiles.as_ref());
        match (self.partition.as_deref().and_then(Partition::named), text, self.size) {
            (Some(named), _, Some(size)) if named.size() != size => {
                Err(usage(format!("{named} is for {}, not {size}", named.size())))
            }
            (Some(named), ..) => Ok(named),
            (None, Some(lists), Some(size)) => Ok(Partition::parse(&goal.board(size)?, lists)?),
            (None, None, Some(size)) => Ok(Partition::ladder(size)?.pop().expect("a ladder has a rung")),
            (None, _, None) => {
                let names = Partition::names().collect::<Vec<_>>().join(", ");
                Err(usage(format!("the named partitions are {names}; tile lists need --size")))
            }
        }
    }

    fn jobs(&self, partition: &Partition, goal: &Goal, store: Option<&Store>, out: &Path) -> Result<Vec<Job>> {
        let for_goal = partition.patterns_for(&goal.board(partition.size())?)?;
        let patterns: Vec<Pattern> = match (&self.tiles, store) {
            (Some(_), _) if for_goal.len() > 1 => {
                return Err(usage("--tiles takes one list; leave the flag out to build a partition"));
            }
            (Some(_), Some(_)) => for_goal.into_iter().map(Pattern::canonical).collect(),
            (_, None) if !self.all => for_goal,
            _ if self.library => partition.library_patterns()?,
            _ => partition.all_patterns(),
        };
        let job = |pattern| {
            let spec = TableSpec::new(pattern, self.kind, self.encoding.unwrap_or(self.kind.default_encoding()))?;
            let compression = if self.zstd { Compression::Zstd } else { Compression::None };
            let builder = Builder::new(spec).compression(compression).memory_limit(self.memory);
            let path = match store {
                Some(store) => store.table_path(spec),
                None if self.tiles.is_some() && !out.is_dir() => out.to_owned(),
                None => out.join(spec.file_name()),
            };
            Ok(Job { builder: builder.checkpoint_interval(self.checkpoint_every), path })
        };
        patterns.into_iter().map(job).collect()
    }

    /// What the job's overshoot flags take in the store.
    fn flag_bytes(&self, job: &Job) -> u64 {
        if self.out.is_none() && !self.no_flags { Store::flag_bytes(job.builder.spec()) } else { 0 }
    }
}

fn print_plan(job: &Job, flag_bytes: u64, output: &mut Output) -> std::io::Result<()> {
    let mut plan = job.builder.plan();
    if flag_bytes > 0 {
        let (memory, time) = OvershootFlags::cost_to_build(job.builder.spec());
        (plan.memory, plan.disk, plan.time) = (plan.memory.max(memory), plan.disk + flag_bytes, plan.time + time);
    }
    let seconds = plan.time.as_secs_f64();
    let record = json!({
        "file": job.path.to_string_lossy(),
        "entries": plan.entries,
        "memory": plan.memory,
        "disk": plan.disk,
        "seconds": seconds,
    });
    output.print(&record, || {
        let (memory, disk) = (bytes(plan.memory), bytes(plan.disk));
        format!(
            "{}: {} entries, {memory} of memory, {disk} of disk, about {seconds:.1} s",
            job.path.display(),
            plan.entries
        )
    })
}
