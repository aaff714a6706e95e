//! Distributes a sweep over MPI ranks.
//!
//! Every rank builds the city and makes runs. Rank 0 also keeps the queue and the journal. Each
//! other rank sends it a hello and gets its first jobs, then exchanges each outcome for the next
//! job. So a fast machine makes more runs than a slow one. All messages are JSON.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::journal::Manifest;
use super::queue::Queue;
use super::worker::{Job, Outcome};
use super::{Progress, Sweep, SweepError, SweepOutcome};

/// The rank that keeps the queue and the journal.
const ROOT: usize = 0;

/// The interval for polling messages. MPI's blocking receive spins, and would take a core from the
/// runs.
const POLL_INTERVAL: Duration = Duration::from_millis(2);

/// A rank's manifest and its number of slots, or why it could not prepare the sweep.
type Hello = Result<(Manifest, usize), String>;

/// Does this rank's part of the sweep. Only rank 0 returns results, or reports an error in the
/// inputs.
pub(super) fn take_part(
    prepare: impl FnOnce() -> Result<Sweep, String>,
    processes: usize,
    progress: Progress,
) -> Result<Option<SweepOutcome>, SweepError> {
    let fail = |cause: &str| Err(SweepError::Launch(cause.to_owned()));
    let Some((universe, threading)) = mpi::initialize_with_threading(Threading::Serialized) else {
        return fail("cannot start MPI");
    };
    if threading < Threading::Serialized {
        return fail("this MPI library cannot be used from threads");
    }
    let (rank, ranks) = (universe.world().rank() as usize, universe.world().size() as usize);
    if ranks != processes {
        return fail(&format!(
            "{processes} processes were started, but MPI joins {ranks}; use the mpirun of the library that Flaneur was built with, or `srun --mpi=pmix`"
        ));
    }
    let sweep = prepare();
    if rank == ROOT {
        return coordinate(&sweep, ranks, progress).map(Some);
    }
    serve(sweep);
    Ok(None)
}

fn coordinate(
    sweep: &Result<Sweep, String>,
    ranks: usize,
    progress: Progress,
) -> Result<SweepOutcome, SweepError> {
    let mut hellos: Vec<(usize, Hello)> = (1..ranks).map(|_| receive()).collect();
    hellos.sort_by_key(|&(rank, _)| rank);
    let ready = sweep.as_ref().map_err(|cause| SweepError::Launch(cause.clone())).and_then(|sweep| {
let mut slots = vec![sweep.slots()];
for (rank, hello) in hellos {
let (manifest, count) = hello.map_err(|cause| SweepError::Launch(format!("rank {rank}: {cause}")))?;
if manifest != sweep.manifest {
return Err(SweepError::Launch(format!("rank {rank} has another city, scenario, flags or version of Flaneur than rank 0")));
}
slots.push(count);
}
let queue = Queue::open(sweep, progress)?;
Ok((queue.assign_first(&slots), queue, sweep))
});
    // The other ranks wait for an answer even after an error. An empty list of jobs ends them.
    for rank in 1..ranks {
        send(rank, &ready.as_ref().map_or(&[][..], |(assigned, ..)| &assigned[rank]));
    }
    let (assigned, queue, sweep) = ready?;

    std::thread::scope(|scope| {
        scope.spawn(|| {
            sweep.work(assigned[ROOT].clone(), &|job, outcome| queue.exchange(ROOT, job, outcome));
        });
        let mut busy: usize = assigned[1..].iter().map(Vec::len).sum();
        while busy > 0 {
            let (rank, (job, outcome)): (_, (Job, Outcome)) = receive();
            let next = queue.exchange(rank, job, outcome);
            busy -= usize::from(next.is_none());
            send(rank, &next);
        }
    });
    queue.close()
}

fn serve(sweep: Result<Sweep, String>) {
    let hello: Hello = match &sweep {
        Ok(sweep) => Ok((sweep.manifest.clone(), sweep.slots())),
        Err(error) => Err(error.clone()),
    };
    send(ROOT, &hello);
    let (_, first) = receive();
    // One slot communicates at a time, as `Threading::Serialized` requires.
    let turn = Mutex::new(());
    let exchange = |job, outcome| {
        let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
        send(ROOT, &(job, outcome));
        receive().1
    };
    if let Ok(sweep) = sweep {
        sweep.work(first, &exchange);
    }
}

fn send(rank: usize, message: &impl Serialize) {
    let bytes = serde_json::to_vec(message).expect("messages are plain data");
    SimpleCommunicator::world().process_at_rank(rank as i32).send(&bytes[..]);
}

/// The next message from any rank, and that rank.
fn receive<T: DeserializeOwned>() -> (usize, T) {
    let world = SimpleCommunicator::world();
    loop {
        let Some(found) = world.any_process().immediate_probe() else {
            std::thread::sleep(POLL_INTERVAL);
            continue;
        };
        let (bytes, _) = world.process_at_rank(found.source_rank()).receive_vec::<u8>();
        let rank = found.source_rank() as usize;
        match serde_json::from_slice(&bytes) {
            Ok(message) => return (rank, message),
            Err(_) => {
                eprintln!("error: rank {rank} runs another program");
                world.abort(1)
            }
        }
    }
}
