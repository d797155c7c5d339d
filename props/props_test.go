package props_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/weir/weir/props"
)

const a, b, c, d ColID = 1, 2, 3, 4

func TestColSetAgreesWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (ColSet, map[ColID]bool) {
		model := map[ColID]bool{}
		base, spread := []int32{0, 120, 250, 700}[random.IntN(4)], []int32{12, 300}[random.IntN(2)]
		for range random.IntN([]int{8, 60}[random.IntN(2)]) {
			model[ColID(1+base*random.Int32N(2)+random.Int32N(spread))] = true
		}
		return Cols(slices.Collect(maps.Keys(model))...), model
	}
	for range 2000 {
		s, inS := draw()
		u, inU := draw()
		var union, both, only []ColID
		for col := ColID(1); col < 1020; col++ {
			require.Equal(t, inS[col], s.Has(col))
			if inS[col] || inU[col] {
				union = append(union, col)
			}
			if inS[col] && inU[col] {
				both = append(both, col)
			} else if inS[col] {
				only = append(only, col)
			}
		}
		require.Equal(t, Cols(union...), s.Union(u))
		require.Equal(t, s.Union(u), s.With(u.List()...))
		require.Equal(t, Cols(both...), s.Intersect(u))
		require.Equal(t, Cols(only...), s.Minus(u))
		require.Equal(t, len(both) > 0, s.Intersects(u))
		require.Equal(t, len(only) == 0, s.SubsetOf(u))
		require.True(t, Cols(both...).SubsetOf(u))
		require.Len(t, inS, s.Len())
		require.True(t, slices.Equal(union, s.Union(u).List()))
	}
}

func TestTheSizeOfASetDoesNotDependOnHowHighItsIDsAre(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	set := Cols(200, MaxColID).Union(Cols(MaxColID / 2))
	runtime.ReadMemStats(&after)
	assert.Equal(t, []ColID{200, MaxColID / 2, MaxColID}, set.List())
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(MaxColID/16))
}

func TestColSetJSON(t *testing.T) {
	data, err := json.Marshal(Cols(300, 2))
	require.NoError(t, err)
	assert.JSONEq(t, "[2, 300]", string(data))
	var s ColSet
	require.NoError(t, json.Unmarshal(data, &s))
	assert.Equal(t, Cols(2, 300), s)
	assert.ErrorContains(t, json.Unmarshal([]byte("[-1]"), &s), "out of range")
}

func TestWhatSatisfiesADistribution(t *testing.T) {
	hash := func(keys ...ColID) Partitioning { return Partitioning{Keys: keys} }
	buckets := func(n int, keys ...ColID) Partitioning {
		return Partitioning{Func: &Bucketing{Name: "hive", Buckets: n}, Keys: keys}
	}
	nulls := func(p Partitioning, n Nulls) Partitioning { p.Nulls = n; return p }
	on := func(p ...Partitioning) Delivered { return Delivered{Partitionings: p} }
	single, replicated := Delivered{Placement: Placement{Place: OneNode}}, Delivered{Placement: Placement{Place: EveryWorker}}
	plain, aIsC := Logical{}, Logical{Equal: Classes{Cols(a, c)}}

	for _, test := range []struct {
		name  string
		have  Delivered
		facts Logical
		want  Distribution
		ok    bool
	}{
		{"a subset keeps rows together", on(hash(a)), plain, TogetherOn(a, b), true},
		{"a superset does not", on(hash(a, b)), plain, TogetherOn(a), false},
		{"unless the other key is constant", on(hash(a, b)), Logical{Constant: Cols(b)}, TogetherOn(a), true},
		{"an equivalent column stands in", on(hash(c)), aIsC, TogetherOn(a), true},
		{"buckets keep rows together", on(buckets(8, a)), plain, TogetherOn(a), true},
		{"one node keeps every key together", single, plain, TogetherOn(a, b), true},
		{"one node is not spread", single, plain, SpreadOut(), false},
		{"one node lines up with no hash", single, plain, Exactly(hash(a)), false},
		{"scattered rows", on(), plain, TogetherOn(a), false},
		{"the same function", on(hash(a, b)), plain, Exactly(hash(a, b)), true},
		{"on equivalent keys", on(hash(c, b)), aIsC, Exactly(hash(a, b)), true},
		{"key order matters to a function", on(hash(b, a)), plain, Exactly(hash(a, b)), false},
		{"a subset does not line up", on(hash(a)), plain, Exactly(hash(a, b)), false},
		{"buckets are not the system hash", on(buckets(4, a)), plain, Exactly(hash(a)), false},
		{"bucket counts differ", on(buckets(16, a)), plain, Exactly(buckets(8, a)), false},
		{"any of several partitionings", on(hash(b), hash(a)), plain, Exactly(hash(a)), true},
		{"padded NULLs are not together", on(nulls(hash(a), NullsAnywhere)), plain, TogetherOn(a), false},
		{"unless there are none", on(nulls(hash(a), NullsAnywhere)), Logical{NotNull: Cols(a)}, TogetherOn(a), true},
		{"a join does not mind them", on(nulls(hash(a), NullsAnywhere)), plain, Exactly(nulls(hash(a), NullsAnywhere)), true},
		{"copied NULLs are not ordinary rows", on(nulls(hash(a), NullsEverywhere)), plain, Distribution{}, false},
		{"nor are copies on every worker", replicated, plain, Distribution{}, false},
		{"copies on every worker", replicated, plain, OnEveryWorker(), true},
		{"one node is not every worker", single, plain, OnEveryWorker(), false},
		{"lifespans must be asked for", Delivered{Placement: Placement{Lifespans: 8}}, plain, SpreadOut(), false},
	} {
		assert.Equal(t, test.ok, test.have.Distributed(test.want, &test.facts), test.name)
	}
}

