package draw

// choices are the settings that a case may change: how many times in a hundred,
// and to what.
var choices = []struct {
	name    string
	percent int
	values  []string
}{
	{"workers", 80, []string{"1", "2", "2", "2", "3", "3", "3", "3", "5", "7"}},
	{"task_concurrency", 25, []string{"2", "2", "3", "4"}},
	{"query_max_memory_per_node", 15, []string{"100B", "10kB", "10MB", "1GB"}},
	{"join_distribution_type", 40, []string{"PARTITIONED", "PARTITIONED", "BROADCAST", "AUTOMATIC"}},
	{"join_reordering_strategy", 20, []string{"NONE", "ELIMINATE_CROSS_JOINS", "AUTOMATIC"}},
	{"join_max_broadcast_table_size", 15, []string{"1B", "1kB", "100GB"}},
	{"partial_aggregation_strategy", 20, []string{"ALWAYS", "NEVER", "AUTOMATIC"}},
	{"exchange_materialization_strategy", 20, []string{"ALL", "ALL", "NONE"}},
	{"hash_partition_count", 97, []string{"1", "2", "3", "4", "4", "4", "8"}},
	{"cte_materialization_strategy", 50, []string{"ALL", "ALL", "ALL", "NONE", "HEURISTIC", "HEURISTIC_COMPLEX_QUERIES_ONLY"}},
	{"cte_heuristic_replication_threshold", 30, []string{"1", "2"}},
	{"grouped_execution", 30, []string{"true", "true", "false"}},
	{"optimize_mismatched_bucket_count", 30, []string{"true", "true", "false"}},
	{"enforcer_policy", 12, []string{"unsatisfied"}},
	{"search_budget", 10, []string{"10000000", "1", "20", "200", "2000"}},
	{"search_pruning", 12, []string{"false", "false", "true"}},
	{"cpu_weight", 6, []string{"0", "100"}},
	{"network_weight", 10, []string{"0", "0.1", "1000"}},
	{"memory_weight", 6, []string{"0", "100"}},
	{"runtime_filters", 20, []string{"false"}},
	{"skew_partitioning", 5, []string{"false"}},
	{"range_partitioning", 5, []string{"false"}},
}

func drawSettings(d dice) []string {
	var list []string
	for _, c := range choices {
		if d.percent(c.percent) {
			list = append(list, c.name+"="+pick(d, c.values...))
		}
	}
	return list
}
