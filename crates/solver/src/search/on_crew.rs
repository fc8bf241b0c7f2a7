//! A pass that a crew searches, a unit at a time.
use std::ops::RangeInclusive;
use std::time::Instant;

use super::{Resources, Search, with_later_iterations};
use crate::SolveError;
use crate::crew::{CrewState, Job, Returned, TaskQueue, Unit};
use crate::pass::{IterationPlan, LimitMonitor, Prefix};

/// Smaller iterations are over before their tasks would have come back.
pub(super) const CREW_EXPANSIONS: u64 = 3_000_000;
/// A unit's budget gives each slot about this many in an iteration, which keeps the wait for the last ones short.
const UNITS_PER_SLOT: u64 = 8;
/// A task costs its carrier about 3 ms, in which a worker expands this many nodes. So an iteration is quickest on the
/// square root of its cost, counted in these, and smaller units than this for each slot would leave the slots waiting.
const EXPANSIONS_PER_HANDOVER: u64 = 75_000;
const LEAST_BUDGET: u64 = 1_000_000;
/// The largest budget of a unit, which is about ten seconds' work.
const LARGEST_BUDGET: u64 = 250_000_000;
const PREFIXES_PER_UNIT: RangeInclusive<usize> = 32..=4096;

impl Search {
    /// Has the next pass of `round` searched below `prefixes`. It leaves in `round` what has not come back, which is
    /// nothing unless the search is stopped or fails.
    pub(super) fn run_pass_on_crew(
        &mut self,
        prefixes: Vec<Prefix>,
        round: &mut IterationPlan,
        crew: &CrewState<'_>,
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        let mut queue = TaskQueue::new(crew, prefixes);
        let mut result = crew.agree_on(&self.solution.tables);
        while result.is_ok() && !queue.is_settled() && !self.solution.stopped {
            result = self.exchange(&mut queue, round, crew.slots() as u64, resources, monitor);
            if self.solution.is_optimal() && !resources.options.full_iteration {
                return result;
            }
            self.solution.stopped = !queue.is_settled() && self.must_stop(resources.options, monitor);
            let is_time_to_save = self.next_save(resources).is_some_and(|time| time <= Instant::now());
            if is_time_to_save || self.solution.stopped || result.is_err() {
                round.prefixes = Some(queue.unsettled().cloned().collect());
            }
            if is_time_to_save || result.is_err() {
                self.save(round, resources);
            }
        }
        result
    }

    fn exchange(
        &mut self,
        queue: &mut TaskQueue<'_, Prefix>,
        round: &mut IterationPlan,
        slots: u64,
        resources: Resources<'_>,
        monitor: &LimitMonitor<'_>,
    ) -> Result<(), SolveError> {
        let plan = self.plan_pass(round, resources.options);
        let slots = slots.min((round.cost / EXPANSIONS_PER_HANDOVER).isqrt()).max(1);
        let budget = (round.cost / (UNITS_PER_SLOT * slots)).max(EXPANSIONS_PER_HANDOVER * slots);
        queue.send(slots as usize, PREFIXES_PER_UNIT, |prefixes| {
            Job::Unit(Box::new(Unit {
                start: self.endpoints.start.to_string(),
                goal: self.endpoints.goal.to_string(),
                sums: self.sum_names(),
                tables: self.solution.tables.clone(),
                pruning: round.pruning,
                foreseen: with_later_iterations(round.cost),
                plan: plan.clone(),
                prefixes: prefixes.to_vec(),
                budget: budget.clamp(LEAST_BUDGET, LARGEST_BUDGET),
            }))
        })?;
        queue.receive(|prefixes, returned| {
            let Returned::Unit(outcome) = returned else { return Err(Returned::unreadable()) };
            let untouched = prefixes.get(outcome.begun..).ok_or_else(Returned::unreadable)?;
            self.count(outcome.counts);
            monitor.should_stop_after(outcome.counts.expanded);
            self.record_of_pass(round, outcome.solution.map(Vec::from), resources.options)?;
            Ok([&outcome.unfinished, untouched].concat())
        })
    }
}
