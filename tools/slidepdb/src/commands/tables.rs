//! `slidepdb tables`
use anyhow::Result;
use serde_json::json;
use slidepdb_pdb::{Content, Error, FileInfo, Store, StoreEntry};

use crate::console::say;
use crate::exit::Status;
use crate::output::{Format, Output, bytes, hash};

/// List or clean the store
#[derive(clap::Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the store's files, judging each by its header
    List,
    /// Delete damaged and unfinished files, and files of move words, which no search reads
    Clean {
        /// Delete the tables and their overshoot flags too
        #[arg(long)]
        all: bool,
    },
}

pub fn run(arguments: &Arguments, format: Format) -> Result<Status> {
    let (store, mut output) = (Store::of_user()?, Output::new(format));
    let (mut files, mut total) = (0, 0);
    for mut entry in store.entries()? {
        if let Action::Clean { all } = arguments.action {
            if !all && is_worth_keeping(&entry) {
                entry.info = FileInfo::read_checked(&entry.path);
            }
            if (!all && is_worth_keeping(&entry)) || !store.remove(&entry)? {
                continue;
            }
        }
        let (state, info) = (state(&entry), entry.info.as_ref().ok());
        let record = json!({
            "file": entry.path.to_string_lossy(),
            "content": state,
            "bytes": entry.bytes,
            "hash": info.map(|info| hash(info.hash())),
        });
        let name = entry.path.file_name().unwrap_or_default().display();
        output.print(&record, || format!("{:>10}  {state:<15}  {name}", bytes(entry.bytes)))?;
        (files, total) = (files + 1, total + entry.bytes);
    }
    let verb = if matches!(arguments.action, Action::List) { "in" } else { "deleted from" };
    say(&format!("{files} files, {}, {verb} {}", bytes(total), store.folder().display()));
    Ok(Status::Done)
}

/// Sound tables and flags, and files that this release cannot judge.
fn is_worth_keeping(entry: &StoreEntry) -> bool {
    let is_spare = entry.info.as_ref().map_or_else(
        |error| matches!(error, Error::Damaged { .. }),
        |info| ![Content::Table, Content::LossyTable, Content::OvershootFlags].contains(&info.content()),
    );
    !entry.is_unfinished() && !is_spare
}

fn state(entry: &StoreEntry) -> String {
    match &entry.info {
        _ if entry.is_unfinished() => "unfinished".into(),
        Ok(info) => info.content().to_string(),
        Err(Error::Damaged { .. }) => "damaged".into(),
        Err(Error::LaterVersion { .. }) => "later version".into(),
        Err(_) => "unreadable".into(),
    }
}