func TestWhatSatisfiesALocalProperty(t *testing.T) {
	sorted, plain := Delivered{Order: Ascending(a, b)}, &Logical{}
	assert.True(t, sorted.SortedBy(Ascending(a), plain))
	assert.False(t, sorted.SortedBy(Ascending(b), plain))
	assert.False(t, sorted.SortedBy(Ordering{{Col: a, Descending: true}}, plain))
	assert.False(t, sorted.SortedBy(Ordering{{Col: a, NullsFirst: true}}, plain))
	assert.True(t, sorted.SortedBy(Ascending(b), &Logical{Constant: Cols(a)}))
	assert.True(t, sorted.SortedBy(Ascending(c, b), &Logical{Equal: Classes{Cols(a, c)}}))
	assert.True(t, sorted.GroupedOn([]ColID{b, a}, plain))
	assert.False(t, sorted.GroupedOn([]ColID{b}, plain))
}

func TestRestrictKeepsWhatAnEquivalentColumnCarries(t *testing.T) {
	facts := Logical{Cols: Cols(a, b, c, d), Equal: Classes{Cols(a, c)}, Constant: Cols(d), Keys: []ColSet{Cols(a), Cols(b)}}
	assert.Equal(t, []ColSet{Cols(c)}, facts.Restrict(Cols(c)).Keys)

	have := Delivered{Partitionings: []Partitioning{{Keys: []ColID{a, d}}, {Keys: []ColID{b}}}, Order: Ascending(a, b, c)}
	kept := have.Restrict(&facts, Cols(c))
	assert.Equal(t, "hash(3, <constant>), sorted by (3)", kept.Format(nil))
	assert.True(t, kept.Distributed(TogetherOn(c), &Logical{}))
	assert.False(t, kept.Distributed(Exactly(kept.Partitionings[0]), &Logical{}), "a dropped constant lines up with nothing")
}

func TestLayoutsThatComeToBeSpeltAlikeAreOne(t *testing.T) {
	facts := Logical{Cols: Cols(a, b, c), Equal: Classes{Cols(a, c)}}
	facts.Layouts = []Partitioning{{Keys: []ColID{a, b}}, {Keys: []ColID{c, b}}, {Keys: []ColID{b, c}}}
	assert.Equal(t, []Partitioning{{Keys: []ColID{a, b}}, {Keys: []ColID{b, a}}}, facts.Restrict(Cols(a, b)).Layouts)
}

func TestRequirementsWithOneMeaningAreSpeltAlike(t *testing.T) {
	facts := Logical{Equal: Classes{Cols(a, c)}, Constant: Cols(d)}
	keys := []ColID{d, b, c}
	one, other := Required{Distribution: TogetherOn(keys...)}, Required{Distribution: TogetherOn(a, b)}
	one.Canonicalize(&facts)
	assert.True(t, one.Equal(&other))
	assert.Equal(t, []ColID{d, b, c}, keys)
}

func TestWeakerIsAStrictOrder(t *testing.T) {
	var all []Required
	for _, where := range []Distribution{{}, SpreadOut(), OnSingleNode(), OnEveryWorker(), TogetherOn(a)} {
		all = append(all, Required{Distribution: where}, Required{Distribution: where, Bare: true},
			Required{Distribution: where, Order: Ascending(a)}, Required{Distribution: where, Order: Ascending(a), Grouped: []ColID{a}})
	}
	// No chain of ever weaker requirements is longer than their number.
	var depth func(r Required, left int) bool
	depth = func(r Required, left int) bool {
		return left > 0 && !slices.ContainsFunc(all, func(s Required) bool { return s.Weaker(&r) && !depth(s, left-1) })
	}
	for _, r := range all {
		assert.True(t, depth(r, len(all)), r.Format(nil))
	}
}
