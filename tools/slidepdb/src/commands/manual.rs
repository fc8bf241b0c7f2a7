//! `slidepdb completions` and `slidepdb man`
use std::io::{Write, stdout};

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;

use crate::exit::{Status, usage};

pub fn completions(mut program: Command, shell: Shell) -> Result<Status> {
    // Written straight to a closed pipe, the script would be a panic.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "slidepdb", &mut script);
    stdout().write_all(&script)?;
    Ok(Status::Done)
}

pub fn page(mut program: Command, command: Option<&str>) -> Result<Status> {
    program.build();
    let subject = match command {
        Some(name) => {
            program.find_subcommand(name).ok_or_else(|| usage(format!("there is no command {name}")))?.clone()
        }
        None => program,
    };
    clap_mangen::Man::new(subject).render(&mut stdout())?;
    Ok(Status::Done)
}
