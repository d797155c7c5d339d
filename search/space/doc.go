// Package space counts, numbers, ranks and samples the plans in a memo, without
// listing them.
//
// A [Space] holds every physical plan that the search could have chosen,
// whatever it pruned. The plans are numbered from 0, which is the winner:
//
//	s, err := space.New(ctx, result)
//	fmt.Println(s.Count())
//	for n := range s.Sample(seed) { // or s.Cheapest()
//		root, err := s.Plan(n)
//		...
//	}
//
// The plans for a goal are the sum, over its choices, of the product of the
// plans for the choice's inputs. A plan's number is its place in that sum, so a
// uniform number gives a uniform plan.
//
// # Each plan once
//
// Two choices can lead to one plan. An input may meet two requirements at once,
// and an exchange may go above or below a [search.Placeholder], which is not in
// the finished plan. So before the sum is taken, each choice gives up the plans
// that an earlier choice of the same operator has. Two plans are distinct if
// their trees differ once placeholders are taken out.
package space
