package compatibility

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	common "github.com/kubeflow/katib/pkg/apis/controller/common/v1beta1"
	experiments "github.com/kubeflow/katib/pkg/apis/controller/experiments/v1beta1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

const (
	maxTrials      = 48
	parallelTrials = 4
	metricName     = "loss"
	budgetName     = "epochs"
	largestBudget  = 9
)

// needs lists what an algorithm asks of an experiment beyond the defaults.
type needs struct {
	// budgeted algorithms choose the value of budgetName themselves, and promote points.
	budgeted bool
	// rateStep makes the one continuous parameter finite.
	rateStep string
	// population algorithms name their trials, and keep a point while its member trains on.
	population bool
}

var specialNeeds = map[string]needs{
	"grid":      {rateStep: "0.01"},
	"hyperband": {budgeted: true},
	"bohb":      {budgeted: true},
	"pbt":       {population: true},
}

// Tests run in parallel and share one resolver, so no two experiments may share a name.
var experimentCount atomic.Int32

func newExperiment(algorithm string, settings ...common.AlgorithmSetting) *experiments.Experiment {
	special := specialNeeds[algorithm]
	parameters := []experiments.ParameterSpec{
		{Name: "rate", ParameterType: experiments.ParameterTypeDouble,
			FeasibleSpace: experiments.FeasibleSpace{Min: "0.01", Max: "0.5", Step: special.rateStep}},
		{Name: "layers", ParameterType: experiments.ParameterTypeInt,
			FeasibleSpace: experiments.FeasibleSpace{Min: "2", Max: "12", Step: "2"}},
		{Name: "batch", ParameterType: experiments.ParameterTypeDiscrete,
			FeasibleSpace: experiments.FeasibleSpace{List: []string{"16", "32", "64"}}},
		{Name: "optimizer", ParameterType: experiments.ParameterTypeCategorical,
			FeasibleSpace: experiments.FeasibleSpace{List: []string{"sgd", "adam", "ftrl"}}},
	}
	if special.budgeted {
		parameters = append(parameters, experiments.ParameterSpec{Name: budgetName, ParameterType: experiments.ParameterTypeInt,
			FeasibleSpace: experiments.FeasibleSpace{Min: "1", Max: strconv.Itoa(largestBudget)}})
		settings = append(settings,
			common.AlgorithmSetting{Name: "resource_name", Value: budgetName},
			common.AlgorithmSetting{Name: "r_l", Value: strconv.Itoa(largestBudget)})
	}
	if special.population {
		settings = append(settings,
			common.AlgorithmSetting{Name: "suggestion_trial_dir", Value: "/checkpoints"},
			common.AlgorithmSetting{Name: "n_population", Value: "6"},
			common.AlgorithmSetting{Name: "truncation_threshold", Value: "0.2"})
	}
	experiment := &experiments.Experiment{
		ObjectMeta: meta.ObjectMeta{Name: fmt.Sprintf("tuning-%d", experimentCount.Add(1)), Namespace: "research"},
		Spec: experiments.ExperimentSpec{
			Objective:          &common.ObjectiveSpec{Type: common.ObjectiveTypeMinimize, ObjectiveMetricName: metricName},
			Algorithm:          &common.AlgorithmSpec{AlgorithmName: algorithm, AlgorithmSettings: settings},
			Parameters:         parameters,
			MaxTrialCount:      ptr.To[int32](maxTrials),
			ParallelTrialCount: ptr.To[int32](parallelTrials),
		},
	}
	experiment.SetDefault()
	return experiment
}

// point maps a parameter's name to its value. fmt prints maps in key order, so a printed point can serve as a key.
type point map[string]string

func pointOf(assignments []common.ParameterAssignment) point {
	values := point{}
	for _, assignment := range assignments {
		values[assignment.Name] = assignment.Value
	}
	return values
}

// number is NaN for a missing or malformed value, which then fails every range check.
func (p point) number(name string) float64 {
	value, err := strconv.ParseFloat(p[name], 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

// loss is the same at every budget, so points can be ranked across rungs.
func (p point) loss() float64 {
	return math.Abs(p.number("rate")-0.2) + math.Abs(p.number("layers")-8)/20
}

func (p point) satisfies(parameter experiments.ParameterSpec) bool {
	space := parameter.FeasibleSpace
	if len(space.List) > 0 {
		return slices.Contains(space.List, p[parameter.Name])
	}
	if _, err := strconv.Atoi(p[parameter.Name]); err != nil && parameter.ParameterType == experiments.ParameterTypeInt {
		return false
	}
	bounds := point{"min": space.Min, "max": space.Max, "step": space.Step}
	value := p.number(parameter.Name)
	steps := (value - bounds.number("min")) / bounds.number("step")
	onStep := space.Step == "" || math.Abs(steps-math.Round(steps)) < 1e-9
	return onStep && value >= bounds.number("min") && value <= bounds.number("max")
}
