//! Distributes a sweep over MPI ranks.
//!
//! Every rank builds the city and makes runs. Rank 0 also keeps the queue and the journal. Each
//! other rank sends it a hello and gets its first jobs, then exchanges each outcome for the next
//! job. So a fast machine makes more runs than a slow one. All messages are JSON.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use flaneur_study::Study;
use mpi::Threading;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Args;
use super::queue::{Queue, Tally};
use super::worker::{Job, Outcome, Worker};

const FIRST: usize = 0;
/// The rank that keeps the queue and the journal.

/// The interval for polling messages. MPI's blocking receive spins, and would take a core from the
/// runs.
const PAUSE: Duration = Duration::from_millis(2);

/// A rank's manifest and its number of slots, or why it could not prepare the sweep.
type Hello = Result<(Study, usize), String>;

/// Does this rank's part of the sweep. Only rank 0 returns results, or reports an error in the
/// inputs.
pub fn take_part(args: &Args, processes: usize) -> anyhow::Result<Option<Tally>> {
    let (universe, threading) =
        mpi::initialize_with_threading(Threading::Serialized).context("cannot start MPI")?;
    ensure!(threading >= Threading::Serialized, "this MPI library cannot be used from threads");
    let (rank, ranks) = (universe.world().rank() as usize, universe.world().size() as usize);
    ensure!(
        ranks == processes,
        "{processes} processes were started, but MPI joins {ranks}; use the mpirun of the library that Flaneur was built with, or `srun --mpi=pmix`"
    );
    let worker = Worker::prepare(args);
    if rank == FIRST {
        return lead(args, worker, ranks).map(Some);
    }
    follow(worker);
    Ok(None)
}

fn lead(args: &Args, worker: anyhow::Result<Worker>, ranks: usize) -> anyhow::Result<Tally> {
    let mut hellos: Vec<(usize, Hello)> = (1..ranks).map(|_| receive()).collect();
    hellos.sort_by_key(|&(rank, _)| rank);
    let ready = worker.and_then(|worker| {
        let mut slots = vec![worker.slots()];
        for (rank, hello) in hellos {
            let (study, count) = hello.map_err(|cause| anyhow!("rank {rank}: {cause}"))?;
            ensure!(
                study == worker.study,
                "rank {rank} has another city, scenario, flags or version of Flaneur than rank 0"
            );
            slots.push(count);
        }
        let queue = Queue::open(args, &worker)?;
        Ok((queue.deal(&slots), queue, worker))
    });
    // The other ranks wait for an answer even after an error. An empty list of jobs ends them.
    for rank in 1..ranks {
        send(rank, &ready.as_ref().map_or(&[][..], |(hands, ..)| &hands[rank]));
    }
    let (hands, queue, worker) = ready?;

    std::thread::scope(|scope| {
        scope.spawn(|| {
            worker.work(hands[FIRST].clone(), &|job, outcome| queue.exchange(FIRST, job, outcome));
        });
        let mut busy: usize = hands[1..].iter().map(Vec::len).sum();
        while busy > 0 {
            let (rank, (job, outcome)): (_, (Job, Outcome)) = receive();
            let next = queue.exchange(rank, job, outcome);
            busy -= usize::from(next.is_none());
            send(rank, &next);
        }
    });
    queue.close()
}

fn follow(worker: anyhow::Result<Worker>) {
    let hello: Hello = match &worker {
        Ok(worker) => Ok((worker.study.clone(), worker.slots())),
        Err(error) => Err(format!("{error:#}")),
    };
    send(FIRST, &hello);
    let (_, first) = receive();
    // One slot communicates at a time, as `Threading::Serialized` requires.
    let turn = Mutex::new(());
    let exchange = |job, outcome| {
        let _turn = turn.lock().unwrap_or_else(PoisonError::into_inner);
        send(FIRST, &(job, outcome));
        receive().1
    };
    if let Ok(worker) = worker {
        worker.work(first, &exchange);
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
            std::thread::sleep(PAUSE);
            continue;
        };
        let (bytes, _) = world.process_at_rank(found.source_rank()).receive_vec::<u8>();
        let rank = found.source_rank() as usize;
        match serde_json::from_slice(&bytes) {
            Ok(message) => return (rank, message),
            Err(_) => {
                crate::terminal::note(format_args!("error: rank {rank} runs another program"));
                world.abort(1)
            }
        }
    }
}
