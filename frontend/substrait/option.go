package substrait

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"github.com/weir/weir/catalog"
	"github.com/weir/weir/plan"
)

// choose takes from each option the first preference that can be honoured, and
// adds it to the words. As the specification asks, it fails if there is none.
func (inv *invocation) choose() error {
	if inv.name != "extract" {
		// Older releases pass options as enum arguments, which have no name.
		for _, word := range inv.words {
			means := func(option string) bool { return inv.honours(option, word) }
			if !slices.ContainsFunc([]string{"overflow", "rounding", "distribution", "precision", "on_domain_error"}, means) && word != "" {
				return fmt.Errorf("the option %s of %s is not supported", strings.ToUpper(word), inv.name)
			}
		}
	}
	for _, o := range inv.options {
		at := slices.IndexFunc(o.Preference, func(choice string) bool { return inv.honours(strings.ToLower(o.Name), strings.ToLower(choice)) })
		if at >= 0 {
			inv.words = append(inv.words, word(o, at))
		} else if len(o.Preference) > 0 {
			return fmt.Errorf("the option %s of %s is not supported for %s", strings.ToUpper(strings.Join(o.Preference, " or ")), inv.name, o.Name)
		}
	}
	return nil
}

func word(o *pb.FunctionOption, at int) string {
	choice := strings.ToLower(o.Preference[at])
	if strings.EqualFold(o.Name, "ignore_nulls") && choice == "true" { // the older spelling
		return "ignore_nulls"
	}
	return choice
}

// honours reports whether the call's translation does what a choice asks.
func (inv *invocation) honours(option, choice string) bool {
	is := func(choices ...string) bool { return slices.Contains(choices, choice) }
	exact := !slices.ContainsFunc(inv.args, func(s *plan.Scalar) bool { return s.Type.Floating() })
	divides := inv.name == "divide" || inv.name == "modulus"
	// An exact division by zero fails, but a quotient of decimals is a double.
	fails := divides && exact && (inv.name == "modulus" || inv.dividesIntegers())
	switch option {
	case "overflow": // An error is no wrong answer where the result is left open.
		return is("error", "silent")
	case "rounding":
		return inv.name == "round" && is("tie_away_from_zero") || inv.name != "round" && is("tie_to_even")
	case "on_division_by_zero", "on_domain_error", "complex_number_result":
		return fails && is("error") || !fails && inv.name != "nth_value" && is("nan", "ieee", "limit")
	case "on_log_zero":
		return is("minus_infinity")
	case "division_type":
		return is("truncate")
	case "distribution":
		return is("sample", "population")
	case "precision":
		return is("exact", "approximate")
	case "indexing":
		return is("one", "zero")
	case "case_sensitivity":
		return is("case_sensitive") || is("case_insensitive") && (inv.name == "like" || inv.name == "regexp_replace")
	case "multiline":
		return is("multiline_disabled")
	case "dotall":
		return is("dotall_disabled") || is("dotall_enabled") && inv.name == "regexp_replace"
	case "char_set":
		return is("utf8")
	case "null_handling":
		return inv.name == "concat" && is("ignore_nulls", "accept_nulls")
	case "ignore_nulls":
		return (inv.name == "concat" || inv.name == "any_value") && is("true", "false")
	case "negative_start":
		return is("wrap_from_end", "left_of_beginning") || len(inv.args) > 1 && wholeNumber(inv.args[1]) >= 0
	}
	return false
}

// wholeNumber returns the value of a literal of zero or more, or else -1.
func wholeNumber(s *plan.Scalar) int64 {
	n, err := strconv.ParseInt(s.Value, 10, 64)
	if err != nil || !s.IsLiteral() {
		return -1
	}
	return max(n, -1)
}

func (inv *invocation) dividesIntegers() bool {
	return inv.name == "divide" && len(inv.args) == 2 && (inv.result.Integral() || inv.result.Kind == catalog.Unknown) &&
		inv.args[0].Type.Integral() && inv.args[1].Type.Integral()
}
