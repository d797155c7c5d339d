// Package typing builds typed scalar expressions by DuckDB's rules. The SQL
// and Substrait readers share it.
//
// A value of type Unknown is never cast and never causes a type error. An
// untyped NULL, a string literal and an integer literal adapt to their context.
package typing
