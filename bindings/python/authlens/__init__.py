"""Who, together, can really make this happen?

>>> import authlens
>>> vault = authlens.parse("principal ana, bo  outcome open = ana and bo").analyze()
>>> [sorted(coalition) for coalition in vault.coalitions("open")]
[['ana', 'bo']]

`load` and `parse` give a `Model`, and `Model.analyze` gives the `Analysis` of one configuration, which answers the
questions. Solving releases the interpreter's lock, and Ctrl-C stops it.
"""

from ._analysis import Analysis, Sets
from ._errors import BudgetExceeded, Diagnostic, Error, ModelError
from ._model import Model, diff, format, load, parse, report
from ._results import Counterexample, Diff, Explanation, Fixes, Measures, Pattern, Report, Result, Risk, Verdict, Verdicts, Witness

__all__ = [
    "Analysis",
    "BudgetExceeded",
    "Counterexample",
    "Diagnostic",
    "Diff",
    "Error",
    "Explanation",
    "Fixes",
    "Measures",
    "Model",
    "ModelError",
    "Pattern",
    "Report",
    "Result",
    "Risk",
    "Sets",
    "Verdict",
    "Verdicts",
    "Witness",
    "diff",
    "format",
    "load",
    "parse",
    "report",
]
