//! Whether `mpirun` or `srun` started this process among others.

/// Where Open MPI, MPICH with its descendants, and Slurm's `srun` put the number of processes.
const COUNTS: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

/// How many were started together, if more than one.
pub fn processes() -> Option<usize> {
    let count = COUNTS.iter().find_map(|name| std::env::var(name).ok()?.parse().ok());
    count.filter(|&count| count > 1)
}
