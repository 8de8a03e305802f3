"""serve_tradeoffs.py PEER PROTO_FOLDER: Optuna's TPE or NSGA-II at its defaults, with objectives and constraints.

Like serve.py it serves the harness alone, on loopback, until standard input closes. The harness minimises every
objective, writes each constraint as "metric <= number", and reports every metric of every trial.
"""
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import optuna
from optuna_peer import distribution_of
from space import read_parameter

SAMPLERS = {"optuna-tpe": optuna.samplers.TPESampler, "optuna-nsga2": optuna.samplers.NSGAIISampler}

sampler_class = SAMPLERS[sys.argv[1]]
sys.path.append(sys.argv[2])
messages, services = grpc.protos_and_services("v1beta1.proto")


def entries_of(text: str) -> list[list[str]]:
    return [entry.split() for entry in text.split(",") if entry]


class Adapter(services.SuggestionServicer):
    def ValidateAlgorithmSettings(self, _request, _context):
        return messages.ValidateAlgorithmSettingsReply()

    def GetSuggestions(self, request, _context):
        if not request.trials:
            self.begin(request.experiment.spec)
        for number in list(self.running):
            status = request.trials[number].status
            if status.condition != messages.TrialStatus.RUNNING:
                self.tell(self.running.pop(number), {m.name: float(m.value) for m in status.observation.metrics})
        reply = messages.GetSuggestionsReply()
        for number in range(len(request.trials), len(request.trials) + request.current_request_number):
            trial = self.running[number] = self.study.ask(self.distributions)
            assignments = reply.parameter_assignments.add().assignments
            for parameter in self.parameters:
                assignments.add(name=parameter.name, value=parameter.write(trial.params[parameter.name]))
        return reply

    def tell(self, trial, metrics: dict[str, float]) -> None:
        for name, cap in self.caps.items():
            trial.set_constraint(name, metrics[name] - cap)
        self.study.tell(trial, [metrics[name] for name in self.objectives])

    def begin(self, spec) -> None:
        settings = {setting.name: setting.value for setting in spec.algorithm.algorithm_settings}
        further = [name for _, name in entries_of(settings.get("objectives", ""))]
        self.objectives = [spec.objective.objective_metric_name, *further]
        self.caps = {name: float(cap) for name, _, cap in entries_of(settings.get("constraints", ""))}
        self.parameters = [read_parameter(parameter) for parameter in spec.parameter_specs.parameters]
        self.distributions = {parameter.name: distribution_of(parameter) for parameter in self.parameters}
        sampler = sampler_class(seed=int(settings["random_state"]))
        self.study = optuna.create_study(sampler=sampler, directions=["minimize"] * len(self.objectives))
        self.running = {}


server = grpc.server(ThreadPoolExecutor(1))
services.add_SuggestionServicer_to_server(Adapter(), server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
print(json.dumps({"msg": "listening", "port": port}), file=sys.stderr, flush=True)
sys.stdin.read()
