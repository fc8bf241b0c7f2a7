//! Lines on standard error, which make way for the progress bars.
use std::io::Write;
use std::sync::LazyLock;

use indicatif::MultiProgress;

/// The progress bars, which are drawn only on a terminal.
pub static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Runs `print` with the progress bars out of the way.
pub fn without_bars<T>(print: impl FnOnce() -> T) -> T {
    BARS.suspend(print)
}

/// Prints a line on standard error, if anyone still reads that.
pub fn say(line: &str) {
    let _ = without_bars(|| writeln!(std::io::stderr(), "{line}"));
}
