import json
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

import boundlab
from boundlab import BoundlabError, Command
from tests import needs
from tests.subjects import exists

EXAMPLE = needs.ROOT / "examples" / "javascript" / "wm.js"

# Follows expert 0. A test's own line runs before each reply.
PROGRAM = """
import json, os, sys, time
print(os.getpid(), file=open("pids", "a"), flush=True)
for line in sys.stdin:
    message = json.loads(line)
    op, reply = message["op"], {{}}
    if op == "hello":
        reply, t = {hello!r}, 0
    elif op == "start":
        n, t = message["n"], 0
        print(json.dumps(message["params"]), file=open("params", "a"), flush=True)
    elif op != "update":
        t += 1
        reply = {{op: [1/n] * n}} if op == "weights" else {{"prediction": message["advice"][0]}}
    {line}
    print(json.dumps(reply), flush=True)
"""
LOOSE = "regret <= T - 1/2", "--loss", "square", "--assume", "n = 1", "--budget", 300


@pytest.fixture
def program(cli):
    def write(line="pass", takes=(), **hello):
        Path("p.py").write_text(PROGRAM.format(line=line, hello={"takes": [*takes], **hello}))
        return shlex.join([sys.executable, "-S", "p.py"])

    yield write
    assert not any(map(exists, pids()))


def pids():
    return [*map(int, Path("pids").read_text().split())] if Path("pids").exists() else []


def result_of(cli, *arguments):
    status, out, err = cli(*arguments, "--json")
    assert out, err
    return status, json.loads(out)["results"][0]


def test_the_javascript_example_passes(cli):
    command = shlex.join([needs.program("node"), str(EXAMPLE)])
    arguments = "weighted-majority", "--match", "weighted-majority", "--budget", 1500
    status, out, _ = cli("check", "--command", command, *arguments)
    assert status == 0 and "2 unrefuted" in out


@pytest.mark.slow
def test_a_fault_in_it_is_refuted_and_replayed(cli):
    Path("wm.js").write_text(EXAMPLE.read_text().replace("? 0 : 1", "? 1 : 0"))
    command = "--command", f"{needs.program('node')} wm.js"
    status, result = result_of(cli, "check", *command, "weighted-majority", "--budget", 5000)
    assert status == 1 and result["witness"]["T"] <= 5
    assert cli("replay", result["saved"], *command)[0] == 1
    Path("wm.js").write_text(EXAMPLE.read_text())
    assert cli("replay", result["saved"], *command)[0] == 0


def test_one_process_plays_every_game_and_is_told_only_what_it_takes(cli, program):
    status, result = result_of(cli, "check", "--command", program(), *LOOSE)
    assert status == 0 and sum(result["games"].values()) > 5
    assert len(pids()) == 2  # the first only says hello
    assert set(Path("params").read_text().split()) == {"{}"}


def test_a_program_that_takes_T_is_judged_on_whole_games(cli, program):
    # Wrong on the first trial of any longer game, which only a prefix would show.
    line = (
        "T = message['params']['T'] if op == 'start' else locals().get('T')\n"
        "    if op == 'predict': reply['prediction'] += 0.5 * (t == 1 and T > 100)"
    )
    command = program(line, takes=["T", "seed"])
    claim = "regret <= T/50", "--loss", "absolute", "--set", "n=1", "--budget", 2000
    assert cli("check", "--command", command, *claim)[0] == 0
    told = [json.loads(line) for line in Path("params").read_text().splitlines()]
    assert max(params["T"] for params in told) > 100 and len({p["seed"] for p in told}) > 1


def test_a_parameter_that_the_program_does_not_take_must_be_set(cli, program):
    status, _, err = cli("check", "--command", program(), "weighted-majority")
    assert status == 2 and "--set beta=" in err


