"""State what an online learner guarantees: boundlab proves it, or hands back what breaks it.

Each name is imported on first use, since pytest loads this package on every run.
"""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from boundlab import bounds as bounds
    from boundlab import plots as plots
    from boundlab import strategies as strategies
    from boundlab.api import assert_bound as assert_bound
    from boundlab.api import check as check
    from boundlab.api import replay as replay
    from boundlab.api import run as run
    from boundlab.api import sharpen as sharpen
    from boundlab.api import worst_case as worst_case
    from boundlab.auditing.audit import audit as audit
    from boundlab.comparators import best_partition as best_partition
    from boundlab.comparators import best_partitions as best_partitions
    from boundlab.core.trace import Trace as Trace
    from boundlab.errors import BoundlabError as BoundlabError
    from boundlab.formulas import Formula as Formula
    from boundlab.learners.rules.rule import Rule as Rule
    from boundlab.proving.inequalities import prove as prove
    from boundlab.results.result import Result as Result
    from boundlab.usercode.command import Command as Command
    from boundlab.usercode.protocols import AdaptiveAdversary as AdaptiveAdversary
    from boundlab.usercode.protocols import Adversary as Adversary
    from boundlab.usercode.protocols import BanditLearner as BanditLearner
    from boundlab.usercode.protocols import PredictionLearner as PredictionLearner
    from boundlab.usercode.protocols import SequenceLearner as SequenceLearner
    from boundlab.usercode.protocols import WeightsLearner as WeightsLearner

_HOMES = {
    "assert_bound": "api",
    "check": "api",
    "replay": "api",
    "run": "api",
    "audit": "auditing.audit",
    "Result": "results.result",
    "best_partition": "comparators",
    "best_partitions": "comparators",
    "BoundlabError": "errors",
    "Formula": "formulas",
    "Rule": "learners.rules.rule",
    "Trace": "core.trace",
    "Command": "usercode.command",
    "prove": "proving.inequalities",
    "sharpen": "api",
    "worst_case": "api",
    "AdaptiveAdversary": "usercode.protocols",
    "Adversary": "usercode.protocols",
    "BanditLearner": "usercode.protocols",
    "PredictionLearner": "usercode.protocols",
    "SequenceLearner": "usercode.protocols",
    "WeightsLearner": "usercode.protocols",
}
_MODULES = ("bounds", "plots", "strategies")
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in __dir__():
        raise AttributeError(f"module 'boundlab' has no attribute {name!r}")
    module = import_module(f"boundlab.{_HOMES.get(name, name)}")
    return module if name in _MODULES else getattr(module, name)


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
