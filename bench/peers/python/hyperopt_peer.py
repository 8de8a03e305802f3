"""Hyperopt's TPE as Katib configures it: lists are unordered, only successes are told, and the random start
is as long as the number of suggestions in the call."""
import math
import sys
import types

# This release imports pkg_resources for another algorithm, and setuptools no longer has it.
sys.modules.setdefault("pkg_resources", types.ModuleType("pkg_resources"))

import hyperopt
import numpy
from hyperopt import hp
from space import Parameter


def expression_of(parameter: Parameter):
    name, low, high = parameter.name, parameter.low, parameter.high
    if parameter.entries:
        return hp.choice(name, parameter.entries)
    step = parameter.step or (1 if parameter.kind == "int" else None)
    if parameter.log:
        low, high = math.log(low), math.log(high)
        return hp.qloguniform(name, low, high, step) if step else hp.loguniform(name, low, high)
    return hp.quniform(name, low, high, step) if step else hp.uniform(name, low, high)


class HyperoptPeer:
    def __init__(self, parameters: list[Parameter], seed: int):
        self.domain = hyperopt.Domain(None, {parameter.name: expression_of(parameter) for parameter in parameters})
        self.trials = hyperopt.Trials()
        self.random = numpy.random.RandomState(seed)

    def ask(self, count: int):
        ids = self.trials.new_trial_ids(1)
        self.trials.refresh()
        seed = self.random.randint(2**31 - 1)
        [document] = hyperopt.tpe.suggest(ids, self.domain, self.trials, seed, n_startup_jobs=count)
        return document, {name: values[0] for name, values in document["misc"]["vals"].items()}

    def tell(self, document, loss: float | None) -> None:
        if loss is not None:
            document.update(state=hyperopt.JOB_STATE_DONE, result={"loss": loss, "status": hyperopt.STATUS_OK})
            self.trials.insert_trial_doc(document)


def create(_name: str, parameters: list[Parameter], settings: dict[str, str]):
    return HyperoptPeer(parameters, int(settings["random_state"]))
