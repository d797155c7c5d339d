package search

import (
	"time"

	"github.com/weir/weir/memo"
)

// Observer is told of each step of a search, as it happens. It must not change
// the memo.
type Observer func(Event)

// Event is a step of a search: [RuleApplied], [ChoiceCosted] or [GoalSettled].
// Later releases may add more.
type Event interface{ event() }

// RuleApplied says that a rule was given a match. It fired if Added is not empty.
type RuleApplied struct {
	Rule    string
	Match   *memo.Expr
	Added   []*memo.Expr
	Elapsed time.Duration
}

// ChoiceCosted says that one way to meet a goal was tried.
type ChoiceCosted struct {
	Goal   *memo.Goal
	Choice memo.Choice
	// Total is the cost with the inputs' winners. It is infinite if the choice
	// was pruned or an input has no plan.
	Total float64
}

// GoalSettled says that a goal's state changed.
type GoalSettled struct {
	Goal *memo.Goal
}

func (RuleApplied) event()  {}
func (ChoiceCosted) event() {}
func (GoalSettled) event()  {}
