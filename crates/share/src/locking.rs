//! Taking a lock that a panic has poisoned.

/// A panic in one thread leaves plain data behind, which the others go on with.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
