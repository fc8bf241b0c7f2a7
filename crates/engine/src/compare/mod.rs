//! Runs several algorithms and heuristics on the same boards.
mod report;

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use slidepdb_solver::SolveObserver;

use crate::method::{Guidance, Library, Method, Purpose, Tuning};
use crate::request::Setting;
use crate::{
    Algorithm, Answer, Call, Engine, Expected, HeuristicName, Instance, Limits, Named, Request, Result, Status,
    defaults,
};

/// Each method first searches this far without being measured, so that none pays for the process's start.
const WARMING_EXPANSIONS: u64 = 2000;

/// One search of a comparison. It serialises to the JSON line of `slidepdb compare`.
#[derive(Clone, Debug, Serialize)]
pub struct Run {
    /// The board's id.
    pub id: String,
    /// The algorithm's name.
    pub algorithm: &'static str,
    /// The heuristic's name. An uninformed algorithm has none.
    pub heuristic: Option<&'static str>,
    /// How far the search has come.
    pub status: Status,
    /// The number of moves in its solution.
    pub length: Option<usize>,
    /// Whether the solution is proven shortest.
    pub optimal: bool,
    /// The nodes whose children were tried.
    pub expanded: u64,
    /// The children made.
    pub generated: u64,
    /// The memory that a textbook algorithm's nodes took.
    pub peak_bytes: Option<u64>,
    /// The time spent searching.
    pub seconds: f64,
    /// The name of the algorithm that found the solution.
    pub method: Option<&'static str>,
    /// The weight of a weighted algorithm.
    pub weight: Option<f64>,
    /// The width of a beam that has a fixed one.
    pub beam_width: Option<usize>,
    /// What the input gives as the length, if the request names a column for that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<Expected>,
    /// Whether a limit has kept the search from what was asked.
    #[serde(skip)]
    pub has_hit_a_limit: bool,
}

/// One algorithm with one heuristic, over the boards of a comparison.
///
/// The means and the memory of all methods are over the same [`compared`](Self::compared) boards. Those are the boards
/// that every method has finished, leaving aside a method that has finished none; if there is no such board, all.
#[derive(Clone, Debug, Serialize)]
pub struct Means {
    /// The algorithm's name.
    pub algorithm: &'static str,
    /// The heuristic's name. An uninformed algorithm has none.
    pub heuristic: Option<&'static str>,
    /// The boards that were searched.
    pub boards: u64,
    /// The boards that got a solution.
    pub solved: u64,
    /// The boards whose solution is proven shortest.
    pub optimal: u64,
    /// The mean length of the solutions, if each compared board has one.
    pub length: Option<f64>,
    /// The mean number of nodes whose children were tried.
    pub expanded: f64,
    /// The mean number of children made.
    pub generated: f64,
    /// The most memory that a textbook algorithm's nodes took on any board.
    pub peak_bytes: Option<u64>,
    /// The mean time spent searching.
    pub seconds: f64,
    /// The boards whose search has ended before any limit.
    pub finished: u64,
    /// The boards that the means are over.
    pub compared: u64,
    /// Whether a limit has stopped it on a compared board, so that its counts, memory and time are lower bounds.
    pub stopped: bool,
    /// The weight of a weighted algorithm.
    pub weight: Option<f64>,
    /// The width of a beam that has a fixed one.
    pub beam_width: Option<usize>,
}

/// One method's sums over the boards.
#[derive(Clone, Copy, Default)]
struct Totals {
    boards: u64,
    finished: u64,
    solved: u64,
    optimal: u64,
    moves: usize,
    expanded: u64,
    generated: u64,
    peak_bytes: Option<u64>,
    time: Duration,
}

/// A comparison, to which boards are added one by one.
pub struct Comparison<'a> {
    engine: &'a Engine,
    limits: Limits,
    methods: Vec<Method>,
    /// How many weights and beam widths were given.
    weights: usize,
    beam_widths: usize,
    /// Each method's totals, kept apart by which methods have finished a board.
    totals: HashMap<Vec<bool>, Vec<Totals>>,
    /// The goal of the boards so far, in words.
    goal: Option<String>,
}

