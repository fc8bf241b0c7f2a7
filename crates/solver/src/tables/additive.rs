//! Opens the additive tables of a partition.
use std::sync::Arc;
use std::time::Duration;

use slidepdb_pdb::{Builder, Error, Store, Table, TableSet, TableSpec, View, open_tables};
use slidepdb_puzzle::Board;

use super::Opener;
use super::contents::Key;
use crate::Options;
use crate::kernel::table_sum::{SumName, TableSum, Term};

/// A partition laid over a goal, before its tables are opened.
#[derive(Clone)]
pub(super) struct SumPlan {
    terms: Vec<TermPlan>,
}

#[derive(Clone)]
struct TermPlan {
    view: View,
    spec: TableSpec,
    given: Option<Arc<Table>>,
}

impl SumPlan {
    /// The plans of each of `sets` for `goal`, with their reflections unless `options` leave those out.
    pub fn all(sets: &[TableSet], goal: &Board, options: &Options) -> Result<Vec<Self>, Error> {
        let mut plans = Vec::new();
        for set in sets {
            let term = |view: View| {
                let (given, kind) = (set.table_for(&view).cloned(), options.kind);
                let built = || TableSpec::new(view.pattern(), kind, kind.default_encoding());
                Ok(TermPlan { spec: given.as_ref().map_or_else(built, |table| Ok(table.spec()))?, view, given })
            };
            for views in set.covering_views(goal)?.into_iter().take(if options.no_reflection { 1 } else { 2 }) {
                plans.push(Self { terms: views.into_iter().map(term).collect::<Result<_, Error>>()? });
            }
        }
        Ok(plans)
    }

    /// What a checkpoint calls its sum.
    pub fn name(&self) -> SumName {
        self.terms.iter().map(|term| (term.spec.identity(), term.view.tiles().to_vec())).collect()
    }
}

impl Opener<'_> {
    /// How long opening `plans` would take, or `None` if their tables do not fit in memory, or cannot be had.
    pub(super) fn time_to_open(&self, plans: &[SumPlan]) -> Option<Duration> {
        let missing = self.missing_tables(plans);
        if missing.is_empty() {
            return Some(Duration::ZERO);
        }
        let room = self.room().checked_sub(missing.iter().map(|spec| spec.bytes()).sum())?;
        let time_to_build = |spec| {
            let (plan, is_made) =
                (Builder::new(spec).plan(), self.store_for(spec).is_none_or(|store| store.makes(spec)));
            (is_made && plan.memory <= room + plan.disk + self.cache.reserve()).then_some(plan.time)
        };
        missing.into_iter().filter(|&spec| !self.is_in_store(spec)).map(time_to_build).sum()
    }

    /// Opens or builds the tables of `plans`.
    pub(super) fn open_sums(&self, plans: &[SumPlan]) -> Result<Vec<TableSum>, Error> {
        let missing = self.missing_tables(plans);
        if !missing.is_empty() {
            let building =
                missing.iter().filter(|&&spec| !self.is_in_store(spec)).map(|&spec| Builder::new(spec).plan());
            let building = building.map(|plan| plan.memory - plan.disk).max().unwrap_or(0);
            self.make_room(building + missing.iter().map(|spec| spec.bytes()).sum::<u64>());
            open_tables(&missing, self.cache.store.as_ref(), self.memory(), self.observer, |table| {
                let (spec, bytes) = (table.spec(), table.bytes().len() as u64);
                self.keep(Key::Table(spec), table, bytes);
            })?;
        }
        let term = |TermPlan { view, spec, given }: &TermPlan| {
            let table = given.clone().or_else(|| self.get(&Key::Table(*spec))).expect("tables stay open");
            Term { words: None, by_order: None, table, view: view.clone() }
        };
        Ok(plans.iter().map(|plan| TableSum { terms: plan.terms.iter().map(term).collect() }).collect())
    }

    fn store_for(&self, spec: TableSpec) -> Option<&Store> {
        self.cache.store.as_ref().filter(|_| Store::is_worth_keeping(spec))
    }

    fn is_in_store(&self, spec: TableSpec) -> bool {
        self.store_for(spec).is_some_and(|store| self.is_stored(&store.table_path(spec)))
    }

    fn missing_tables(&self, plans: &[SumPlan]) -> Vec<TableSpec> {
        let mut missing = Vec::new();
        for &TermPlan { spec, ref given, .. } in plans.iter().flat_map(|plan| &plan.terms) {
            if given.is_none() && !missing.contains(&spec) && !self.has(&Key::Table(spec)) {
                missing.push(spec);
            }
        }
        missing
    }
}

#[cfg(test)]
impl super::TableCache {
    /// The sums of the tile `lists` of `goal`, laid over `end`, in the form that `kernel` reads.
    pub(crate) fn sums(&self, kernel: crate::KernelChoice, lists: &[&str], [goal, end]: [&Board; 2]) -> Vec<TableSum> {
        let options = Options::default().reflection(false).kernel(kernel);
        let sets: Vec<TableSet> =
            lists.iter().map(|lists| slidepdb_pdb::Partition::parse(goal, lists).unwrap().into()).collect();
        let sums = self.open(Duration::MAX, &options, &slidepdb_runtime::Silent, |opener| {
            let mut sums = opener.open_sums(&SumPlan::all(&sets, end, &options)?)?;
            if kernel != crate::KernelChoice::Ranked {
                opener.add_words(sums.iter_mut().flat_map(|sum| &mut sum.terms).collect(), 0)?;
            }
            Ok(sums)
        });
        sums.unwrap()
    }
}
