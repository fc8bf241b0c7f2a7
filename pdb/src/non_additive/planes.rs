//! The layout of a table's entries, as the builder and the verifier need it.

/// How a table's entries are laid out, and which are one move apart.
pub(super) trait Planes: Sync {
    /// The entries of one plane.
    fn plane_entries(&self) -> usize;
    /// The entries with the value 0.
    fn goal_entries(&self) -> Vec<usize>;
    /// The planes that are one move from `plane`.
    fn neighbours(&self, plane: usize) -> Vec<usize>;
    /// A function that replaces ascending indices of the plane `from` by those after the move to the plane `to`.
    fn mover(&self, from: usize, to: usize) -> impl Fn(&mut [u32]);
}
