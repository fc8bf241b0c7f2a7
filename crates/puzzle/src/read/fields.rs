//! Lines whose parts have names: rows under a header with a `board` column, and JSON objects.
use csv_core::{ReadFieldResult, ReaderBuilder};
use serde_json::Value;

const BOARD_NAMES: [&str; 6] = ["board", "tiles", "state", "puzzle", "start", "position"];
const ID_NAMES: [&str; 6] = ["id", "no", "no.", "name", "number", "instance"];

pub(super) struct Fields {
    pub id: Option<String>,
    pub size: Option<String>,
    pub board: String,
}

fn position(names: &[String], wanted: &[&str]) -> Option<usize> {
    wanted.iter().find_map(|wanted| names.iter().position(|name| name.eq_ignore_ascii_case(wanted)))
}

pub(super) struct Columns {
    parser: Box<csv_core::Reader>,
    names: Vec<String>,
}

impl Columns {
    /// The columns that `line` names, if one of them is the board's.
    pub fn from_header(line: &str) -> Option<Self> {
        b",;\t|".iter().filter(|&&delimiter| line.contains(char::from(delimiter))).find_map(|&delimiter| {
            let mut columns =
                Self { parser: Box::new(ReaderBuilder::new().delimiter(delimiter).build()), names: Vec::new() };
            columns.names = columns.split(line);
            position(&columns.names, &BOARD_NAMES).map(|_| columns)
        })
    }

    /// `None` if the line has more values than there are columns, as when a board's own commas are not quoted.
    pub fn fields(&mut self, line: &str) -> Option<Fields> {
        let values = self.split(line);
        let value =
            |names: &[&str]| values.get(position(&self.names, names)?).filter(|value| !value.is_empty()).cloned();
        let fits = values.iter().skip(self.names.len()).all(String::is_empty);
        fits.then(|| Fields {
            id: value(&ID_NAMES),
            size: value(&["size"]),
            board: value(&BOARD_NAMES).unwrap_or_default(),
        })
    }

    fn split(&mut self, line: &str) -> Vec<String> {
        let (mut fields, mut rest, mut field, mut filled) = (Vec::new(), line.as_bytes(), vec![0; line.len() + 1], 0);
        self.parser.reset();
        loop {
            let (result, read, written) = self.parser.read_field(rest, &mut field[filled..]);
            (rest, filled) = (&rest[read..], filled + written);
            match result {
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => {
                    fields.push(String::from_utf8_lossy(&field[..std::mem::take(&mut filled)]).trim().to_owned());
                }
                ReadFieldResult::OutputFull | ReadFieldResult::End => return fields,
            }
        }
    }
}

/// The objects in `text`, if it is JSON that holds some with a board.
pub(super) fn json_objects(text: &str) -> Option<Vec<Fields>> {
    fn collect(value: &Value, found: &mut Vec<Fields>) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| collect(item, found)),
            Value::Object(object) => {
                let names: Vec<String> = object.keys().cloned().collect();
                let text = |wanted: &[&str]| {
                    let value = object.get(&names[position(&names, wanted)?]).filter(|value| !value.is_null())?;
                    Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
                };
                match text(&BOARD_NAMES) {
                    Some(board) => found.push(Fields { id: text(&ID_NAMES), size: text(&["size"]), board }),
                    None => object.values().for_each(|item| collect(item, found)),
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    collect(
        &serde_json::from_str(&text[text.find('{')?..=text.rfind('}').max(text.find('{'))?])
            .or_else(|_| serde_json::from_str(text))
            .ok()?,
        &mut found,
    );
    (!found.is_empty()).then_some(found)
}
