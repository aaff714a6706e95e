//! Detects whether `mpirun` or `srun` started this process as one of several.

/// The environment variables in which Open MPI, the MPICH family and Slurm give the number of
/// processes.
const COUNTS: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

/// The number of processes that were started together, if it is more than one.
pub(super) fn processes() -> Option<usize> {
    let count = COUNTS.iter().find_map(|name| std::env::var(name).ok()?.parse().ok());
    count.filter(|&count| count > 1)
}
