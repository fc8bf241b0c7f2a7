//! Files of move words. The solver derives its words as it goes, so these are only read, to be verified.
use crate::file::{CheckedFile, Mapping};
use crate::{Content, Error, move_graph::MoveGraph};

/// A `u32` per placement of a pattern's tiles, as `docs/file-format.md` describes them.
pub(crate) struct WordsFile(Mapping);

impl WordsFile {
    pub fn new(file: CheckedFile) -> Result<Self, Error> {
        let spec = file.info.spec;
        if !MoveGraph::serves(spec) {
            return Err(Error::damaged(&file.path, "its pattern has no move words"));
        }
        let placements = (spec.pattern().size().cells() as u64).pow(spec.pattern().tile_count() as u32);
        Ok(Self(file.into_content(Content::MoveWords, 4 * placements)?))
    }

    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.0)
    }
}
