import json

from handloop.cli.main import main


def test_bench_measures_the_library_and_a_real_server(capsys):
    assert main(["bench", "stages", "load", "--json", "--cameras", "2", "--seconds", "0.5"]) == 0
    stages, load = map(json.loads, capsys.readouterr().out.splitlines())
    assert stages["hands"] > 1.5 and stages["cpu_ms"] > 0 < stages["detection"]
    assert load["cameras"] == 2 and load["p99_ms"] >= load["p50_ms"] > 0
