package settings_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weir/weir/settings"
)

func TestSet(t *testing.T) {
	got, want := settings.Default(), settings.Default()
	for _, pair := range [][2]string{
		{"JOIN_Distribution_Type", "'broadcast'"},
		{"join_max_broadcast_table_size", "1.5 gb"},
		{"query_max_memory_per_node", "512kB"},
		{"hive.optimize_mismatched_bucket_count", "TRUE"},
		{"enforcer_policy", "Unsatisfied"},
		{"workers", "7"},
		{"network_weight", "0.5"},
	} {
		require.NoError(t, got.Set(pair[0], pair[1]))
	}
	want.JoinDistribution, want.MaxBroadcastSize, want.MemoryPerWorker = settings.Broadcast, 1536*settings.Megabyte, 512*settings.Kilobyte
	want.FoldBuckets, want.EnforcerPolicy, want.Workers, want.Weights.Network = settings.On, settings.Unsatisfied, 7, 0.5
	assert.Equal(t, want, got)
}

func TestZeroBroadcastLimitIsNotUnset(t *testing.T) {
	s := settings.Default()
	require.NoError(t, s.Set("join_max_broadcast_table_size", "0B"))
	assert.Equal(t, settings.Bytes(1), s.MaxBroadcastSize)
}

func TestSetRefuses(t *testing.T) {
	for _, c := range [][3]string{
		{"join_distrbution_type", "x", `unknown setting "join_distrbution_type"; did you mean "join_distribution_type"?`},
		{"join_distribution_type", "brodcast", `must be AUTOMATIC, PARTITIONED or BROADCAST, not "brodcast"; did you mean "BROADCAST"?`},
		{"exchange_materialization_strategy", "HEURISTIC", "must be NONE or ALL"},
		{"workers", "0", "from 1 to 10000"},
		{"workers", "10001", "from 1 to 10000"},
		{"join_max_broadcast_table_size", "100", "such as 100MB"},
		{"query_max_memory_per_node", "0B", "positive size"},
		{"query_max_memory_per_node", "99999PB", "positive size"},
		{"cpu_weight", "NaN", "a number from 0"},
	} {
		s := settings.Default()
		assert.ErrorContains(t, s.Set(c[0], c[1]), c[2])
		assert.Equal(t, settings.Default(), s)
	}
}

func TestValidate(t *testing.T) {
	s := settings.Default()
	require.NoError(t, s.Validate())
	s.Weights.Memory = math.Inf(1)
	assert.ErrorContains(t, s.Validate(), "memory_weight")
	s.JoinReordering = "none"
	assert.ErrorContains(t, s.Validate(), "join_reordering_strategy")
	assert.ErrorContains(t, settings.Settings{}.Validate(), "settings.Default()")
}

// Setting each name from the list fills in every field.
func TestEveryFieldHasAName(t *testing.T) {
	var s settings.Settings
	for _, setting := range settings.Default().List() {
		value := setting.Value
		if len(setting.Choices) > 0 {
			value = setting.Choices[0]
		} else if value == "" {
			value = "1MB"
		}
		require.NoError(t, s.Set(setting.Name, value))
	}
	for field, value := range reflect.ValueOf(s).Fields() {
		assert.False(t, value.IsZero(), field.Name)
	}
	assert.Equal(t, settings.Default().MemoryPerWorker, s.MemoryPerWorker)
	assert.Equal(t, settings.Default().Weights, s.Weights)
}
