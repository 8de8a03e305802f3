"""serve.py PEER PROTO_FOLDER: one peer as a Katib suggestion service, on loopback, until standard input closes.

It serves the harness alone, which runs one experiment at a time and lists trials in the order of their start.
"""
import importlib
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
from space import read_parameter

name = sys.argv[1]
sys.path.append(sys.argv[2])
messages, services = grpc.protos_and_services("v1beta1.proto")
library = importlib.import_module(f"{name.split('-')[0]}_peer")


class Adapter(services.SuggestionServicer):
    def ValidateAlgorithmSettings(self, _request, _context):
        return messages.ValidateAlgorithmSettingsReply()

    def GetSuggestions(self, request, _context):
        if not request.trials:
            self.begin(request.experiment.spec)
        for number in list(self.running):
            status = request.trials[number].status
            if status.condition != messages.TrialStatus.RUNNING:
                metrics = status.observation.metrics
                self.peer.tell(self.running.pop(number), self.sign * float(metrics[0].value) if metrics else None)
        reply = messages.GetSuggestionsReply()
        count = request.current_request_number
        for number in range(len(request.trials), len(request.trials) + count):
            self.running[number], values = self.peer.ask(count)
            assignments = reply.parameter_assignments.add().assignments
            for parameter in self.parameters:
                assignments.add(name=parameter.name, value=parameter.write(values[parameter.name]))
        return reply

    def begin(self, spec) -> None:
        self.parameters = [read_parameter(parameter) for parameter in spec.parameter_specs.parameters]
        settings = {setting.name: setting.value for setting in spec.algorithm.algorithm_settings}
        self.peer = library.create(name, self.parameters, settings)
        self.sign = -1 if spec.objective.type == messages.MAXIMIZE else 1
        self.running = {}


server = grpc.server(ThreadPoolExecutor(1))
services.add_SuggestionServicer_to_server(Adapter(), server)
port = server.add_insecure_port("127.0.0.1:0")
server.start()
print(json.dumps({"msg": "listening", "port": port}), file=sys.stderr, flush=True)
sys.stdin.read()