impl Engine {
    /// A comparison of each of `algorithms` with each of `heuristics`, beside which stand the request's algorithm and
    /// heuristic.
    ///
    /// The default algorithms are [`defaults::COMPARED`]. The default heuristics are `hamming` and `manhattan`, on
    /// rectangles `linear-conflict` too, and tables if the request names any. Each search has the request's limits, and
    /// by default [`defaults::COMPARE_TIME_LIMIT`].
    ///
    /// There is a method for each of `weights` and of `beam_widths` where the algorithm takes one. The request's own
    /// stand beside those.
    ///
    /// # Errors
    /// An algorithm does not take the request's variant, or a weight or a width is out of range.
    pub fn compare(
        &self,
        algorithms: &[Algorithm],
        heuristics: &[HeuristicName],
        weights: &[f64],
        beam_widths: &[usize],
    ) -> Result<Comparison<'_>> {
        let request = &self.request;
        let (mut weights, mut beam_widths) =
            ([weights, request.weight.as_slice()].concat(), [beam_widths, request.beam_width.as_slice()].concat());
        weights.iter().try_for_each(|&weight| request.check_tuning(Some(weight), None))?;
        beam_widths.iter().try_for_each(|&width| request.check_tuning(None, Some(width)))?;
        weights.sort_by(f64::total_cmp);
        weights.dedup();
        beam_widths.sort_unstable();
        beam_widths.dedup();
        let mut guidances: Vec<Guidance> =
            heuristics.iter().copied().chain(request.heuristic).map(Guidance::Named).collect();
        guidances.extend(request.own_heuristic.as_ref().map(|_| Guidance::Own));
        if guidances.is_empty() {
            guidances.extend([Guidance::Named(HeuristicName::Hamming), Guidance::MANHATTAN]);
            guidances.extend(request.is_plain().then_some(Guidance::Named(HeuristicName::LinearConflict)));
            guidances.extend(request.has_tables().then_some(Guidance::TABLES));
        }
        let (mut methods, algorithms) = (Vec::new(), [algorithms, request.algorithm.as_slice()].concat());
        for &algorithm in if algorithms.is_empty() { defaults::COMPARED } else { &algorithms } {
            let with_width = |&width| Tuning { beam_width: Some(width), weight: None };
            let mut tunings: Vec<_> = match algorithm {
                Algorithm::Beam => beam_widths.iter().map(with_width).collect(),
                _ if algorithm.is_weighted() => {
                    weights.iter().map(|&weight| Tuning { weight: Some(weight), beam_width: None }).collect()
                }
                _ => Vec::new(),
            };
            tunings.extend(tunings.is_empty().then(Tuning::default));
            let choose =
                |guidance, tuning| Method::choose(request, (algorithm, guidance, tuning), None, Purpose::Comparing);
            // An algorithm that is the solver's with tables has no other heuristic, unless it is weighted.
            let guidances = match choose(Guidance::TABLES, tunings[0]) {
                Ok(Method { library: Library::Solver(_), .. }) if !algorithm.is_weighted() => &[Guidance::TABLES],
                _ if algorithm.is_informed() => &guidances[..],
                _ => &guidances[..1],
            };
            for &guidance in guidances {
                methods.extend(tunings.iter().map(|&tuning| choose(guidance, tuning)).collect::<Result<Vec<_>>>()?);
            }
        }
        let limits = request.limits.or(Limits::default().time(Some(defaults::COMPARE_TIME_LIMIT)));
        let (weights, beam_widths) = (weights.len(), beam_widths.len());
        Ok(Comparison { engine: self, limits, methods, weights, beam_widths, totals: HashMap::new(), goal: None })
    }
}

