"""Times a peer's suggestions in its own process. Reads a job as JSON, and prints the milliseconds of each call.

The history grows by one trial a call. Only asking is timed: telling and loading are left out, in the peer's favour.
"""
import json
import random
import sys
import time

from space import Parameter

job = json.load(sys.stdin)
parameters = [Parameter(**fields) for fields in job["parameters"]]
names = [parameter.name for parameter in parameters]
history = [(dict(zip(names, values)), loss) for values, loss in job["history"]]


def optuna_calls():
    import optuna
    import optuna_peer

    peer = optuna_peer.create(job["peer"], parameters, {"random_state": "0"})
    peer.study.add_trials(
        optuna.trial.create_trial(params=values, distributions=peer.distributions, value=loss) for values, loss in history
    )
    return lambda: peer.ask(1)[0], peer.tell


def hyperopt_calls():
    import hyperopt_peer

    peer = hyperopt_peer.create(job["peer"], parameters, {"random_state": "0"})
    for values, loss in history:
        [number] = peer.trials.new_trial_ids(1)
        misc = {
            "tid": number,
            "cmd": peer.domain.cmd,
            "idxs": {name: [number] for name in names},
            "vals": {name: [value] for name, value in values.items()},
        }
        peer.tell(peer.trials.new_trial_docs([number], [None], [{}], [misc])[0], loss)
    return lambda: peer.ask(1)[0], peer.tell


def rustuna_calls():
    import rustuna
    from rustuna import distributions

    def definition_of(parameter: Parameter):
        """The name of the trial's method, the distribution's class, and the arguments of both."""
        if parameter.kind == "categorical":
            return "suggest_categorical", distributions.CategoricalDistribution, {"choices": list(range(len(parameter.entries)))}
        if parameter.kind == "double":
            bounds = {"low": parameter.low, "high": parameter.high, "log": parameter.log}
            return "suggest_float", distributions.FloatDistribution, bounds
        low, high = (0, len(parameter.entries) - 1) if parameter.entries else (parameter.low, parameter.high)
        return "suggest_int", distributions.IntDistribution, {"low": low, "high": high}

    definitions = {parameter.name: definition_of(parameter) for parameter in parameters}
    space = {name: kind(**arguments) for name, (_, kind, arguments) in definitions.items()}
    study = rustuna.create_study(sampler=rustuna.samplers.TPESampler(seed=0))
    for values, loss in history:
        study.add_trial(rustuna.create_trial(params=values, distributions=space, value=loss))

    def ask():
        trial = study.ask()
        for name, (method, _, arguments) in definitions.items():
            getattr(trial, method)(name, **arguments)
        return trial.number

    return ask, study.tell


ask, tell = {"optuna": optuna_calls, "hyperopt": hyperopt_calls, "rustuna": rustuna_calls}[job["peer"].split("-")[0]]()
losses = random.Random(0)
times: list[float] = []
# The first call imports and fills caches, and is not reported.
while len(times) <= job["calls"] and (len(times) < 4 or sum(times[1:]) < job["patienceMs"]):
    started = time.perf_counter()
    trial = ask()
    times.append(1000 * (time.perf_counter() - started))
    tell(trial, losses.choice(history)[1])
print(json.dumps(times[1:]))
