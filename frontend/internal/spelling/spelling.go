// Package spelling suggests the name that a user may have meant.
package spelling

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the end of a message about an unknown name: the first of
// the nearest known names, or nothing if there is none.
func Suggest(name string, known []string) string {
	const longest = 200
	name = strings.ToLower(name[:min(len(name), longest)])
	best, bestDistance := "", 0
	for _, k := range known {
		d := levenshtein.ComputeDistance(name, strings.ToLower(k[:min(len(k), longest)]))
		if best == "" || d < bestDistance {
			best, bestDistance = k, d
		}
	}
	switch {
	case best == "":
		return ""
	case 2*bestDistance <= max(len(name), len(best)):
		return fmt.Sprintf("; did you mean %q?", best)
	}
	return fmt.Sprintf("; the nearest is %q", best)
}
