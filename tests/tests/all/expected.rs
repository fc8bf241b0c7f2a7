//! `--expect`, which compares lengths with a column of the input.
use slidepdb_tests::Machine;

/// The first takes 26 moves, and the second 3.
const BOARDS: [&str; 2] = ["7 2 4 5 0 6 8 3 1", "1 2 5 3 4 0 6 7 8"];

fn file(lengths: [&str; 2]) -> String {
    format!("id,board,length\nfar,{},{}\nnear,{},{}\n", BOARDS[0], lengths[0], BOARDS[1], lengths[1])
}

#[test]
fn a_difference_is_reported_by_each_command_that_solves_a_file() {
    let machine = Machine::default();
    for command in
        ["solve -", "compare - --algorithm astar --heuristic manhattan", "quality manhattan --per-board --boards -"]
    {
        let run = |lengths| machine.run_with(&format!("{command} --expect length --format json"), file(lengths));
        assert!(!run(["26", "3"]).with_status(0).errors.contains("expected"));
        let records = run(["24", "3"]).with_status(1).saying("far").saying("is 26, but 24 is expected").records();
        assert_eq!([0, 1].map(|board| records[board]["expected"].as_u64()), [Some(24), Some(3)]);
        assert_eq!(records[1]["length"], 3);
        machine
            .run_with(&format!("{command} --expect moves"), file(["26", "3"]))
            .with_status(2)
            .saying("no column \"moves\"");
    }
}

#[test]
fn the_column_is_read_as_people_save_it() {
    let (machine, [far, near]) = (Machine::default(), BOARDS);
    let numbered = |board: &str| board.replace(' ', ",");
    for text in [
        file(["26.0", " 3 "]),
        format!("Some boards\n\nLength;Board\r\n26,0;{far}\r\n\r\n\"3\";{near}\r\n"),
        format!("board\tLENGTH\n{far}\t2.6e1\n{near}\t3\n"),
        format!("t0,t1,t2,t3,t4,t5,t6,t7,t8,length\n{},26\n{},3\n", numbered(far), numbered(near)),
        format!("[{{\"board\": [{}], \"length\": 26}}, {{\"length\": \"3\", \"board\": \"{near}\"}}]", numbered(far)),
        machine.run_with("solve - --format csv", file(["", ""])).output,
    ] {
        let records = machine.run_with("solve - --expect length --format json", &text).with_status(0).records();
        assert_eq!(
            records.iter().map(|record| record["expected"].as_u64()).collect::<Vec<_>>(),
            [Some(26), Some(3)],
            "{text}"
        );
    }
}

#[test]
fn a_gap_is_not_compared_and_other_text_is_invalid() {
    let machine = Machine::default();
    let solve = |lengths| machine.run_with("solve - --expect length --format json", file(lengths));
    assert!(solve(["", "NA"]).with_status(0).records().iter().all(|record| record["expected"].is_null()));
    for bad in ["many", "-2", "26.5"] {
        assert_eq!(
            solve([bad, "3"]).with_status(1).saying("line 2: the column length has").answers(),
            ["invalid", "3"]
        );
    }
    machine.run("solve 724/506/831 --expect length").with_status(2).saying("takes a file with a header");
    assert!(
        machine.run_with("solve - --format json", file(["many", "3"])).with_status(0).records()[0]
            .get("expected")
            .is_none()
    );
}
