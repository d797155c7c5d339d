package estimate

import (
	"crypto/md5"
	"fmt"
	"math"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/weir/weir/catalog/collect"
	"github.com/weir/weir/catalog/stats"
	"github.com/weir/weir/plan"
)

// This file computes the functions of text, for the values that statistics hold.

func textFunction(s *plan.Scalar) kernel {
	switch n := len(s.Args); {
	case s.Func == "lower":
		return func(a []stats.Value) datum { return text(strings.ToLower(a[0].Text)) }
	case s.Func == "upper":
		return func(a []stats.Value) datum { return text(strings.ToUpper(a[0].Text)) }
	case s.Func == "md5":
		return func(a []stats.Value) datum { return text(fmt.Sprintf("%x", md5.Sum([]byte(a[0].Text)))) }
	case s.Func == "length":
		return func(a []stats.Value) datum { return number(float64(utf8.RuneCountInString(a[0].Text))) }
	case s.Func == "trim":
		return trimmer(strings.Trim)
	case s.Func == "ltrim":
		return trimmer(strings.TrimLeft)
	case s.Func == "rtrim":
		return trimmer(strings.TrimRight)
	case (s.Func == "substr" || s.Func == "substring") && n > 1 && s.Args[1].Type.Numeric():
		return func(a []stats.Value) datum {
			if n == 2 {
				return text(substring(a[0].Text, a[1].Number, math.MaxInt32))
			}
			return text(substring(a[0].Text, a[1].Number, a[2].Number))
		}
	case s.Func == "split_part" && n == 3:
		return func(a []stats.Value) datum { return text(splitPart(a[0].Text, a[1].Text, int(a[2].Number))) }
	case s.Func == "replace" && n == 3:
		// Uncut, the result could grow manyfold with each call in a nest.
		return func(a []stats.Value) datum {
			return text(substring(strings.ReplaceAll(a[0].Text, a[1].Text, a[2].Text), 1, collect.LongestValue))
		}
	case s.Func == "regexp_extract" && (n == 2 || n == 3 && s.Args[2].Type.Integral()):
		return extractor(s.Args[1])
	case n != 2:
		return nil
	}
	switch s.Func {
	case "strpos":
		return func(a []stats.Value) datum {
			if before, _, found := strings.Cut(a[0].Text, a[1].Text); found {
				return number(float64(utf8.RuneCountInString(before) + 1))
			}
			return number(0)
		}
	case "left":
		return func(a []stats.Value) datum { return text(substring(a[0].Text, 1, a[1].Number)) }
	case "right":
		return func(a []stats.Value) datum { return text(substring(a[0].Text, -a[1].Number, a[1].Number)) }
	case "starts_with", "prefix":
		return func(a []stats.Value) datum { return boolean(strings.HasPrefix(a[0].Text, a[1].Text)) }
	case "ends_with", "suffix":
		return func(a []stats.Value) datum { return boolean(strings.HasSuffix(a[0].Text, a[1].Text)) }
	case "contains":
		return func(a []stats.Value) datum { return boolean(strings.Contains(a[0].Text, a[1].Text)) }
	}
	if pattern, ok := literalValue(s.Args[1]); ok {
		if match := matcher(s.Func, pattern.Text); match != nil {
			return func(a []stats.Value) datum { return boolean(match(a[0].Text)) }
		}
	}
	return nil
}

func trimmer(trim func(s, characters string) string) kernel {
	return func(a []stats.Value) datum {
		if len(a) > 1 {
			return text(trim(a[0].Text, a[1].Text))
		}
		return text(trim(a[0].Text, " "))
	}
}

// compileConcat passes over NULLs.
func compileConcat(parts []*plan.Scalar, args []program, separator string) program {
	texts := make([]string, 0, len(args))
	return func(row int) datum {
		texts = texts[:0]
		for i, arg := range args {
			if d := arg(row); !d.null {
				texts = append(texts, spelt(d.Value, parts[i].Type).Text)
			}
		}
		return text(strings.Join(texts, separator))
	}
}

// splitPart counts the parts from 1, or from the end if at is negative.
func splitPart(s, separator string, at int) string {
	parts := strings.Split(s, separator)
	if at < 0 {
		at += len(parts) + 1
	}
	if at < 1 || at > len(parts) {
		return ""
	}
	return parts[at-1]
}

// extractor computes regexp_extract with a pattern that is a literal.
func extractor(pattern *plan.Scalar) kernel {
	v, ok := literalValue(pattern)
	re, err := regexp.Compile(v.Text)
	if !ok || err != nil {
		return nil
	}
	return func(a []stats.Value) datum {
		groups, at := re.FindStringSubmatch(a[0].Text), 0
		if len(a) > 2 {
			at = int(a[2].Number)
		}
		if at < 0 || at >= len(groups) {
			return text("")
		}
		return text(groups[at])
	}
}

// substring counts characters from 1, or from the end if start is negative.
func substring(s string, start, length float64) string {
	if start < 0 {
		start += float64(utf8.RuneCountInString(s)) + 1
	}
	s = s[:offsetOf(s, start-1+length)]
	return s[offsetOf(s, start-1):]
}

// offsetOf returns where the character after so many starts, or the end of s.
func offsetOf(s string, characters float64) int {
	for at := range s {
		if characters--; characters < 0 {
			return at
		}
	}
	return len(s)
}

// matcher returns the test that a function makes with a pattern, or nil.
func matcher(f plan.Func, pattern string) func(string) bool {
	switch {
	case f == "ilike":
		match := matcher(plan.Like, strings.ToLower(pattern))
		if match == nil {
			return nil
		}
		return func(s string) bool { return match(strings.ToLower(s)) }
	case f == plan.Like && strings.Contains(pattern, "%") && !strings.Contains(pattern, "_"):
		pieces := strings.Split(pattern, "%")
		return func(s string) bool {
			s, ok := strings.CutPrefix(s, pieces[0])
			for i := 1; ok && i < len(pieces)-1; i++ {
				_, s, ok = strings.Cut(s, pieces[i])
			}
			return ok && strings.HasSuffix(s, pieces[len(pieces)-1])
		}
	case f == plan.Like:
		// Few texts have the fixed pieces at all, and those are far quicker to find.
		loose := matcher(plan.Like, strings.ReplaceAll(pattern, "_", "%")+"%")
		exact := sync.OnceValue(func() func(string) bool {
			return matcher("regexp_full_match", "(?s)"+strings.NewReplacer("%", ".*", "_", ".").Replace(regexp.QuoteMeta(pattern)))
		})
		return func(s string) bool { return loose(s) && (exact() == nil || exact()(s)) }
	case f == "regexp_full_match":
		pattern = "^(?:" + pattern + ")$"
	case f != "regexp_matches":
		return nil
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil
	}
	return re.MatchString
}
