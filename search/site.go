package search

// Site is a place in the memo where an operator is being tried.
type Site struct{}
