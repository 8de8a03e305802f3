package compatibility

import (
	"strconv"
	"time"

	common "github.com/kubeflow/katib/pkg/apis/controller/common/v1beta1"
	trials "github.com/kubeflow/katib/pkg/apis/controller/trials/v1beta1"
	"github.com/kubeflow/katib/pkg/controller.v1beta1/consts"
	"github.com/kubeflow/katib/pkg/controller.v1beta1/suggestion/suggestionclient"
	"github.com/kubeflow/katib/pkg/controller.v1beta1/util"
	core "k8s.io/api/core/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// run plays an experiment's trials on a simulated clock, and keeps them in the order they were suggested.
type run struct {
	*cluster
	trials   []*trials.Trial
	finished int
	clock    time.Time
}

func newRun(c *cluster) *run {
	return &run{cluster: c, clock: time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)}
}

func (r *run) tick() *meta.Time {
	r.clock = r.clock.Add(time.Second)
	return &meta.Time{Time: r.clock}
}

// advanceTo keeps the slots full until that many trials have finished. Trials end one to three at
// a time, so requests vary in size and always list running trials.
func (r *run) advanceTo(finished int) {
	r.t.Helper()
	for round := 0; r.finished < finished; round++ {
		must(r.t, r.reconcile())
		if message := r.failure(); message != "" {
			r.t.Fatalf("the Suggestion failed: %s", message)
		}
		r.startSuggestedTrials()
		for count := 1 + round%3; count > 0 && r.finished < finished; count-- {
			r.finishOldestTrial()
		}
		r.suggestion.Spec.Requests = int32(min(r.finished+parallelTrials, maxTrials))
	}
}

func (r *run) startSuggestedTrials() {
	for _, assignment := range r.suggestion.Status.Suggestions[len(r.trials):] {
		trial := &trials.Trial{
			ObjectMeta: meta.ObjectMeta{Name: assignment.Name, Namespace: r.experiment.Namespace, Labels: util.TrialLabels(r.experiment)},
			Spec:       trials.TrialSpec{Objective: r.experiment.Spec.Objective, ParameterAssignments: assignment.ParameterAssignments},
			Status:     trials.TrialStatus{StartTime: r.tick()},
		}
		trial.MarkTrialStatusCreated("TrialCreated", "")
		trial.MarkTrialStatusRunning("TrialRunning", "")
		must(r.t, r.api.Create(r.t.Context(), trial))
		r.trials = append(r.trials, trial)
	}
}

// finishOldestTrial fails every seventh trial, and loses the metrics of every ninth. Katib leaves
// the second kind out of all later requests.
func (r *run) finishOldestTrial() {
	trial := r.trials[r.finished]
	r.finished++
	trial.Status.CompletionTime = r.tick()
	switch {
	case r.finished%7 == 0:
		trial.MarkTrialStatusFailed("TrialFailed", "")
	case r.finished%9 == 0:
		trial.Status.Observation = observation(consts.UnavailableMetricValue)
		trial.MarkTrialStatusMetricsUnavailable("MetricsUnavailable", "")
	default:
		loss := pointOf(trial.Spec.ParameterAssignments).loss()
		trial.Status.Observation = observation(strconv.FormatFloat(loss, 'g', -1, 64))
		trial.MarkTrialStatusSucceeded(core.ConditionTrue, "TrialSucceeded", "")
	}
	must(r.t, r.api.Update(r.t.Context(), trial))
}

func observation(value string) *common.Observation {
	return &common.Observation{Metrics: []common.Metric{{Name: metricName, Min: value, Max: value, Latest: value}}}
}

// sentTrialCount is how many of the trials Katib's client would put in a request.
func (r *run) sentTrialCount() int {
	var all trials.TrialList
	must(r.t, r.api.List(r.t.Context(), &all))
	return len((&suggestionclient.General{}).ConvertTrials(all.Items))
}
