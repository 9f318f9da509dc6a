//! Independent jobs, on several threads if the `rayon` feature is on.

/// The results in the order of `items`, whatever the number of threads.
pub(crate) fn map<T: Sync, R: Send>(items: &[T], job: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    #[cfg(feature = "rayon")]
    {
        use rayon::prelude::*;
        items.par_iter().map(job).collect()
    }
    #[cfg(not(feature = "rayon"))]
    items.iter().map(job).collect()
}
