# Two guesses go first, and the model starts from three results of an earlier run.
apiVersion: kubeflow.org/v1beta1
kind: Experiment
metadata:
  name: head-start
spec:
  maxTrialCount: 24
  parallelTrialCount: 3
  objective:
    type: minimize
    objectiveMetricName: loss
  algorithm:
    algorithmName: auto
    algorithmSettings:
      - name: starting_points
        value: '[{"lr": 0.01, "optimizer": "sgd", "momentum": 0.9}, {"optimizer": "adam"}]'
      - name: earlier_results
        value: >-
          [{"parameters": {"lr": 0.1, "optimizer": "sgd", "momentum": 0.5}, "value": 7.44},
           {"parameters": {"lr": 0.001, "optimizer": "sgd", "momentum": 0.9}, "value": 3.64},
           {"parameters": {"lr": 0.02, "optimizer": "adam", "momentum": 0}, "value": 1.28}]
  parameters:
    - name: lr
      parameterType: double
      feasibleSpace: { min: "0.0001", max: "1", distribution: logUniform }
    - name: optimizer
      parameterType: categorical
      feasibleSpace: { list: [sgd, adam] }
    - name: momentum
      parameterType: double
      feasibleSpace: { min: "0", max: "0.99" }
  trialTemplate:
    primaryContainerName: train
    trialParameters:
      - { name: lr, reference: lr }
      - { name: optimizer, reference: optimizer }
      - { name: momentum, reference: momentum }
    trialSpec:
      apiVersion: batch/v1
      kind: Job
      spec:
        template:
          spec:
            restartPolicy: Never
            containers:
              # A formula stands in for the training.
              - name: train
                image: busybox
                command:
                  - awk
                  - -v
                  - lr=${trialParameters.lr}
                  - -v
                  - optimizer=${trialParameters.optimizer}
                  - -v
                  - momentum=${trialParameters.momentum}
                  - 'BEGIN { print "loss=" (log(lr) + 5) ^ 2 + (optimizer == "sgd" ? (momentum - 0.9) ^ 2 : 0.1) }'
