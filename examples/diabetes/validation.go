package main

import "gonum.org/v1/gonum/floats"

const folds = 5

var penalties = []float64{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100}

// A model forecasts for patients that it has not seen.
type model func(patients []patient) []forecast

// A learner takes everything that it needs, scaling and bounds too, from the training set.
type learner func(training []patient, penalty float64) model

// A trial holds a forecast for every patient, each by a model that never saw that patient.
type trial struct {
	name      string
	forecasts []forecast
	penalties []float64 // as chosen in each fold
}

// crossValidate is nested: each fold's penalty is chosen within that fold's training set.
func crossValidate(name string, fit learner, patients []patient) trial {
	t := trial{name: name}
	t.forecasts = holdOut(patients, func(training []patient) model {
		penalty := choosePenalty(fit, training)
		t.penalties = append(t.penalties, penalty)
		return fit(training, penalty)
	})
	return t
}

func choosePenalty(fit learner, patients []patient) float64 {
	scores := collect(penalties, func(penalty float64) float64 {
		forecasts := holdOut(patients, func(training []patient) model { return fit(training, penalty) })
		// Unlike the log-likelihood, CRPS is finite for a patient outside a fold's bounds.
		return floats.Sum(collect(forecasts, crps))
	})
	return penalties[floats.MinIdx(scores)]
}

// holdOut deals the patients into folds, and forecasts each fold from the others.
func holdOut(patients []patient, fit func(training []patient) model) []forecast {
	forecasts := make([]forecast, len(patients))
	for fold := range folds {
		var training, held []patient
		for i, p := range patients {
			if i%folds == fold {
				held = append(held, p)
			} else {
				training = append(training, p)
			}
		}
		for i, f := range fit(training)(held) {
			forecasts[fold+i*folds] = f
		}
	}
	return forecasts
}
