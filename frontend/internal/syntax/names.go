package syntax

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"
)

// maxName is the length to which the parser silently cuts a name. A longer one
// goes through it as standIn and a number.
const maxName = 63

const standIn = "\U0010fffd"

// mayHaveLongName reports whether a text has a quoted name or a long word.
func mayHaveLongName(text string) bool {
	run := 0
	for i := range len(text) {
		if run++; !IsWordByte(text[i]) {
			run = 0
		}
		if run > maxName || text[i] == '"' {
			return true
		}
	}
	return false
}

// IsWordByte reports whether c can be part of a name without quotes.
func IsWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}

// shorten returns the stand-in for a long name, as it was typed.
func (s *Statement) shorten(typed string) string {
	name := strings.ToLower(typed)
	if typed[0] == '"' {
		name = strings.ReplaceAll(typed[1:len(typed)-1], `""`, `"`)
	}
	if s.longNames == nil {
		s.longNames = map[string]string{}
	}
	short := standIn + strconv.Itoa(len(s.longNames))
	s.longNames[short] = name
	return ` "` + short + `" `
}

// restoreNames puts the long names back in a part of the tree.
func (s *Statement) restoreNames(m protoreflect.Message) {
	m.Range(func(field protoreflect.FieldDescriptor, v protoreflect.Value) bool {
		switch {
		case field.Kind() == protoreflect.StringKind && s.longNames[v.String()] != "":
			m.Set(field, protoreflect.ValueOfString(s.longNames[v.String()]))
		case field.Kind() != protoreflect.MessageKind:
		case field.IsList():
			for i := range v.List().Len() {
				s.restoreNames(v.List().Get(i).Message())
			}
		default:
			s.restoreNames(v.Message())
		}
		return true
	})
}

// oddSpaces come with text that is pasted from a document. The parser would
// take them for letters.
const oddSpaces = "\u00a0\u2002\u2003\u2007\u2009\u200b\u202f\u2060\u3000\ufeff"

// IsOddSpace reports whether r is one of them.
func IsOddSpace(r rune) bool { return r >= utf8.RuneSelf && strings.ContainsRune(oddSpaces, r) }

// plainSpaces replaces each odd space outside quotes by as many plain ones as it has bytes.
func plainSpaces(text string) (string, *Error) {
	if !strings.ContainsFunc(text, IsOddSpace) {
		return text, nil
	}
	out := []byte(text)
	for at, r := range text {
		if IsOddSpace(r) {
			copy(out[at:], strings.Repeat(" ", utf8.RuneLen(r)))
		}
	}
	// Only a quoted token can span a space, and it gets its own back.
	tokens, err := scan(string(out))
	for _, t := range tokens {
		copy(out[t.Start:t.End], text[t.Start:t.End])
	}
	return string(out), err
}
