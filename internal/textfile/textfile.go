// Package textfile turns the bytes of a user's file into text, and names
// places in it.
package textfile

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// decoder reads UTF-8, or UTF-16 behind a byte-order mark. It drops the mark.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// Decode returns data as UTF-8 text without a byte-order mark.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(decoder(), data)
	return string(text), err
}

// NewReader is [Decode] for a stream.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Error is a fault at a place in a text.
type Error struct {
	// Line and Column count from 1, the column in characters.
	Line, Column int
	Err          error
}

// At places err at a byte offset of text.
func At(text string, offset int, err error) *Error {
	before := text[:max(0, min(offset, len(text)))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &Error{Line: strings.Count(before, "\n") + 1, Column: utf8.RuneCountInString(line) + 1, Err: err}
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %v", e.Line, e.Column, e.Err) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }
