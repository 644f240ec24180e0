package rank

import (
	"cmp"
	"encoding/binary"
	"math"

	"example.org/stargazer/stargazer"
)

// A question is something that the model predicts of a name.
type question int

const (
	isServer question = iota
	isLarge           // if it is a server
	isBusy            // its address is one that was just visited
	questions
)

const (
	// largeActivity is the size from which a server counts as a large find.
	largeActivity = 100
	// largeWorth is how many ordinary finds a large one is worth.
	largeWorth = 10
	// optimism is how many standard deviations count in a name's favour.
	optimism = 0.5
	// A name is unlikely if under one in 25 like it is a server.
	unlikelyChance = 0.04
	// priorVariance is the variance of a weight that was never tested.
	priorVariance = 0.3
	// rare is the log-odds, before anything is learnt, of a large server and of a busy address.
	rare = -3
	// drift is the certainty that is lost with each outcome, so that a hint which
	// stops working is unlearnt.
	drift = 0.0001
)

// model is Bayesian logistic regression, learnt one visit at a time: each hint
// has a weight in log-odds and a variance, which shrinks as it is tested.
type model [1 << 16][questions]weight

// A weight's zero value is the untested one. Certainty runs from 0 to 1. The
// stored weights are the model's bytes, so its layout must not change.
type weight struct{ Mean, Certainty float32 }

func (w weight) variance(h hint) float32 { return priorVariance * float32(h.scale) * (1 - w.Certainty) }

// loadModel starts afresh if the bytes are not a model: it can all be learnt again.
func loadModel(stored []byte) *model {
	m := new(model)
	if len(stored) == binary.Size(m) {
		_, _ = binary.Decode(stored, binary.LittleEndian, m) // the size fits
	}
	return m
}

// predict returns the log-odds of each answer, and the variance of one of them.
func (m *model) predict(h *hints, q question) (odds [questions]float32, variance float32) {
	odds = [questions]float32{isLarge: rare, isBusy: rare}
	for _, hint := range h.all[:h.count] {
		w := &m[hint.index]
		odds[isServer] += w[isServer].Mean
		odds[isLarge] += w[isLarge].Mean
		odds[isBusy] += w[isBusy].Mean
		variance += w[q].variance(hint)
	}
	return odds, variance
}

// rate returns what a visit to the name is expected to find, and the same
// multiplied by the chance that its address is free.
func (m *model) rate(h *hints) (worth, score float32) {
	odds, variance := m.predict(h, isServer)
	worth = sigmoid(odds[isServer]+optimism*sqrt(variance)) * cmp.Or(h.listedWorth, 1+largeWorth*sigmoid(odds[isLarge]))
	return worth, worth * sigmoid(-odds[isBusy])
}

// worthOf grows only with the logarithm of a size, so that no claim makes up for being no server.
func worthOf(size float64) float32 {
	return float32(1 + largeWorth*math.Log1p(size)/math.Log(largeActivity))
}

// unlikely reports whether the name is hardly ever a server, even with the
// benefit of the doubt. Without that, a short run of bad luck would ration an
// honest list, and give its slots to a flood from one address.
func (m *model) unlikely(h *hints) bool {
	odds, variance := m.predict(h, isServer)
	return sigmoid(odds[isServer]+sqrt(variance)) < unlikelyChance
}

func (m *model) learn(h *hints, report stargazer.Report) {
	found := report.Outcome == stargazer.Described
	m.train(h, isServer, found)
	if found {
		server := stargazer.Server{Description: report.Description}
		server.Suspicion, _ = stargazer.Trust{}.Weigh(stargazer.Server{}, server)
		m.train(h, isLarge, server.Activity() >= largeActivity)
	}
}

// train shares the error of a prediction among the hints, in proportion to their variance.
func (m *model) train(h *hints, q question, answer bool) {
	odds, variance := m.predict(h, q)
	damping := 1 / sqrt(1+variance*math.Pi/8) // the probit approximation to averaging over the variance
	expected := sigmoid(odds[q] * damping)
	miss, information := -expected, expected*(1-expected)*damping*damping
	if answer {
		miss++
	}
	for _, hint := range h.all[:h.count] {
		w := &m[hint.index][q]
		own := w.variance(hint)
		w.Mean += own * damping * miss
		w.Certainty = max(w.Certainty+(1-w.Certainty)*own*information-drift, 0)
	}
}

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(float64(-x)))) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
