//! Compares lengths with those that the input gives.
use std::fmt::Display;

use serde::Serialize;
use slidepdb_runtime::{Event, Observer};

use crate::request::Setting;
use crate::{Engine, Error, ErrorKind, Instance, Result};

/// What spreadsheets, R, pandas and papers write for a value that is not known.
const UNKNOWN: [&str; 9] = ["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none"];

/// A board's length by the [column](crate::Request::expect) of its input, unless that leaves it open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Expected(pub Option<usize>);

impl Expected {
    /// Whether both lengths are known, and differ.
    pub fn differs_from(self, length: Option<usize>) -> bool {
        self.0.zip(length).is_some_and(|(expected, length)| expected != length)
    }

    /// Reports a difference from the `length` of what is called `name`.
    pub(crate) fn note_difference(self, name: impl Display, length: Option<usize>, observer: &dyn Observer) {
        if let Some((expected, length)) = self.0.zip(length).filter(|_| self.differs_from(length)) {
            observer.report(Event::Notice(&format!("{name}: the length is {length}, but {expected} is expected")));
        }
    }
}

impl Engine {
    /// What is expected of `instance`, if the request names a column.
    ///
    /// # Errors
    /// The column holds something else than a length, which makes the board invalid.
    pub(crate) fn expected(&self, instance: &Instance) -> Result<Option<Expected>> {
        let Some(name) = &self.request.expect else { return Ok(None) };
        let text = instance.column.as_deref().unwrap_or_default().trim();
        if UNKNOWN.iter().any(|unknown| text.eq_ignore_ascii_case(unknown)) {
            return Ok(Some(Expected(None)));
        }
        // A column with gaps is saved as 53.0, or in some languages as 53,0.
        let number = text.replace(',', ".").parse::<f64>().ok();
        let length = number.filter(|&number| number >= 0.0 && number.fract() == 0.0);
        let reason = || Error::new(ErrorKind::Board, format!("the column {name} has {text:?}, which is no length"));
        Ok(Some(Expected(Some(length.ok_or_else(|| instance.locate(reason()))? as usize))))
    }

    /// Checks that each of `instances` that is a board has the request's column.
    pub(crate) fn require_column(&self, instances: &[Instance]) -> Result<()> {
        let lacking = instances.iter().find(|instance| instance.board.is_ok() && instance.column.is_none());
        let Some((name, instance)) = self.request.expect.as_ref().zip(lacking) else { return Ok(()) };
        let option = self.request.spelling.option(Setting::Expect.into());
        let reason = format!("there is no column {name:?}; {option} takes a file with a header, or JSON objects");
        Err(instance.locate(Error::request(reason)))
    }
}
