package draw

import "math/rand/v2"

// dice make the random choices.
type dice struct{ *rand.Rand }

func newDice(seed, stream uint64) dice { return dice{rand.New(rand.NewPCG(seed, stream))} }

// percent is true that many times in a hundred.
func (d dice) percent(n int) bool { return d.IntN(100) < n }

// between returns a number from low to high, both included.
func (d dice) between(low, high int) int { return low + d.IntN(high-low+1) }

// pick returns one of the items. Repeat an item to make it likelier.
func pick[T any](d dice, items ...T) T { return items[d.IntN(len(items))] }

// shuffled returns the items in a random order.
func shuffled[T any](d dice, items []T) []T {
	out := make([]T, len(items))
	for i, at := range d.Perm(len(items)) {
		out[i] = items[at]
	}
	return out
}

// form is a way to draw a T, and how likely it is beside the others.
type form[T any] struct {
	weight int
	draw   func() T
}

// oneOf draws by one of the forms.
func oneOf[T any](d dice, forms []form[T]) T {
	total := 0
	for _, f := range forms {
		total += f.weight
	}
	at, n := 0, d.IntN(total)
	for ; n >= forms[at].weight; at++ {
		n -= forms[at].weight
	}
	return forms[at].draw()
}

// when returns weight if a form is possible, and otherwise zero.
func when(possible bool, weight int) int {
	if possible {
		return weight
	}
	return 0
}
