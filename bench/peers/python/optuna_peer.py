"""Optuna's samplers at their default settings, driven by ask and tell."""
import warnings

import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState
from space import Parameter

warnings.simplefilter("ignore")
optuna.logging.set_verbosity(optuna.logging.ERROR)


def distribution_of(parameter: Parameter):
    if parameter.kind == "categorical":
        return CategoricalDistribution(range(len(parameter.entries)))
    if parameter.kind == "ordered":
        # An index keeps the order, which serves Optuna better than categories do.
        return IntDistribution(0, len(parameter.entries) - 1)
    step = None if parameter.log else parameter.step
    if parameter.kind == "int":
        return IntDistribution(int(parameter.low), int(parameter.high), log=parameter.log, step=int(step or 1))
    return FloatDistribution(parameter.low, parameter.high, log=parameter.log, step=step)


class OptunaPeer:
    def __init__(self, parameters: list[Parameter], sampler, pruner=None, name: str = "study"):
        self.distributions = {parameter.name: distribution_of(parameter) for parameter in parameters}
        self.study = optuna.create_study(sampler=sampler, pruner=pruner, study_name=name)

    def ask(self, _count: int):
        trial = self.study.ask(self.distributions)
        return trial, trial.params

    def tell(self, trial, loss: float | None) -> None:
        self.study.tell(trial, loss, state=TrialState.FAIL if loss is None else TrialState.COMPLETE)


class PrunedPeer(OptunaPeer):
    """Runs a trial in stretches, from one of the pruner's decisions to the next."""

    def __init__(self, parameters: list[Parameter], settings: dict[str, str]):
        self.resource = settings["resource_name"]
        self.largest = int(settings["r_l"])
        self.unpruned = []
        super().__init__(
            [parameter for parameter in parameters if parameter.name != self.resource],
            optuna.samplers.TPESampler(seed=int(settings["random_state"])),
            optuna.pruners.HyperbandPruner(max_resource=self.largest),
            # The pruner deals trials to brackets by a hash of this name.
            name=settings["random_state"],
        )

    def ask(self, count: int):
        trial, budget = self.unpruned.pop(0) if self.unpruned else (super().ask(count)[0], 1)
        return (trial, budget), {**trial.params, self.resource: budget}

    def tell(self, stretch, loss: float | None) -> None:
        trial, budget = stretch
        if loss is not None:
            trial.report(loss, budget)
        if loss is None or budget == self.largest:
            super().tell(trial, loss)
        elif trial.should_prune():
            self.study.tell(trial, state=TrialState.PRUNED)
        else:
            self.unpruned.append((trial, min(3 * budget, self.largest)))


def create(name: str, parameters: list[Parameter], settings: dict[str, str]):
    if name == "optuna-pruner":
        return PrunedPeer(parameters, settings)
    if name == "optuna-cmaes":
        return OptunaPeer(parameters, optuna.samplers.CmaEsSampler(seed=int(settings["random_state"])))
    sampler = optuna.samplers.GPSampler if name == "optuna-gp" else optuna.samplers.TPESampler
    return OptunaPeer(parameters, sampler(seed=int(settings["random_state"])))
