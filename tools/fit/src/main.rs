//! Fits the weights of the measure that guides the beam search on large boards. `docs/big-boards.md` has the method.
mod examples;
mod model;
mod optimiser;
mod parameters;

use std::collections::VecDeque;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use rayon::prelude::*;
use slidepdb_beam::Network;
use slidepdb_beam::weights::{self, MAX_SIDE, Weights};
use slidepdb_puzzle::{Random, Size};

use crate::examples::{Example, Lookahead, solve_random_board};
use crate::model::{add_gradient, evaluate};
use crate::optimiser::Optimiser;
use crate::parameters::Parameters;

/// The examples of one step.
const BATCH: usize = 64;
/// The rounds whose examples are drawn from, and how often each example is drawn on average.
const KEPT_ROUNDS: usize = 16;
const DRAWS: usize = 3;
/// The rounds over which the rate rises at first. It falls to nothing over all of them.
const WARM_UP_ROUNDS: f32 = 10.0;
/// The weight of an error that all boards of an example share. A beam only compares boards, but without it the
/// measure's scale would drift.
const LEVEL_WEIGHT: f32 = 0.15;
/// An error counts as at most this many moves.
const LARGEST_ERROR: f32 = 5.0;
/// The share of each round in the running mean of the parameters, which guides lookaheads and is written.
const ROUND_SHARE: f32 = 0.1;

/// Fits the weights of crates/beam/src/weights.bin.
#[derive(Parser)]
struct Setup {
    /// The file for the weights, which is written after each round
    out: PathBuf,
    /// A file of weights to go on from
    #[arg(long)]
    from: Option<PathBuf>,
    /// The rounds of solving boards and learning from them
    #[arg(long, default_value_t = 400)]
    rounds: usize,
    /// The boards of each round, by size; `any` is a new random size each round
    #[arg(long, default_value = "6x6:6,7x7:8,any:2", value_delimiter = ',', value_parser = parse_boards)]
    boards: Vec<(Option<Size>, u16)>,
    /// The first rounds' step for each weight
    #[arg(long, default_value_t = 2e-4)]
    rate: f32,
    /// The seed of the boards
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    lookahead: Lookahead,
}

fn parse_boards(text: &str) -> Result<(Option<Size>, u16)> {
    let (size, count) = text.split_once(':').context("write a size and a count, such as 6x6:8")?;
    let (size, count): (Option<Size>, u16) = ((size != "any").then(|| size.parse()).transpose()?, count.parse()?);
    ensure!(size.is_none_or(|size| size.width().max(size.height()) <= MAX_SIDE), "sides go up to {MAX_SIDE}");
    ensure!(count > 0, "a count is at least 1");
    Ok((size, count))
}

fn make_examples(setup: &Setup, weights: &Weights, random: &mut Random) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for &(size, count) in &setup.boards {
        let mut side = || (2 + random.below(MAX_SIDE)).min(MAX_SIDE);
        let network = Network::new(weights, size.map_or_else(|| Size::new(side(), side()), Ok)?)?;
        let mut streams: Vec<Random> = (0..count).map(|_| random.split()).collect();
        let solve = |random| solve_random_board(&network, setup.lookahead, random);
        examples.par_extend(streams.par_iter_mut().flat_map_iter(solve));
    }
    Ok(examples)
}

/// Adds the gradient of the errors in `example`, and returns their mean square about their mean.
fn learn(parameters: &Parameters, example: &Example, gradient: &mut Parameters) -> f32 {
    let evaluations: Vec<_> = example.iter().map(|(board, _)| evaluate(parameters, board)).collect();
    let errors: Vec<f32> = evaluations.iter().zip(example).map(|(one, (_, moves))| one.moves - moves).collect();
    let level = errors.iter().sum::<f32>() / errors.len() as f32;
    let bounded = |error: f32| error.clamp(-LARGEST_ERROR, LARGEST_ERROR);
    for (evaluation, error) in evaluations.iter().zip(&errors) {
        add_gradient(gradient, evaluation, bounded(error - level) + LEVEL_WEIGHT * bounded(level));
    }
    errors.iter().map(|error| (error - level).powi(2)).sum::<f32>() / errors.len() as f32
}

/// The gradient of the errors in `batch`, and the sum of what [`learn`] returns.
fn learn_batch(parameters: &Parameters, batch: &[&Example]) -> (Parameters, f32) {
    let learn_part = |part: &[&Example]| {
        let mut gradient = Parameters::zero();
        let squares: f32 = part.iter().map(|example| learn(parameters, example, &mut gradient)).sum();
        (gradient, squares)
    };
    let parts = batch.par_chunks(batch.len().div_ceil(rayon::current_num_threads())).map(learn_part);
    let sum = parts.reduce_with(|(mut gradient, squares), (other, more)| {
        gradient.add(&other, 1.0);
        (gradient, squares + more)
    });
    sum.expect("a batch has examples")
}

fn main() -> Result<()> {
    let setup = Setup::parse();
    let mut random = Random::new(setup.seed);
    let mut mean = match &setup.from {
        Some(path) => Parameters::from_numbers(&weights::read(&std::fs::read(path)?).context("not a file of weights")?),
        None => Parameters::untrained(&mut random),
    };
    let (mut optimiser, mut kept) = (Optimiser::new(mean.clone()), VecDeque::new());
    for round in 0..setup.rounds {
        kept.truncate(KEPT_ROUNDS - 1);
        kept.push_front(make_examples(&setup, &Weights::new(&mean.to_numbers()), &mut random)?);
        let share = (1.0 - round as f32 / setup.rounds as f32).min((round + 1) as f32 / WARM_UP_ROUNDS);
        let (steps, mut squares) = ((kept[0].len() * DRAWS).div_ceil(BATCH), 0.0);
        for _ in 0..steps {
            let draw = |_| {
                let examples: &Vec<Example> = &kept[random.below(kept.len())];
                &examples[random.below(examples.len())]
            };
            let (gradient, more) = learn_batch(&optimiser.parameters, &(0..BATCH).map(draw).collect::<Vec<_>>());
            optimiser.step(&gradient, share * setup.rate);
            squares += more;
        }
        mean.approach(&optimiser.parameters, ROUND_SHARE);
        std::fs::write(&setup.out, mean.to_numbers().into_iter().flat_map(i16::to_le_bytes).collect::<Vec<_>>())?;
        let error = (squares / (steps * BATCH) as f32).sqrt();
        println!("round {}: {} examples, error {error:.3} moves", round + 1, kept[0].len());
    }
    Ok(())
}
