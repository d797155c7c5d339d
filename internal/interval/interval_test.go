package interval_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/weir/weir/internal/interval"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string][]interval.Term{
		"1 Year -2 mons":   {{"1", interval.Year}, {"-2", interval.Month}},
		" 1.5h":            {{"1.5", interval.Hour}},
		"2 days -01:30:00": {{"2", interval.Day}, {"-01", interval.Hour}, {"-30", interval.Minute}, {"-00", interval.Second}},
		"5 ms":             {{"5", interval.Millisecond}},
		"":                 nil,
		"3":                nil,
		"1 day ago":        nil,
		"1 fortnight":      nil,
		"01:75:00":         nil,
	} {
		terms, ok := interval.Terms(text)
		assert.Equal(t, want, terms, text)
		assert.Equal(t, want != nil, ok, text)
	}
}

func TestTotals(t *testing.T) {
	for text, want := range map[string][]interval.Term{
		"1 year 1 month":     {{"13", interval.Month}},
		"1 day 1 month":      {{"1", interval.Month}, {"1", interval.Day}},
		"1 week -01:30:00":   {{"9990", interval.Minute}},
		"1.5 years 0.5 days": {{"18", interval.Month}, {"12", interval.Hour}},
		"-1.5 ms":            {{"-0.0015", interval.Second}},
		"0 months":           {{"0", interval.Month}},
		"1.5 months":         nil,
		"0.0001 ms":          nil,
		"1 day ago":          nil,
	} {
		totals, ok := interval.Totals(text)
		assert.Equal(t, want, totals, text)
		assert.Equal(t, want != nil, ok, text)
	}
}

func TestWhole(t *testing.T) {
	n, unit := interval.Whole("-30 minutes")
	assert.Equal(t, int64(-1800), n*unit.Seconds())
	for _, text := range []string{"1.5 hour", "1 day 2 hour", "3000000000 second", "7"} {
		_, unit := interval.Whole(text)
		assert.Empty(t, unit, text)
	}
}
