package plan

// JoinKind says which rows a join returns.
type JoinKind string

// The kinds of join. A cross join is an inner join with no condition.
const (
	Inner JoinKind = "inner"
	Left  JoinKind = "left"
	Right JoinKind = "right"
	Full  JoinKind = "full"
	// Semi and Anti return the left rows that have a match, or have none.
	Semi JoinKind = "semi"
	Anti JoinKind = "anti"
	// RightSemi and RightAnti are their mirror images. Only planners make them.
	RightSemi JoinKind = "right semi"
	RightAnti JoinKind = "right anti"
	// Mark returns each left row once, with a column that says if it has a match.
	Mark JoinKind = "mark"
	// Single, in an [Apply] only, is Left with an error on a second match.
	Single JoinKind = "single"
)

// Mirror returns the kind with its sides swapped, or "" if there is none.
func (k JoinKind) Mirror() JoinKind {
	switch k {
	case Inner, Full:
		return k
	case Left:
		return Right
	case Right:
		return Left
	case Semi:
		return RightSemi
	case RightSemi:
		return Semi
	case Anti:
		return RightAnti
	case RightAnti:
		return Anti
	}
	return ""
}

// Outputs reports whether the join returns the columns of input 0 or 1.
func (k JoinKind) Outputs(side int) bool {
	if side == 0 {
		return k != RightSemi && k != RightAnti
	}
	return k != Semi && k != Anti && k != Mark
}

// Pads reports whether the join may put NULLs in place of a row of input 0 or 1.
func (k JoinKind) Pads(side int) bool {
	return k == Full || side == 0 && k == Right || side == 1 && (k == Left || k == Single)
}

// Tracks reports whether the join must learn of each row of input 0 or 1 if it
// has a match. Only a Pooled [HashJoin] can take copies of such an input.
func (k JoinKind) Tracks(side int) bool {
	return k != Inner && k.Outputs(side) && k.Pads(1-side) == k.Outputs(1-side)
}

// Discards reports whether a row of input 0 or 1 that has no match makes no
// difference to the output. Such rows may be dropped before the join.
func (k JoinKind) Discards(side int) bool {
	return !k.Tracks(side) || k == Semi || k == RightSemi
}
