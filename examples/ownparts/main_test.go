package main

func Example() {
	main()
	// Output:
	// Output page, views: 1e+06 rows
	// Exchange gather: 1e+06 rows
	// Aggregate by (page) views := count(*): 1e+06 rows
	// Sample 10%: 1e+08 rows
	// Scan clicks, 32 buckets on (page), grouped: 1e+09 rows
}
