// Package cost holds the built-in row estimator and cost model. Both planners
// share them.
//
// [Estimator] predicts the size of each result from catalog statistics. [Model]
// turns sizes into the CPU, network and memory that a step takes on the
// busiest worker, and weighs the three. Either can be wrapped or replaced: see
// [search.Estimator] and [search.CostModel].
package cost
