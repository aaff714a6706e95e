use std::process::Stdio;
use std::time::Duration;

use serde_json::json;

use crate::Folder;
use crate::studies::with_scenario;

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).expect("UTF-8")
}

#[test]
fn each_run_of_a_grid_is_the_run_that_its_flags_make() {
    let folder = with_scenario();
    let files = "--trajectories t.txt --trajectory-rate 2 --report r.html";
    let swept = folder.json(&format!(
        "sweep walk.ron --seeds 1..3 --vary sources.0.count=4..8:4 --vary sources.0.speed=1,1.5 -o out {files}"
    ));
    let single = folder.json(&format!(
        "run walk.ron --seed 2 --set sources.0.count=8 --set sources.0.speed=1 {files}"
    ));
    let (hash, runs) = (single["state_hash"].as_str().unwrap(), text(&folder, "out/runs.csv"));
    assert!(runs.starts_with("seed,state_hash,variant,sources.0.count,sources.0.speed,"));
    assert!(runs.lines().count() == 13 && runs.contains(&format!("\n2,{hash},3,8,1,")));
    assert!(folder.read("out/t-v3-seed2.txt") == folder.read("t.txt"));
    assert!(folder.read("out/r-v3-seed2.html") == folder.read("r.html"));

    assert_eq!(swept["variants"][2]["values"], json!({"sources.0.count": 8, "sources.0.speed": 1}));
    let interval = |variant: usize, end: usize| {
        swept["variants"][variant]["figures"]["travel_s.mean"]["interval"][end].as_f64().unwrap()
    };
    assert!(interval(3, 1) < interval(2, 0), "the faster arrive sooner");
    assert!(text(&folder, "out/summary.csv").contains("\n3,8,1,people.arrived,8,8,8,3\n"));
}

#[test]
fn a_killed_sweep_goes_on_to_the_tables_of_an_unbroken_one() {
    let folder = with_scenario();
    let line = "sweep walk.ron --seeds 1..200 --trips trips.csv --threads 2";
    let mut sweep =
        folder.command(&format!("{line} -o killed")).stdout(Stdio::null()).spawn().unwrap();
    let finished = || {
        let journal = std::fs::read(folder.path("killed/finished.jsonl")).unwrap_or_default();
        journal.iter().filter(|&&byte| byte == b'\n').count()
    };
    while finished() < 2 && sweep.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    sweep.kill().unwrap();
    sweep.wait().unwrap();

    let before = finished();
    let resumed = folder.json(&format!("{line} -o killed"));
    assert!((2..200).contains(&before) && finished() == 200);
    assert_eq!((&resumed["kept"], &resumed["made"]), (&json!(before), &json!([200 - before])));
    folder.json(&format!("{line} -o whole --jobs 1"));
    let count = |name| std::fs::read_dir(folder.path(name)).unwrap().count();
    assert_eq!(count("killed"), count("whole"));
    for table in ["runs.csv", "summary.csv", "trips-seed200.csv"] {
        assert!(folder.read(&format!("killed/{table}")) == folder.read(&format!("whole/{table}")));
    }
}

#[test]
fn a_study_grows_in_its_folder_and_no_other_gets_in() {
    let folder = with_scenario();
    let made = |flags| folder.json(&format!("sweep walk.ron -o out {flags}"))["made"][0].clone();
    assert_eq!(made("--seeds 1..2 --vary sources.0.count=3"), 2);
    assert_eq!(made("--seeds 1..3 --vary sources.0.count=2,3"), 4);
    assert_eq!(made("--seeds 1..1 --vary sources.0.count=3 --trips t.csv"), 1);

    let tables = folder.read("out/runs.csv");
    let refusal = |flags| folder.error(&format!("sweep walk.ron -o out --seeds 1..4 {flags}"));
    assert!(refusal("").contains("another study, made with sources.0.count varied"));
    assert!(refusal("--vary sources.0.count=3 --seconds 5").contains("another study"));
    assert!(refusal("--vary sources.0.count=many").contains("--vary sources.0.count=many"));
    folder.write("corridor.geojson", text(&folder, "corridor.geojson").replace(", 2]", ", 3]"));
    assert!(refusal("--vary sources.0.count=9").contains("another study"));
    assert!(folder.read("out/runs.csv") == tables);
}

#[test]
fn a_failed_run_is_listed_and_costs_no_other() {
    let folder = with_scenario();
    let output = folder.run("sweep walk.ron --seeds 1..2 --vary sources.0.to=nowhere,end -o out");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("2 of 4 runs failed"));
    let failed = text(&folder, "out/failed.csv");
    assert!(failed.starts_with("seed,variant,sources.0.to,error\n1,1,nowhere,"));
    assert!(failed.lines().count() == 3 && failed.contains("nothing is named"));
    assert_eq!(text(&folder, "out/runs.csv").lines().count(), 3);
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_refuses_to_be_one_of_several_ranks() {
    let folder = with_scenario();
    let mut command = folder.command("sweep walk.ron --seeds 1..2 -o out");
    let output = command.env("OMPI_COMM_WORLD_SIZE", "2").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("--features mpi"));
    assert!(output.status.code() == Some(1) && !folder.path("out").exists());
}

/// Runs a command line as two ranks of Open MPI on this machine.
#[cfg(feature = "mpi")]
fn on_two_ranks(folder: &Folder, line: &str) -> std::process::Output {
    let mut command = std::process::Command::new("mpirun");
    command.args(["-n", "2", "--oversubscribe", "--bind-to", "none", "--timeout", "300"]);
    // CI runs as root in a container, which need have no network.
    command.args(["--allow-run-as-root", "--mca", "pml", "ob1", "--mca", "btl", "self,vader"]);
    command.arg(env!("CARGO_BIN_EXE_flaneur")).args(line.split_whitespace());
    command.current_dir(folder.path("")).output().expect("mpirun is installed")
}

#[cfg(feature = "mpi")]
#[test]
fn two_ranks_get_the_hashes_of_one_process() {
    let folder = with_scenario();
    let line = "sweep walk.ron --seeds 1..6 --vary sources.0.count=5,20 --threads 2";
    folder.json(&format!("{line} -o one"));
    let output = on_two_ranks(&folder, &format!("{line} -o two --json"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let swept: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let made = [0, 1].map(|rank| swept["made"][rank].as_u64().unwrap());
    assert!(made[0] > 0 && made[1] > 0 && made[0] + made[1] == 12, "{made:?}");
    for table in ["runs.csv", "summary.csv"] {
        assert_eq!(text(&folder, &format!("two/{table}")), text(&folder, &format!("one/{table}")));
    }

    let refused = on_two_ranks(&folder, &format!("{line} -o one --seconds 3"));
    let told = String::from_utf8_lossy(&refused.stderr);
    assert!(!refused.status.success() && told.matches("another study").count() == 1, "{told}");
}
