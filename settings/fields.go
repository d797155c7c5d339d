package settings

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// field reads and checks one field of [Settings].
type field interface {
	fmt.Stringer
	// parse stores the value that text spells, if it spells one.
	parse(text string) bool
	valid() bool
	// wanted describes the valid values, to follow "must be".
	wanted() string
	choices() []string
}

type count struct {
	at          *int
	least, most int
}

func (c count) parse(text string) bool {
	n, err := strconv.Atoi(text)
	*c.at = n
	return err == nil
}

func (c count) String() string  { return strconv.Itoa(*c.at) }
func (c count) valid() bool     { return *c.at >= c.least && *c.at <= c.most }
func (c count) wanted() string  { return fmt.Sprintf("a whole number from %d to %d", c.least, c.most) }
func (count) choices() []string { return nil }

type weight struct{ at *float64 }

const maxWeight = 1e9

func (w weight) parse(text string) bool {
	x, err := strconv.ParseFloat(text, 64)
	*w.at = x
	return err == nil
}

func (w weight) String() string  { return strconv.FormatFloat(*w.at, 'g', -1, 64) }
func (w weight) valid() bool     { return *w.at >= 0 && *w.at <= maxWeight }
func (weight) wanted() string    { return fmt.Sprintf("a number from 0 to %g", maxWeight) }
func (weight) choices() []string { return nil }

type size struct {
	at       *Bytes
	optional bool // whether zero means unset
}

const (
	units   = "KMGTP"
	maxSize = 1 << 60
)

var sizeSyntax = regexp.MustCompile(`^(\d+(?:\.\d+)?) *(?:([KMGTP])I?)?B$`)

func (s size) parse(text string) bool {
	m := sizeSyntax.FindStringSubmatch(strings.ToUpper(text))
	if m == nil {
		return false
	}
	x, err := strconv.ParseFloat(m[1], 64)
	if m[2] != "" {
		x *= float64(int64(Kilobyte) << (10 * strings.Index(units, m[2])))
	}
	*s.at = Bytes(x)
	if s.optional {
		// A limit of 0B must not read as unset. One byte forbids as much.
		*s.at = max(*s.at, 1)
	}
	return err == nil && x <= maxSize
}

func (s size) String() string {
	if s.optional && *s.at == 0 {
		return ""
	}
	for i := len(units) - 1; i >= 0; i-- {
		if unit := Kilobyte << (10 * i); *s.at >= unit && *s.at%unit == 0 {
			return fmt.Sprintf("%d%cB", *s.at/unit, units[i])
		}
	}
	return fmt.Sprintf("%dB", *s.at)
}

func (s size) valid() bool     { return *s.at > 0 || s.optional && *s.at == 0 }
func (size) wanted() string    { return "a positive size with a unit, such as 100MB" }
func (size) choices() []string { return nil }

// choice is one of a few words, or unset.
type choice[T ~string] struct {
	at     *T
	values []T
}

func oneOf[T ~string](at *T, values ...T) choice[T] { return choice[T]{at, values} }

func (c choice[T]) parse(text string) bool {
	i := slices.IndexFunc(c.values, func(v T) bool { return strings.EqualFold(string(v), text) })
	if i >= 0 {
		*c.at = c.values[i]
	}
	return i >= 0
}

func (c choice[T]) String() string { return string(*c.at) }
func (c choice[T]) valid() bool    { return *c.at == "" || slices.Contains(c.values, *c.at) }

func (c choice[T]) wanted() string {
	words := c.choices()
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

func (c choice[T]) choices() []string {
	words := make([]string, len(c.values))
	for i, v := range c.values {
		words[i] = string(v)
	}
	return words
}
