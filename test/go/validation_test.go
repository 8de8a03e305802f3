package compatibility

import (
	"strings"
	"testing"

	common "github.com/kubeflow/katib/pkg/apis/controller/common/v1beta1"
	experiments "github.com/kubeflow/katib/pkg/apis/controller/experiments/v1beta1"
)

func withSetting(name, value string) func(*experiments.ExperimentSpec) {
	return func(spec *experiments.ExperimentSpec) {
		spec.Algorithm.AlgorithmSettings = append(spec.Algorithm.AlgorithmSettings, common.AlgorithmSetting{Name: name, Value: value})
	}
}

var mistakes = []struct {
	name     string
	make     func(*experiments.ExperimentSpec)
	mentions []string
	// only names the one algorithm to try, where the algorithms differ on purpose.
	only string
}{
	// Some stock services ignore unknown settings, and so their replacements only warn.
	{name: "a misspelt setting", make: withSetting("random_stat", "1"), mentions: []string{"random_state"}, only: "tpe"},
	// gRPC percent-encodes status messages, so these characters test the trip back.
	{name: "a value that is no number", make: withSetting("random_state", "fünf%"), mentions: []string{"random_state", "fünf%"}},
	{name: "an empty range", make: func(spec *experiments.ExperimentSpec) { spec.Parameters[0].FeasibleSpace.Min = "0.75" },
		mentions: []string{"rate", "0.75"}},
}

// Katib takes most error codes to mean "valid", so only its own reconciler can show that a refusal
// stops the experiment and that the user gets to read why.
func TestMistakesFailTheSuggestionWithTheReason(t *testing.T) {
	forEachAlgorithm(t, func(t *testing.T, algorithm string) {
		c := deploy(t, algorithm, newExperiment(algorithm))
		validSpec, unvalidated := c.experiment.Spec.DeepCopy(), c.suggestion.DeepCopy()
		for _, mistake := range mistakes {
			if mistake.only != "" && mistake.only != algorithm {
				continue
			}
			c.experiment.Spec, c.suggestion = *validSpec.DeepCopy(), unvalidated.DeepCopy()
			mistake.make(&c.experiment.Spec)
			must(t, c.api.Update(t.Context(), c.experiment))
			must(t, c.reconcile())

			t.Logf("%s: %s", mistake.name, c.failure())
			for _, text := range mistake.mentions {
				if !strings.Contains(c.failure(), text) {
					t.Errorf("%s: the Failed condition should mention %q, got %q", mistake.name, text, c.failure())
				}
			}
			if count := c.suggestion.Status.SuggestionCount; count != 0 {
				t.Errorf("%s: %d trials were suggested all the same", mistake.name, count)
			}
		}
	})
}
