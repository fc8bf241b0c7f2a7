//! A table's pattern, kind and encoding.
use std::{fmt, str::FromStr};

use strum::VariantArray;

use crate::order::factorial;
use crate::ranking::{Ranking, binomial};
use crate::{Error, Pattern};

// A file stores a kind and an encoding by their numbers here, so new ones go last.

/// Whether a table's entries depend on the blank.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumMessage,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Kind {
    /// An entry per placement and region of the blank (Clausecker and Reinefeld 2019). Every move of a pattern tile
    /// changes the value by exactly 1.
    #[default]
    ZeroAware,
    /// The minimum over the regions (Korf and Felner 2002). Weaker, and inconsistent.
    Classic,
}

/// How an entry is stored.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    strum::Display,
    strum::EnumMessage,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Encoding {
    /// Bit 1 of the value. For zero-aware tables only.
    Bit,
    /// Half the value's excess over the Manhattan distance.
    Nibble,
    /// The value.
    Byte,
}

impl Kind {
    /// The name that files and checkpoints have for the kind, in every release.
    pub fn identity(self) -> &'static str {
        match self {
            Self::ZeroAware => "zero-aware",
            Self::Classic => "classic",
        }
    }

    /// The encoding used when none is asked for: the smallest that holds any table of this kind.
    pub fn default_encoding(self) -> Encoding {
        match self {
            Self::ZeroAware => Encoding::Bit,
            Self::Classic => Encoding::Byte,
        }
    }
}

impl Encoding {
    /// The bits an entry takes.
    #[inline]
    pub fn bits(self) -> usize {
        [1, 4, 8][self as usize]
    }

    /// All bits set, which is also what an unreachable entry holds.
    #[inline]
    pub(crate) fn largest_code(self) -> u8 {
        u8::MAX >> (8 - self.bits())
    }
}

fn by_name<T: Copy + fmt::Display>(choices: &[T], name: &str) -> Result<T, Error> {
    let names: Vec<String> = choices.iter().map(T::to_string).collect();
    let index = names.iter().position(|known| known.eq_ignore_ascii_case(name));
    index.map(|index| choices[index]).ok_or_else(|| Error::BadRequest(format!("choose from {}", names.join(", "))))
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(Self::VARIANTS, name)
    }
}

impl FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        by_name(Self::VARIANTS, name)
    }
}

/// Everything that decides a table's content.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TableSpec {
    pattern: Pattern,
    kind: Kind,
    encoding: Encoding,
}

impl TableSpec {
    /// # Errors
    /// A classic table in the bit encoding.
    pub fn new(pattern: Pattern, kind: Kind, encoding: Encoding) -> Result<Self, Error> {
        if (kind, encoding) == (Kind::Classic, Encoding::Bit) {
            return Err(Error::BadRequest(
                "a classic table is inconsistent, so one bit an entry cannot hold it; use nibble or byte".into(),
            ));
        }
        Ok(Self { pattern, kind, encoding })
    }

    /// The tiles that it tracks.
    #[inline]
    pub fn pattern(self) -> Pattern {
        self.pattern
    }

    /// Zero-aware or classic.
    #[inline]
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// How entries are stored.
    #[inline]
    pub fn encoding(self) -> Encoding {
        self.encoding
    }

    /// The number of entries, unreachable ones included.
    pub fn entries(self) -> u64 {
        let (size, tiles) = (self.pattern.size(), self.pattern.tile_count());
        let blocks = match self.kind {
            Kind::ZeroAware => Ranking::count_nodes(size, tiles),
            Kind::Classic => binomial(size.cells(), tiles),
        };
        blocks as u64 * factorial(tiles) as u64
    }

    /// The bytes that the entries take, uncompressed.
    pub fn bytes(self) -> u64 {
        (self.entries() * self.encoding.bits() as u64).div_ceil(8)
    }

    /// The name that stores and checkpoints have for the table, in every release. `docs/file-format.md` states it.
    pub fn identity(self) -> String {
        let (size, blank) = (self.pattern.size(), self.pattern.blank());
        let cells: Vec<String> = self.pattern.goal_cells().map(|cell| cell.to_string()).collect();
        let encoding = match self.encoding {
            Encoding::Bit => "bit",
            Encoding::Nibble => "nibble",
            Encoding::Byte => "byte",
        };
        format!(
            "{}x{}-{}-blank{blank}-{}-{encoding}",
            size.width(),
            size.height(),
            cells.join("."),
            self.kind.identity()
        )
    }

    /// The file's name in a store or a partition's folder.
    pub fn file_name(self) -> String {
        self.identity() + ".spdb"
    }
}

impl fmt::Display for TableSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.identity())
    }
}
