package function

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// formatToken cuts a format of to_char into quoted text, patterns and other characters. The
// patterns include the unsupported ones that would pass for two others.
var formatToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)"[^"\\]*"|(?:FM)?(?:SSSS|IDDD|[IY]YYY|YY|MONTH|MON|MM|DAY|DY|DDD|DD|I[WD]|Q|HH24|HH12|HH|MI|[SMU]S|[AP]M)|[a-z]+|.`)
})

// toChar writes PostgreSQL's to_char for DuckDB.
func toChar(c *Call) (string, error) {
	if !c.Args[0].Type.HasDate() || !c.Args[1].isString() || c.Args[1].Value == "" {
		return "", errors.New("to_char can be run only on a date or a timestamp, with a literal format")
	}
	at := c.Args[0].SQL
	numbers := map[string]string{
		"YYYY": "%Y", "YY": "%y", "IYYY": "%G", "MM": "%m", "DD": "%d", "DDD": "%j", "IW": "%V", "ID": "%u",
		"HH24": "%H", "HH12": "%I", "HH": "%I", "MI": "%M", "SS": "%S", "MS": "%g", "US": "%f",
		"FMMM": "%-m", "FMDD": "%-d", "FMHH24": "%-H", "FMHH12": "%-I", "FMHH": "%-I",
	}
	words := map[string]string{
		"Mon": "%b", "Month": "%B", "Dy": "%a", "Day": "%A", "MON": "%b", "MONTH": "%B", "DY": "%a", "DAY": "%A", "AM": "%p", "PM": "%p",
		"mon": "%b", "month": "%B", "dy": "%a", "day": "%A", "am": "%p", "pm": "%p",
	}
	var parts []string
	for _, token := range formatToken().FindAllString(c.Args[1].Value, -1) {
		upper, part := strings.ToUpper(token), c.Quote(strings.Trim(token, `"`))
		switch word, unpadded := strings.CutPrefix(token, "FM"); {
		case len(token) > 1 && token[0] == '"':
		case numbers[token] != "" || numbers[upper] != "" && token == strings.ToLower(token):
			part = fmt.Sprintf("strftime(%s, '%s')", at, numbers[upper])
		case upper == "Q":
			part = "quarter(" + at + ")"
		case words[word] != "":
			if part = fmt.Sprintf("strftime(%s, '%s')", at, words[word]); word == strings.ToUpper(word) {
				part = "upper(" + part + ")"
			} else if word == strings.ToLower(word) {
				part = "lower(" + part + ")"
			}
			if !unpadded && (words[word] == "%B" || words[word] == "%A") {
				part = "rpad(" + part + ", 9, ' ')"
			}
		case strings.ContainsAny(upper, `ABCDEFGHIJKLMNOPQRSTUVWXYZ"\`):
			return "", fmt.Errorf("%s is not supported in a format of to_char; text needs double quotes", token)
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf("CASE WHEN isfinite(%s) THEN concat(%s) END", at, strings.Join(parts, ", ")), nil
}
