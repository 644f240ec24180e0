package crawl

import (
	"encoding/binary"
	"math"

	"example.org/stargazer/stargazer"
)

// A question is something that the model predicts of a name.
type question int

const (
	isServer  question = iota
	isLarge            // if it is a server
	isCrowded          // its address is one that was just visited
	questions
)

const (
	// largeActivity is the size from which a server counts as a large find.
	largeActivity = 100
	// largeWorth is how many ordinary finds a large one is worth.
	largeWorth = 10
	// optimism is how many standard deviations of doubt count in a name's favour.
	optimism = 0.5
	// A name is a long shot if under one in 25 like it is a server.
	longShotChance = 0.04
	// firstDoubt is the variance of a weight that was never tested.
	firstDoubt = 0.3
	// rare is the log-odds, before any lesson, of a large find and of crowding.
	rare = -3
	// drift is the doubt that returns with each lesson, so that a hint which
	// stops working is unlearnt.
	drift = 0.0001
)

// model is Bayesian logistic regression, learnt one visit at a time: each hint
// has a weight in log-odds and a doubt about it, which shrinks as it is tested.
type model [1 << 16][questions]weight

// A weight's zero value is the untested one. Certainty runs from 0 to 1.
type weight struct{ Mean, Certainty float32 }

func (w weight) doubt(h hint) float32 { return firstDoubt * float32(h.reach) * (1 - w.Certainty) }

// loadModel starts afresh if the bytes are not a model: it can all be learnt again.
func loadModel(stored []byte) *model {
	m := new(model)
	if len(stored) == binary.Size(m) {
		_, _ = binary.Decode(stored, binary.LittleEndian, m) // the size fits
	}
	return m
}

func (m *model) bytes() []byte {
	stored, _ := binary.Append(nil, binary.LittleEndian, m) // fails only for a type of no fixed size
	return stored
}

func (m *model) belief(h *hints, q question) (mean, doubt float32) {
	if q != isServer {
		mean = rare
	}
	for _, hint := range h.all[:h.count] {
		w := m[hint.slot][q]
		mean, doubt = mean+w.Mean, doubt+w.doubt(hint)
	}
	return mean, doubt
}

// promise is what a visit to the name is expected to bring, and how likely its
// address is free for one.
func (m *model) promise(h *hints) (worth, free float32) {
	server, doubt := m.belief(h, isServer)
	large, _ := m.belief(h, isLarge)
	crowded, _ := m.belief(h, isCrowded)
	return sigmoid(server+optimism*sqrt(doubt)) * (1 + largeWorth*sigmoid(large)), sigmoid(-crowded)
}

// longShot reports whether the name is unlikely to be a server, even with the
// benefit of the doubt. Without that, a short run of bad luck would ration an
// honest list, and give its slots to a flood from one address.
func (m *model) longShot(h *hints) bool {
	server, doubt := m.belief(h, isServer)
	return sigmoid(server+sqrt(doubt)) < longShotChance
}

func (m *model) learn(h hints, report stargazer.Report) {
	found := report.Outcome == stargazer.Described
	m.train(h, isServer, found)
	if found {
		server := stargazer.Server{Description: report.Description}
		server.Suspicion, _ = stargazer.Trust{}.Weigh(stargazer.Server{}, server)
		m.train(h, isLarge, server.Activity() >= largeActivity)
	}
}

// train shares the surprise at an answer among the hints, by their doubt.
func (m *model) train(h hints, q question, answer bool) {
	mean, doubt := m.belief(&h, q)
	damping := 1 / sqrt(1+doubt*math.Pi/8) // the usual stand-in for averaging over the doubt
	expected := sigmoid(mean * damping)
	surprise, information := -expected, expected*(1-expected)*damping*damping
	if answer {
		surprise++
	}
	for _, hint := range h.all[:h.count] {
		w := &m[hint.slot][q]
		own := w.doubt(hint)
		w.Mean += own * damping * surprise
		w.Certainty = max(w.Certainty+(1-w.Certainty)*own*information-drift, 0)
	}
}

func sigmoid(x float32) float32 { return float32(1 / (1 + math.Exp(float64(-x)))) }

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