def test_a_program_may_show_weights(program):
    with_weights = Command(program(shape="weights"))
    trace = boundlab.run(with_weights, [[0, 1], [1, 1]], [0, 1], params={"prediction": "draw"})
    with_weights.close()
    assert trace.losses.tolist() == [0.5, 0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("sys.exit('out of cheese')", "exited with status 1 before it replied to predict"),
        ("os.kill(os.getpid(), 9)", "ended by signal 9"),
        ("print('debug')", "not a JSON object: 'debug'"),
        ("os.write(1, b'\\xff\\n')", "not a JSON object"),
        ("reply = {'prediction': '1'}", 'not like {"prediction": 0.5}'),
        ("reply = {'prediction': None}", "nan"),
        ("print(json.dumps(reply))", "the reply to update is"),
        ("time.sleep(600)", "no reply to predict within 2 s"),
    ],
)
def test_a_failure_in_a_game_is_a_shrunk_refutation(cli, program, line, message):
    command = program(f"if op == 'predict' and t == 3: {line}")
    status, result = result_of(cli, "check", "--command", command, *LOOSE, "--timeout", 2)
    witness = result["witness"]
    assert (status, witness["T"]) == (1, 3) and message in witness["fault"]["message"]
    assert ("out of cheese" in witness["fault"]["traceback"]) == ("cheese" in line)


@pytest.mark.slow
def test_the_witness_of_a_hang_stands_at_the_full_timeout(cli, program):
    # Once it has hung, its second reply is too slow for a hurried wait, and yet in time.
    line = (
        "if op == 'predict' and t == 5: open('hung', 'w'); time.sleep(600)\n"
        "    if op == 'predict' and t == 2 and os.path.exists('hung'): time.sleep(0.4)"
    )
    command = "--command", program(line)
    status, result = result_of(cli, "check", *command, *LOOSE, "--timeout", 1.5)
    assert (status, result["witness"]["T"]) == (1, 5)
    assert cli("replay", result["saved"], *command)[0] == 1


def test_full_pipes_do_not_deadlock(program):
    command = Command(
        program("sys.stderr.write('x' * 300_000); t and reply.update(pad='y' * 300_000)")
    )
    assert command(10**5).predict(np.full(10**5, 0.25)) == 0.25
    command.close()


def test_endless_output_is_cut_off(program):
    command = Command(program("while op == 'start': os.write(1, b'x' * 2**20)"), timeout=60)
    with pytest.raises(Exception, match="longer than 64 MB"):
        command(1)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("./absent", "Cannot start ./absent: No such file"),
        ("", "names a program"),
        ("node 'wm.js", "No closing quotation"),
        (f"{sys.executable} -S absent.py", "can't open file"),
        ("echo a > made", "not a JSON object: 'a > made'"),
        ("cat", 'not like {"takes"'),
        ("sleep 600", "no reply to hello within 1 s"),
    ],
)
def test_a_command_that_cannot_start_is_a_usage_error(cli, command, message):
    status, _, err = cli("check", "--command", command, "hedge", "--timeout", 1)
    assert status == 2 and message in err and not Path("made").exists()


def test_a_system_that_cannot_poll_pipes_is_a_usage_error(cli, monkeypatch):
    monkeypatch.delattr("selectors.PollSelector")  # as on Windows
    status, _, err = cli("check", "--command", "touch made", "hedge")
    assert status == 2 and "WSL" in err and "Traceback" not in err and not Path("made").exists()


@pytest.mark.parametrize("timeout", [0, float("nan"), float("inf"), "1"])
def test_a_bad_timeout_is_refused(timeout):
    with pytest.raises(BoundlabError, match="timeout"):
        Command("cat", timeout=timeout)


def test_a_configured_command_runs_beside_its_file_and_on_workers(cli, program, monkeypatch):
    Path("pyproject.toml").write_text(
        f'[tool.boundlab]\ncommand = "{program()}"\nloss = "square"\nbudget = 100\n'
        'checks = [{claim = "regret <= 1/2"}, {claim = "regret <= 1/2", assume = "n = 1"}]'
    )
    Path("deeper").mkdir()
    with monkeypatch.context() as patch:
        patch.chdir("deeper")
        status, out, _ = cli("check", "--jobs", 2)
    assert status == 1 and "1 unrefuted, 1 refuted" in out