impl Comparison<'_> {
    /// Searches `instance` with each method, and hands each run to `deliver`.
    ///
    /// # Errors
    /// The board is [invalid or unsolvable](crate::Error::is_of_one_board), it lacks the column that the request
    /// expects, a heuristic cannot be had, or `deliver` fails.
    pub fn add(
        &mut self,
        instance: &Instance,
        observer: &dyn SolveObserver,
        mut deliver: impl FnMut(Run) -> Result<()> + Send,
    ) -> Result<()> {
        let (engine, call) = (self.engine, Call { limits: self.limits, ..Call::default() });
        engine.require_column(std::slice::from_ref(instance))?;
        let (board, target) = engine.solvable(instance, observer)?;
        let reads = |setting| {
            setting == Setting::Expect
                || self.methods.iter().any(|one| one.reads(setting, &engine.request, board.size()))
        };
        engine.note_unread("these algorithms", reads, observer);
        for (setting, count) in [(Setting::Weight, self.weights), (Setting::BeamWidth, self.beam_widths)] {
            if count > 0 && !reads(setting) {
                engine.note_unused(setting.into(), "these algorithms", observer);
            }
        }
        self.goal = Some(match &self.goal {
            Some(known) if *known != target.name => "each board's own".into(),
            _ => target.name.clone(),
        });
        // A heuristic that is not for this board shows before any search.
        for guidance in self.methods.iter().filter_map(|method| method.guidance).filter(|&one| one != Guidance::TABLES)
        {
            engine.open_heuristic(Some(guidance), &target.puzzle, observer).map_err(|error| instance.locate(error))?;
        }
        let (prepared, mut runs) = ([engine.prepare(instance, target.clone())?], Vec::new());
        let ended = engine.request.threads.run(|| {
            for &method in self.methods.iter().filter(|_| self.totals.is_empty()) {
                let call = Call { limits: self.limits.at_most(WARMING_EXPANSIONS), ..call };
                engine.solve_with(&prepared, method, call, observer, &mut |_| Ok(()))?;
            }
            self.methods.iter().take_while(|_| !observer.is_cancelled()).try_for_each(|method| {
                engine.solve_with(&prepared, *method, call, observer, &mut |answer| {
                    answer.error.clone().map_or(Ok(()), Err)?;
                    engine.note_nearer_goal(instance, &target, Some(&answer), observer);
                    let factor = method.factor(&engine.request);
                    let answer = answer.without_fallback().expecting(engine.expected(instance)?, factor, observer);
                    runs.push(Totals::of(&answer));
                    deliver(Run::of(answer, *method, &engine.request))
                })
            })
        });
        // A board that an interrupt has kept from some methods counts only if there is no other.
        if runs.len() == self.methods.len() || self.totals.is_empty() && observer.is_cancelled() {
            let finished = runs.iter().map(|run| run.finished > 0).collect();
            let totals = self.totals.entry(finished).or_insert_with(|| vec![Totals::default(); runs.len()]);
            totals.iter_mut().zip(runs).for_each(|(totals, run)| *totals = totals.plus(run));
        }
        ended
    }

    /// The means of each method that has searched a board.
    pub fn means(&self) -> Vec<Means> {
        let all = (0..self.methods.len()).map(|method| {
            self.totals.values().filter_map(|totals| totals.get(method).copied()).fold(Totals::default(), Totals::plus)
        });
        let all: Vec<Totals> = all.take_while(|totals| totals.boards > 0).collect();
        let finishers: Vec<bool> = all.iter().map(|totals| totals.finished > 0).collect();
        let compared = self.totals.get(&finishers).unwrap_or(&all);
        let means = |((method, all), compared): ((&Method, &Totals), &Totals)| {
            let mean = |sum: f64| sum / compared.boards as f64;
            Means {
                algorithm: method.algorithm.name(),
                heuristic: method.guidance.map(Guidance::name),
                boards: all.boards,
                solved: all.solved,
                optimal: all.optimal,
                length: (compared.solved == compared.boards).then(|| mean(compared.moves as f64)),
                expanded: mean(compared.expanded as f64),
                generated: mean(compared.generated as f64),
                peak_bytes: compared.peak_bytes,
                seconds: mean(compared.time.as_secs_f64()),
                finished: all.finished,
                compared: compared.boards,
                stopped: compared.finished < compared.boards,
                weight: method.weight(&self.engine.request),
                beam_width: method.beam_width(&self.engine.request),
            }
        };
        self.methods.iter().zip(&all).zip(compared).map(means).collect()
    }
}

impl Totals {
    fn of(answer: &Answer) -> Self {
        Self {
            boards: 1,
            finished: u64::from(!answer.has_hit_a_limit()),
            solved: u64::from(answer.moves.is_some()),
            optimal: u64::from(answer.is_optimal()),
            moves: answer.length().unwrap_or(0),
            expanded: answer.expanded,
            generated: answer.generated,
            peak_bytes: answer.peak_bytes,
            time: answer.time,
        }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            boards: self.boards + other.boards,
            finished: self.finished + other.finished,
            solved: self.solved + other.solved,
            optimal: self.optimal + other.optimal,
            moves: self.moves + other.moves,
            expanded: self.expanded + other.expanded,
            generated: self.generated + other.generated,
            peak_bytes: self.peak_bytes.max(other.peak_bytes),
            time: self.time + other.time,
        }
    }
}

impl Run {
    fn of(answer: Answer, method: Method, request: &Request) -> Self {
        Self {
            algorithm: answer.algorithm.name(),
            heuristic: answer.heuristic,
            status: answer.status,
            length: answer.length(),
            optimal: answer.is_optimal(),
            expanded: answer.expanded,
            generated: answer.generated,
            peak_bytes: answer.peak_bytes,
            seconds: answer.time.as_secs_f64(),
            method: answer.method.map(Algorithm::name),
            weight: method.weight(request),
            beam_width: method.beam_width(request),
            has_hit_a_limit: answer.has_hit_a_limit(),
            expected: answer.expected,
            id: answer.subject.id,
        }
    }
}
