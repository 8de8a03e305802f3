# The most accurate network that is fast and small enough.
apiVersion: kubeflow.org/v1beta1
kind: Experiment
metadata:
  name: constraints
  namespace: kubeflow
spec:
  objective:
    type: maximize
    objectiveMetricName: accuracy
    additionalMetricNames: [latency, memory]
    # Katib would otherwise keep each metric's largest value, as it does for the objective.
    metricStrategies:
      - { name: latency, value: latest }
      - { name: memory, value: max }
  algorithm:
    algorithmName: auto
    algorithmSettings:
      - name: constraints
        value: "latency <= 20, memory < 4"
  parallelTrialCount: 3
  maxTrialCount: 40
  maxFailedTrialCount: 3
  parameters:
    - name: lr
      parameterType: double
      feasibleSpace: { min: "0.0001", max: "1", distribution: logUniform }
    - name: layers
      parameterType: int
      feasibleSpace: { min: "1", max: "12" }
    - name: width
      parameterType: int
      feasibleSpace: { min: "32", max: "512", step: "32" }
  trialTemplate:
    primaryContainerName: training
    trialParameters:
      - { name: lr, reference: lr }
      - { name: layers, reference: layers }
      - { name: width, reference: width }
    trialSpec:
      apiVersion: batch/v1
      kind: Job
      spec:
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: training
                image: node:22-slim
                # A formula stands in for training: a larger network is more accurate, and slower.
                command:
                  - node
                  - -e
                  - |
                    const [lr, layers, width] = process.argv.slice(1).map(Number);
                    console.log("accuracy=" + (0.99 - 2 / Math.sqrt(layers * width) - 0.02 * (Math.log10(lr) + 2.5) ** 2));
                    console.log("latency=" + layers * (1 + width / 64));
                    console.log("memory=" + (0.5 + (layers * width * width) / 1e5));
                  - ${trialParameters.lr}
                  - ${trialParameters.layers}
                  - ${trialParameters.width}
