//! The files that commands write, and those that they must leave alone.
#![cfg(unix)]
use std::fs;
use std::os::unix::fs::PermissionsExt;

use slidepdb_tests::Machine;

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let machine = Machine::default();
    let set_up = "slidepdb build --size 3x3 --tiles 1-4 --out t && slidepdb build 1-4/5-8 --size 3x3 --out folder \
        && slidepdb partitions 2-1 --samples 100 --solve 2 --checkpoint j --out c.toml && echo 724506831 >boards \
        && ln -s t soft && ln t hard && ln -s t t.npy && ln -s new dangling && ln -s . here";
    machine.shell(set_up).with_status(0);
    let contents = || machine.shell("cksum * folder/* 2>&1").output;
    let before = contents();
    for line in [
        "compress t --divide 2 --out t",
        "compress t --bits 2 --out soft",
        "compress soft --remainder 2 --out hard",
        "compress t --out t.npy",
        "compress folder --bits 2 --out here/folder",
        "compress c.toml --out c.toml",
        "compress t --sweep --plot t",
        "info t --plot here/t",
        "info folder --plot folder/*-1.2.3.4-*",
        "show boards --out boards",
        "show - --out boards <boards",
        "trace boards --out ./boards",
        "trace 724506831 --tables t --out t",
        "compare boards --plot boards",
        "predict boards --plot boards",
        "quality c.toml --plot c.toml",
        "sample --tables t --out t",
        "sample --size 3x3 --out new --plot dangling",
        "partitions 2-1 --checkpoint j --out j",
        "partitions 2-1 --checkpoint new --plot here/new",
    ] {
        machine.shell(&format!("slidepdb {line}")).with_status(2).saying("would replace");
        assert_eq!(contents(), before, "{line}");
    }
    machine.run("sample --size 4x4 --tables 6-6-6-6 --out boards").with_status(3);
    assert_eq!(contents(), before);
    machine.run("compress t --encoding byte --zstd --out t").with_status(0);
    machine.run("info t").saying("byte encoding").saying("zstd");
}

#[test]
fn an_output_follows_links_keeps_permissions_and_may_be_a_stream() {
    let machine = Machine::default();
    machine.shell("echo old >file && chmod 640 file && ln -s file link && mkfifo pipe").with_status(0);
    machine.run("show 724506831 --out link").with_status(0);
    let picture = fs::read_to_string(machine.path("file")).unwrap();
    assert!(picture.starts_with("<svg") && machine.path("link").is_symlink());
    assert_eq!(machine.path("file").metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(machine.run("show 724506831 --out /dev/stdout").output, picture);
    assert_eq!(machine.shell("cat pipe & slidepdb show 724506831 --out pipe; wait").output, picture);
    machine.run("build --size 3x3 --tiles 1 --out pipe").with_status(3).saying("no regular file");
    machine.run("solve 724506831 --checkpoint pipe").with_status(3).saying("no checkpoint");
    machine.shell("chmod a-w file; slidepdb show 120345678 --out file").with_status(3).saying("cannot write file");
    machine.run(&format!("show 724506831 --out {}", "é".repeat(125))).with_status(0);
}

#[test]
fn a_write_that_fails_leaves_the_old_file() {
    let machine = Machine::default();
    machine.run("build --size 3x3 --tiles 1-5 --out t").with_status(0);
    for (line, name) in [("trace 724506831", "page"), ("compress t", "t.npy"), ("sample --size 3x3", "rows.csv")] {
        fs::write(machine.path(name), "old").unwrap();
        machine.shell(&format!("trap '' XFSZ; ulimit -f 1; slidepdb {line} --out {name}")).with_status(3).saying(name);
        assert_eq!(fs::read_to_string(machine.path(name)).unwrap(), "old");
    }
    assert_eq!(machine.names_in("."), ["page", "rows.csv", "t", "t.npy"]);
}
