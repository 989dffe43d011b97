import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from handloop.detection.neural import compiled, copies, runtime
from handloop.detection.neural.proposal_net import ProposalNet
from handloop.detection.neural.runtime import Runner
from handloop_types import BadInputError, ModelError

ROW = "<dim>1</dim><dim>-1</dim>"
ONE_LAYER = f"""<net name="one layer" version="11"><layers>
<layer id="0" name="x" type="Parameter" version="opset1"><data shape="1,?" element_type="f32"/>
  <output><port id="0" precision="FP32" names="x">{ROW}</port></output></layer>
<layer id="1" name="y" type="OPERATION" version="opset1"><input><port id="0">{ROW}</port></input>
  <output><port id="1" precision="FP32" names="y">{ROW}</port></output></layer>
<layer id="2" name="out" type="Result" version="opset1"><input><port id="0">{ROW}</port></input>
</layer></layers><edges><edge from-layer="0" from-port="0" to-layer="1" to-port="0"/>
<edge from-layer="1" from-port="1" to-layer="2" to-port="0"/></edges></net>"""


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model.xml"
    path.write_text(ONE_LAYER.replace("OPERATION", "Relu"))
    return path


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(compiled, "cache_folder", lambda: tmp_path / "cache")
    return tmp_path / "cache" / "nets"


def row(*values):
    return np.array([values], np.float32)


def test_a_free_size_takes_any_length_and_outputs_survive_later_calls(model):
    runner = Runner(model)
    outputs = [runner.run(batch)[0] for batch in (row(-1, 2), row(5, 6), row(3, -4, 7))]
    assert [output.tolist() for output in outputs] == [[[0, 2]], [[5, 6]], [[3, 0, 7]]]
    assert runner.output_names == [{"y"}]


def test_threads_that_share_a_model_get_their_own_answers(model):
    def is_always_right(value):
        runner, batch = Runner(model, (1, 4096)), np.full((1, 4096), value, np.float32)
        return all((runner.run(batch)[0] == value).all() for _ in range(100))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_always_right, range(1, 5)))


def test_two_threads_run_one_model_at_the_same_time(model, monkeypatch):
    both_inside, run, used = threading.Barrier(2, timeout=60), copies._Copy.run, set()

    def meeting(copy, batch):
        used.add(copy)
        both_inside.wait()
        return run(copy, batch)

    monkeypatch.setattr(copies, "usable_cores", lambda: 2)
    monkeypatch.setattr(copies._Copy, "run", meeting)
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(Runner(model).run, [row(-1, 1), row(2, -2)])
        assert [outputs[0].tolist() for outputs in answers] == [[[0, 1]], [[2, 0]]]
    assert len(used) == 2


def test_a_replaced_file_is_read_again(model):
    assert Runner(model).run(row(-2))[0] == 0
    model.write_text(ONE_LAYER.replace("OPERATION", "Abs"))
    assert Runner(model).run(row(-2))[0] == 2


def as_a_new_process(model, *shape):
    runtime._compiled.cache_clear()
    return Runner(model, shape or None).run(row(-1, 2))[0].tolist()


def test_a_model_is_compiled_once_for_all_processes(model, monkeypatch):
    as_a_new_process(model)
    monkeypatch.delattr(runtime, "compile_model")
    assert as_a_new_process(model) == [[0, 2]]


@pytest.mark.parametrize("kept", [0, 40, -1])
def test_a_damaged_compiled_model_is_made_again(model, cache, kept):
    as_a_new_process(model)
    (file,) = cache.iterdir()
    file.write_bytes(damaged := file.read_bytes()[:kept])
    assert as_a_new_process(model) == [[0, 2]]
    assert len(file.read_bytes()) > len(damaged)


def test_a_model_runs_where_the_cache_cannot_be_written(model, cache):
    cache.parent.write_text("not a folder")
    assert as_a_new_process(model) == [[0, 2]]


def test_the_cache_of_compiled_models_does_not_grow_for_ever(model, cache, monkeypatch):
    monkeypatch.setattr(compiled, "FILES_KEPT", 2)
    for length in range(1, 5):
        Runner(model, (1, length))
    assert len(list(cache.iterdir())) == 2


@pytest.mark.parametrize("name", ["net.onnx", "net.tflite"])
@pytest.mark.parametrize("content", [None, b"", b"not a model" * 20])
def test_a_missing_or_damaged_file_is_named_in_one_line(tmp_path, name, content):
    path = tmp_path / name
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(ModelError, match=name) as raised:
        Runner(path)
    assert "\n" not in str(raised.value)


def test_another_kind_of_model_is_not_taken_for_a_proposal_net(model):
    with pytest.raises(ModelError, match="not a proposal net"):
        ProposalNet(model)


def test_precision_can_be_held_at_f32(model, monkeypatch):
    monkeypatch.setenv("HANDLOOP_PRECISION", "f32")
    finer_than_bf16 = row(1.0001)
    assert Runner(model).run(finer_than_bf16)[0] == finer_than_bf16


def test_an_unknown_precision_is_refused(model, monkeypatch):
    monkeypatch.setenv("HANDLOOP_PRECISION", "f8")
    with pytest.raises(BadInputError, match="HANDLOOP_PRECISION must be auto or f32"):
        Runner(model)


def test_running_a_model_loads_no_telemetry(model):
    # The audit hook keeps a failure of this test from sending anything.
    script = """
import pathlib, sys
def refuse(event, _):
    if event in ("socket.connect", "socket.getaddrinfo", "os.fork"):
        raise OSError(event)
sys.addaudithook(refuse)
from handloop.detection.neural.runtime import Runner
Runner(pathlib.Path(sys.argv[1]))
print(*sys.modules)
"""
    environment = {**os.environ, "CI": "true"}  # OpenVINO reports nothing from CI
    output = subprocess.check_output([sys.executable, "-c", script, model], env=environment)
    modules = output.decode().split()
    assert "openvino" in modules
    assert [name for name in modules if "telemetry" in name or ".ovc" in name] == []
