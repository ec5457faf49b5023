"""The installed package, beside the command that comes with it."""

import doctest
import json
import math
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import authlens
import pandas
import pytest

ROOT = Path(__file__).resolve().parents[3]
BANK = str(ROOT / "examples/bank.auth")
STAFF = 'table staff from "absent.csv" { id: principal, boss: member, limit: int = 0 } outcome pay = some p in staff { p.limit >= 10 }'


def command(*arguments):
    script = Path(sys.executable).with_name("authlens")
    return subprocess.run([script, *arguments, "--format", "json"], capture_output=True, text=True, check=False)


def pigeons(holes):
    """Deciding that one more pigeon than holes does not fit takes a SAT solver for ever."""
    states = " ".join(f"state p{pigeon}_{hole}: bool" for pigeon in range(holes + 1) for hole in range(holes))
    placed = [" or ".join(f"p{pigeon}_{hole}" for hole in range(holes)) for pigeon in range(holes + 1)]
    apart = [f"not p{one}_{hole} or not p{other}_{hole}" for hole in range(holes) for one in range(holes + 1) for other in range(one)]
    goal = " and ".join(f"({clause})" for clause in placed + apart)
    return authlens.parse(f"principal a {states} outcome easy = a outcome hard = a and {goal} assert never: a cannot hard")


def test_the_questions_have_the_types_of_the_manual():
    bank = authlens.load(BANK).analyze("strict")
    assert list(bank.coalitions("large_wire", max_size=2)) == [frozenset({"on_call"})]
    assert next(bank.coalitions("large_wire", limit=1, including="cfo")) == {"teller[1]", "manager[1]", "cfo"}
    assert (bank.count("large_wire"), bank.count("large_wire", without=["manager"])) == (8, 1)
    assert bank.count("large_wire", blockers=True) == len(set(bank.blockers("large_wire")))
    assert bank.suffices("large_wire", "on_call") and not bank.suffices("large_wire", ["teller", "cfo"])
    assert bank.witness("large_wire", ["on_call"]).route == "break_glass"
    assert bank.patterns("large_wire")[0] == authlens.Pattern({"on_call": 1}, 1)
    verdict = bank.prove("four_eyes")
    assert not verdict and not verdict.holds and not verdict.vacuous
    assert (verdict.counterexample.coalition, verdict.counterexample.state) == ({"on_call"}, {"shift": "night", "outage": True})
    assert bank.prove_claim("teller cannot large_wire")
    assert bank.explain("large_wire", ["cfo"]).add == {"on_call"}
    assert bank.export("dot", "large_wire").startswith("digraph") and "four_eyes.strict.json" in bank.certify("four_eyes")


def test_settings_conditions_and_sizes_change_the_answer():
    model = authlens.load(BANK)
    assert model.analyze("strict", given="not outage").prove("four_eyes")
    relaxed = model.analyze("strict", settings={"dual_control": False}).prove("four_eyes")
    assert relaxed.holds and relaxed.vacuous and not relaxed
    helpers = authlens.parse("principal h[1..] outcome x = 3 of h assert a: h cannot x")
    assert (helpers.analyze().count("x"), helpers.analyze(sizes={"h": 4}).count("x")) == (math.inf, 4)
    assert helpers.analyze().prove("a").counterexample.sizes == {"h": 3}
    assert authlens.parse("principal h[20000] outcome x = 10000 of h").analyze().count("x") == math.comb(20000, 10000)


def test_each_result_is_the_json_of_the_command(tmp_path):
    (changed := tmp_path / "new.auth").write_text(Path(BANK).read_text().replace("cfo and", "cfo or") + "\nconfig third {}")
    wallet, model, strict = str(ROOT / "examples/multisig-threshold.auth"), authlens.load(BANK), ["--config", "strict"]
    bank, risky = model.analyze("strict"), authlens.load(wallet)
    pairs = [
        (bank.prove("four_eyes"), ["prove", BANK, "four_eyes", *strict]),
        (bank.prove_all(), ["prove", BANK, *strict]),
        (bank.measures(), ["measure", BANK, *strict]),
        (bank.explain("large_wire"), ["explain", BANK, "large_wire", *strict]),
        (model.fix(), ["fix", BANK]),
        (authlens.diff(model, model), ["diff", BANK, BANK]),
        (authlens.diff(model, authlens.load(changed)), ["diff", BANK, changed]),
        (risky.analyze("three_of_five").risk(risky.outcomes[0]), ["risk", wallet, risky.outcomes[0], "--config", "three_of_five"]),
    ]
    for result, arguments in pairs:
        assert result.to_dict() == json.loads(command(*arguments).stdout), arguments
        assert result._title() in repr(result) and "<table>" in result._repr_html_()
    assert authlens.diff(bank, model.analyze("relaxed")).widens


