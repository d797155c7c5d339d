// Package substraitext names what the Substrait reader and writer agree on.
package substraitext

// DuckDB is the URN of the extension whose functions are DuckDB's of the same
// name, and whose one type, "unknown", is any that the planner does not model.
const DuckDB = "extension:com.github.weir.weir:duckdb"
