//! Runs several algorithms and heuristics on the same boards.
use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use slidepdb_solver::SolveObserver;

use crate::chart::{Bar, Bars, draw_bars};
use crate::method::{Guidance, Method};
use crate::text::{bytes, marked, short};
use crate::{
    Algorithm, Answer, Call, Engine, HeuristicName, Instance, Limits, Named, Result, Status, Tabulation, defaults,
};

/// One search of a comparison. It serialises to the JSON line of `slidepdb compare`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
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
    /// Whether a limit has kept the search from what was asked.
    #[serde(skip)]
    pub has_hit_a_limit: bool,
}

/// One algorithm with one heuristic, over the boards of a comparison.
///
/// The means and the memory of all methods are over the same [`compared`](Self::compared) boards. Those are the boards
/// that every method has finished, leaving aside a method that has finished none; if there is no such board, all.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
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
    /// # Errors
    /// An algorithm does not take the request's variant.
    pub fn compare(&self, algorithms: &[Algorithm], heuristics: &[HeuristicName]) -> Result<Comparison<'_>> {
        let request = &self.request;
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
            // Here `ida` is always the textbook's, so that only the heuristic differs between its rows.
            let has_width = algorithm == Algorithm::Beam && request.beam_width.is_some();
            let is_solvers = request.is_plain() && algorithm != Algorithm::Ida && !has_width;
            match Method::on_solver(algorithm, Guidance::TABLES).filter(|_| is_solvers) {
                Some(method) => methods.push(method),
                None => {
                    for &guidance in guidances.iter().take(if algorithm.is_informed() { usize::MAX } else { 1 }) {
                        methods.push(Method::in_textbook(algorithm, guidance)?);
                    }
                }
            }
        }
        let limits = request.limits.or(Limits::default().time(Some(defaults::COMPARE_TIME_LIMIT)));
        Ok(Comparison { engine: self, limits, methods, totals: HashMap::new(), goal: None })
    }
}

