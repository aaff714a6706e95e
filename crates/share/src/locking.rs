//! Locking that ignores poisoning.

/// Locks a mutex even if a thread panicked while holding it. The guarded data is plain and stays
/// usable.
pub(crate) fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
