"""How the package behaves in its process: imports, threads, signals, forks and stubs."""

import subprocess
import sys
import textwrap
import threading

import pytest

import flaneur

# Far longer than any test may take.
ENDLESS = {"people": 300, "seconds": 1e6}


def python(code, *arguments):
    line = [sys.executable, "-c", textwrap.dedent(code), *map(str, arguments)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True, timeout=300).stdout


def test_stepping_imports_no_heavy_package():
    loaded = python("""
        import sys, flaneur
        sim = flaneur.Simulation(flaneur.City.from_geometry([(0, 0), (9, 0), (9, 9)]))
        sim.add_people([(5, 1)], (8, 5))
        sim.step()
        sim.people.position
        print(*sys.modules)
    """)
    assert not {"pandas", "geopandas", "networkx", "matplotlib", "shapely"} & set(loaded.split())


@pytest.mark.parametrize(
    "call",
    [
        "flaneur.Simulation('demo', scenario=endless).step(10**9)",
        "flaneur.run('demo', trajectories=folder + '/tracks.txt', **endless)",
        "flaneur.compare('demo', 'demo', report=folder + '/page.html', **endless)",
        "flaneur.sweep('demo', seeds=range(9), **endless)",
    ],
)
def test_ctrl_c_stops_a_long_call_which_shows_progress_and_leaves_no_file(call, tmp_path):
    printed = python(
        f"""
        import io, signal, sys, flaneur
        class Terminal(io.StringIO):
            def isatty(self):
                return True
            def write(self, text):
                if "Walking" in text:
                    signal.raise_signal(signal.SIGINT)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.stderr, folder, endless = Terminal(), sys.argv[1], {ENDLESS}
        try:
            {call}
        except KeyboardInterrupt:
            print("stopped")
        """,
        tmp_path,
    )
    assert printed == "stopped\n"
    assert not list(tmp_path.iterdir())


def test_other_threads_run_during_a_step():
    sim = flaneur.Simulation("demo", scenario={"people": 2000})
    stepping, was_refused = threading.Thread(target=sim.step, args=[1000]), False
    stepping.start()
    while stepping.is_alive() and not was_refused:
        try:
            assert sim.time in (0, 100)
        except RuntimeError:
            # This thread ran while the other had the simulation.
            was_refused = True
    stepping.join()
    assert was_refused


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
def test_forked_workers_step_a_simulation_of_their_parent():
    printed = python("""
        import multiprocessing, flaneur
        sim = flaneur.Simulation("demo", scenario={"people": 2000})
        sim.step()
        def advance(_):
            sim.step(10)
            return sim.summary["state_hash"]
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(*pool.map(advance, [0]), advance(0))
    """)
    child, parent = printed.split()
    assert child == parent


def test_the_command_reports_errors_as_the_binary_does():
    line = [sys.executable, "-m", "flaneur", "run", "missing.osm"]
    outcome = subprocess.run(line, capture_output=True, text=True)
    assert (outcome.returncode, outcome.stderr) == (
        1,
        "error: missing.osm: no such file or folder\n",
    )


def test_the_stub_describes_the_native_module(root):
    line = [
        sys.executable,
        "-m",
        "mypy.stubtest",
        "flaneur._core",
        "--mypy-config-file",
        "pyproject.toml",
    ]
    outcome = subprocess.run(line, cwd=root, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stdout


def test_everything_public_has_a_docstring():
    public = [it for name in flaneur.__all__ if callable(it := getattr(flaneur, name))]
    members = [it for owner in public for name, it in vars(owner).items() if name[0] != "_"]
    assert [it for it in public + members if it is not None and not it.__doc__] == []
