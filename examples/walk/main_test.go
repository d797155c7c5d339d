package main

func Example() {
	main()
	// Output:
	// fragment 0 runs on single and sends by gather
	// - Output
	// - RemoteSource
	// fragment 1 runs on hash and sends by gather
	// - Aggregate
	// - RemoteSource
	// fragment 2 runs on source and sends by hash(o_custkey)
	// - Aggregate
	// - Scan
}
