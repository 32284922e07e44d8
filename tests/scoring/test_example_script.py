import re
import runpy
import sys

from tests.support import REPOSITORY


def test_each_step_of_damage_lowers_the_score(tmp_path, monkeypatch, capsys):
    plot = tmp_path / "plot.png"
    monkeypatch.setattr(sys, "argv", ["script", "--clips", "25", "--output", str(plot)])
    runpy.run_path(REPOSITORY / "examples/scripts/degrade_and_score.py", run_name="__main__")
    f1 = [float(found) for found in re.findall(r"overall F1 (\S+)", capsys.readouterr().out)]
    assert (len(f1), f1[0]) == (6, 1)
    assert f1 == sorted(set(f1), reverse=True)
    assert plot.read_bytes().startswith(b"\x89PNG")
