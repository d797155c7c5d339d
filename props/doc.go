// Package props describes rows: what is true of them, and where they are.
//
// [Logical] properties hold for every plan that computes a result: its
// columns, which of them are equal, constant, unique or never NULL, and an
// [Estimate] of its size.
//
// Physical properties belong to one plan. An operator states a [Required]
// value for each input, a plan has a [Delivered] one, and
// [Delivered.Satisfies] compares the two. Satisfaction is not equality: rows
// hashed on (a) are together on {a, b}, rows on a single node are together on
// anything, and equal or constant columns count.
//
// The set of physical properties is open: implement [Property] to add one.
// The package knows no SQL and no operator.
package props