impl Comparison<'_> {
    /// Searches `instance` with each method, and hands each run to `deliver`.
    ///
    /// # Errors
    /// The board is [invalid or unsolvable](crate::Error::is_of_one_board), a heuristic cannot be had, or `deliver`
    /// fails.
    pub fn add(
        &mut self,
        instance: &Instance,
        observer: &dyn SolveObserver,
        mut deliver: impl FnMut(Run) -> Result<()> + Send,
    ) -> Result<()> {
        let (engine, call) = (self.engine, Call { limits: self.limits, ..Call::default() });
        let (board, target) = engine.solvable(instance, observer)?;
        let reads = |setting| self.methods.iter().any(|method| method.reads(setting, &engine.request, board.size()));
        engine.note_unread("these algorithms", reads, observer);
        self.goal = Some(match &self.goal {
            Some(known) if *known != target.name => "each board's own".into(),
            _ => target.name.clone(),
        });
        let mut runs = Vec::new();
        let ended = engine.request.threads.run(|| {
            self.methods.iter().take_while(|_| !observer.is_cancelled()).try_for_each(|method| {
                engine.solve_group(&[(instance, target.clone())], *method, call, observer, &mut |answer| {
                    answer.error.clone().map_or(Ok(()), Err)?;
                    runs.push(Totals::of(&answer));
                    deliver(Run::of(answer))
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
            }
        };
        self.methods.iter().zip(&all).zip(compared).map(means).collect()
    }

    /// The number of boards and their goal, in words.
    pub fn title(&self) -> String {
        let goal = self.goal.clone().unwrap_or_else(|| self.engine.goal_name());
        match self.means().first().map_or((0, 0), |means| (means.compared, means.boards)) {
            (_, 1) => format!("One board, goal {goal}"),
            (compared, boards) if compared == boards => format!("Means over {boards} boards, goal {goal}"),
            (compared, boards) => format!("Means over the same {compared} of {boards} boards, goal {goal}"),
        }
    }

    /// A line for each method, with the notes on them.
    pub fn table(&self) -> Tabulation {
        let header = [
            "algorithm",
            "heuristic",
            "finished",
            "length",
            "optimal",
            "expanded",
            "generated",
            "peak memory",
            "seconds",
        ];
        let notes = [vec![format!("{}.", self.title())], self.notes()].concat();
        Tabulation { notes, ..Tabulation::new(&header, 2, self.means().iter().map(cells)) }
    }

    /// What a reader must know of the means, where limits have stopped searches. Each is a sentence.
    fn notes(&self) -> Vec<String> {
        let means = self.means();
        let left_out = means.first().map_or(0, |means| means.boards - means.compared);
        let boards = if left_out == 1 { "1 board is".into() } else { format!("{left_out} boards are") };
        let notes = [
            (left_out > 0).then(|| {
                format!("{boards} left out of all means, since not every method has finished; the rest may be easier.")
            }),
            means.iter().any(|means| means.stopped).then(|| "A figure after > is the work until a limit.".into()),
        ];
        notes.into_iter().flatten().collect()
    }

    /// The boards that each method has finished, and the means, as bar charts in SVG.
    pub fn plot(&self) -> String {
        let means = self.means();
        let label = |means: &Means| {
            let heuristic = means.heuristic.map(|name| format!(" {name}")).unwrap_or_default();
            format!("{}{heuristic}{}", means.algorithm, if means.optimal == means.boards { " *" } else { "" })
        };
        let finished = |means: &Means| Bar {
            value: Some(means.finished as f64),
            label: format!("{} of {}", means.finished, means.boards),
            is_lower_bound: false,
        };
        let length = |means: &Means| Bar {
            value: means.length,
            label: means.length.map_or("stopped".into(), short),
            is_lower_bound: false,
        };
        let work = |name, value: fn(&Means) -> Option<f64>, write: fn(f64) -> String| {
            let bar = |means: &Means| Bar {
                value: value(means),
                label: value(means).map_or("not measured".into(), |value| marked(write(value), means.stopped)),
                is_lower_bound: means.stopped,
            };
            Bars { name, bars: means.iter().map(bar).collect(), most: None }
        };
        let boards = means.first().map(|means| means.boards as f64);
        let panels = [
            Bars { name: "boards finished", bars: means.iter().map(finished).collect(), most: boards },
            Bars { name: "length", bars: means.iter().map(length).collect(), most: None },
            work("expanded", |means| Some(means.expanded), short),
            work("generated", |means| Some(means.generated), short),
            work("peak bytes", |means| means.peak_bytes.map(|count| count as f64), |count| bytes(count as u64)),
            work("seconds", |means| Some(means.seconds), short),
        ];
        let notes = [self.notes(), vec!["* marks a method whose solutions of all boards are proven optimal.".into()]];
        draw_bars(&self.title(), &means.iter().map(label).collect::<Vec<_>>(), &panels, &notes.concat())
    }
}

fn cells(means: &Means) -> Vec<String> {
    let mark = |figure| marked(figure, means.stopped);
    let optimal = match means.optimal {
        0 => "not proven".into(),
        all if all == means.boards => "yes".into(),
        some => format!("{some} of {}", means.boards),
    };
    vec![
        means.algorithm.into(),
        means.heuristic.unwrap_or_default().into(),
        format!("{} of {}", means.finished, means.boards),
        means.length.map_or("stopped".into(), short),
        optimal,
        mark(format!("{:.0}", means.expanded)),
        mark(format!("{:.0}", means.generated)),
        means.peak_bytes.map(|count| mark(bytes(count))).unwrap_or_default(),
        mark(format!("{:.4}", means.seconds)),
    ]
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
    fn of(answer: Answer) -> Self {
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
            has_hit_a_limit: answer.has_hit_a_limit(),
            id: answer.subject.id,
        }
    }
}
