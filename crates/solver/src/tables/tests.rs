//! The route of a hard board, on a library so small that a 15-puzzle can take it.
use slidepdb_pdb::internal::Library;
use slidepdb_pdb::{Partition, Silent};
use slidepdb_puzzle::{Board, Goal};

use super::GoalSetup;
use crate::kernel::WordsKernel;
use crate::kernel::pruning::Pruning;
use crate::search::{Resources, Search};
use crate::tables::TableCache;
use crate::{Algorithm, Iteration, Options, pass::Side};

/// Board 1 of Korf 1985, which needs 57 moves.
const BOARD: &str = "14 13 15 7/11 12 9 5/6 0 2 1/4 8 10 3";

/// A search with weak tables, which has just been equipped for an iteration of `foreseen` expansions.
fn prepared_search(memory: u64, foreseen: u64, pruning: &Pruning) -> (Search, GoalSetup, TableCache, Options) {
    let (start, goal): (Board, _) = (BOARD.parse().unwrap(), Goal::First.board("4x4".parse().unwrap()).unwrap());
    let weak = Partition::parse(&goal, "1,6,11,12/2,7,8,13/3,4,9,14/5,10,15").unwrap();
    let options = Options::default().tables(weak).algorithm(Algorithm::Split).memory(Some(memory));
    let mut cache = TableCache::new(&options);
    let mut setup = GoalSetup::new(&goal, &options, &mut cache, &Silent).unwrap();
    let patterns = ["5-5-5", "5-5-5b"].map(|name| Partition::named(name).unwrap().all_patterns());
    setup.library = Some(Library::new(patterns.concat()));
    let mut search = Search::new(&start, &goal);
    search.solution.lower_bound = 53;
    search.solution.iterations.push(Iteration { bound: 51, split: true, expanded: foreseen / 6, generated: 0 });
    setup.choose_tables(&mut search, 1, &options, pruning, &mut cache, &Silent).unwrap();
    search.solution.iterations.clear();
    (search, setup, cache, options)
}

fn tiles_per_pattern(search: &Search) -> Vec<usize> {
    let terms = search.endpoints.estimates.iter().flatten().flat_map(|estimate| &estimate.sum.terms);
    terms.map(|term| term.view.tiles().len()).collect()
}

#[test]
fn a_hard_board_gets_partitions_from_the_library_and_credit_which_its_checkpoint_names() {
    let pruning = Pruning::new("4x4".parse().unwrap(), 8);
    let (mut search, setup, mut cache, options) = prepared_search(1 << 30, 200_000_000, &pruning);
    assert_eq!((search.choices, tiles_per_pattern(&search)), (1, vec![5; 12]));
    assert!(search.endpoints.credits().unwrap().as_flattened().iter().any(|types| !types.is_empty()));
    assert!(WordsKernel::new(search.endpoints.space(Side::Forward, &pruning), 57).is_some());

    let limited = options.clone().node_limit(Some(1));
    search.iterate(Resources::alone(&limited, &pruning, 1 << 20, &Silent)).unwrap();
    let checkpoint =
        search.checkpoint(search.round.as_ref()).to_string().parse::<crate::checkpoint::Checkpoint>().unwrap();
    let mut resumed = Search::new(&search.endpoints.start, &search.endpoints.goal);
    let endpoints = setup.reopen(checkpoint.sum_names().unwrap(), &resumed, 0, &options, &mut cache, &Silent).unwrap();
    resumed.adopt(&checkpoint).unwrap();
    resumed.restore_iteration(&checkpoint, endpoints.unwrap().estimates).unwrap();
    assert!(
        resumed.endpoints.credits() == search.endpoints.credits()
            && resumed.endpoints.tables().eq(search.endpoints.tables())
    );
    while !resumed.is_over(&Options::default()) {
        resumed.iterate(Resources::alone(&options, &pruning, 1 << 20, &Silent)).unwrap();
    }
    assert!(resumed.solution.is_optimal() && resumed.solution.length() == Some(57));
}

#[test]
fn an_easier_board_or_less_memory_keeps_its_tables() {
    let pruning = Pruning::new("4x4".parse().unwrap(), 8);
    for (memory, foreseen, is_credited) in
        [(1 << 30, 20_000_000, true), (1 << 30, 600_000, false), (100 << 20, 200_000_000, false)]
    {
        let (search, ..) = prepared_search(memory, foreseen, &pruning);
        assert_eq!((search.choices, search.endpoints.credits().is_some()), (0, is_credited), "{memory}, {foreseen}");
        assert!(!tiles_per_pattern(&search).contains(&5));
    }
}