def test_the_command_has_its_exit_codes():
    assert [command(*it).returncode for it in (["check", BANK], ["prove", BANK], ["prove"], ["check", "absent.auth"])] == [0, 1, 2, 2]


@pytest.mark.parametrize("shape", [list, pandas.DataFrame, lambda rows: pandas.DataFrame(rows).set_index("id"), lambda rows: pandas.DataFrame(rows).convert_dtypes(), lambda rows: pandas.DataFrame(rows).to_dict("list")])
def test_a_table_may_have_any_shape(shape):
    rows = [{"id": "a;b", "limit": 4200}, {"id": 'c,"d"', "boss": "a;b", "limit": None}, {"id": "é", "limit": 10}]
    assert set(authlens.parse(STAFF, tables={"staff": shape(rows)}).analyze().coalitions("pay")) == {frozenset({"a;b"}), frozenset({"é"})}


def test_bad_input_has_diagnostics():
    with pytest.raises(authlens.ModelError, match="nobody") as caught:
        authlens.parse(STAFF, tables={"staff": [{"id": "a", "boss": "", "limit": 1}, {"id": "b", "boss": "nobody", "limit": 1}]})
    (diagnostic,) = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (diagnostic.code, diagnostic.file, diagnostic.line) == ("unknown-member", "<staff>", 3)
    bank = authlens.load(BANK).analyze("strict")
    for kind, question in [
        (authlens.ModelError, lambda: bank.count("large_wir")),
        (authlens.ModelError, lambda: authlens.load(BANK).analyze()),
        (authlens.ModelError, lambda: authlens.load("std/absent")),
        (ValueError, lambda: bank.coalitions("large_wire", limit=-1)),
        (TypeError, lambda: bank.coalitions("large_wire", maxsize=1)),
        (TypeError, lambda: authlens.load(BANK).analyze("strict", setting={})),
    ]:
        with pytest.raises(kind):
            question()


def test_a_budget_spoils_one_question():
    analysis = pigeons(14).analyze(timeout=0.5)
    with pytest.raises(authlens.BudgetExceeded) as caught:
        analysis.prove("never")
    assert caught.value.reason == "timeout" and analysis.count("easy") == 1


def test_ctrl_c_stops_a_solve_while_other_threads_run():
    # A shell starts a background job with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    analysis = pigeons(14).analyze(timeout=60)
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        analysis.prove("never")
    assert analysis.count("easy") == 1


def test_sets_are_lazy_and_showing_them_uses_none_up():
    sets = authlens.parse("principal h[200] outcome x = 100 of h").analyze().coalitions("x")
    assert "and more" in repr(sets) and len(next(sets)) == 100
    few = authlens.parse("principal h[9] outcome x = 2 of h").analyze().coalitions("x")
    assert "and more" in few._repr_html_() and len(set(few)) == 36


def test_markup_in_a_name_stays_text():
    model = authlens.parse("principal `<b>`  outcome `<i>` = `<b>`  assert `<u>`: everyone cannot `<i>`")
    analysis = model.analyze()
    for shown in (analysis.coalitions("<i>"), analysis.prove_all(), analysis.measures(), analysis.explain("<i>"), authlens.report(model)):
        assert not re.search("<[biu]>", shown._repr_html_()) and "&lt;" in shown._repr_html_()


def test_the_manual_and_the_notebook_run(monkeypatch):
    assert doctest.testmod(authlens).failed == 0
    monkeypatch.setenv("MPLBACKEND", "agg")
    monkeypatch.chdir(ROOT)
    exec("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.S)), {})
    monkeypatch.chdir(ROOT / "bindings/python/examples")
    cells, names = json.loads(Path("access-review.ipynb").read_text())["cells"], {}
    exec("\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"), names)
    assert len(names["conflicts"]) > 0 and names["chart"].patches
