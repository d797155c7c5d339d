package cli

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/weir/weir/frontend"
	"github.com/weir/weir/internal/textfile"
)

// errReported fails a command that has already said why.
var errReported = errors.New("failed")

// usageError is a fault in the command line.
type usageError string

func (e usageError) Error() string { return string(e) }

func usagef(format string, args ...any) error { return usageError(fmt.Sprintf(format, args...)) }

// guard turns a panic, in Weir or in an extension, into the failure of one query.
func guard(do func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v\n%s", r, debug.Stack())
		}
	}()
	return do()
}

// fileError is an error whose message starts with the file at fault.
type fileError struct {
	error
	excerpt string // the source line and a caret, if the place is known
}

func (e fileError) Unwrap() error { return e.error }

// inFile returns err as "file:line:column: cause", with that line of text, or
// as "file: cause" if it has no place.
func inFile(file, text string, err error) error {
	if e, ok := errors.AsType[*frontend.Error](err); ok && e.File == file {
		return fileError{err, excerpt(text, e.Line, e.Column)}
	}
	if e, ok := errors.AsType[*textfile.Error](err); ok {
		return fileError{fmt.Errorf("%s:%w", file, e), excerpt(text, e.Line, e.Column)}
	}
	return fileError{error: fmt.Errorf("%s: %w", file, err)}
}

// excerpt returns the part of a line around a column, over a caret.
func excerpt(text string, line, column int) string {
	const reach = 60
	lines := strings.SplitN(text, "\n", line+1)
	if line < 1 || line > len(lines) || strings.TrimSpace(lines[line-1]) == "" {
		return ""
	}
	chars := []rune(strings.Map(blankControl, strings.TrimRight(lines[line-1], "\r")))
	at := max(0, min(column-1, len(chars)))
	from, to := max(0, at-reach), min(len(chars), at+reach)
	before, after := string(chars[from:at]), string(chars[at:to])
	if from > 0 {
		before = "..." + before
	}
	if to < len(chars) {
		after += "..."
	}
	return fmt.Sprintf("    %s%s\n    %s^\n", before, after, strings.Repeat(" ", uniseg.StringWidth(before)))
}

// blankControl keeps tabs from moving the caret, and escapes from the terminal.
func blankControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}

// printError writes err to standard error.
func (a *app) printError(err error) {
	a.bar.clear()
	if e, ok := errors.AsType[fileError](err); ok {
		fmt.Fprintf(a.stderr, "%v\n%s", err, e.excerpt)
	} else if !errors.Is(err, errReported) {
		fmt.Fprintf(a.stderr, "explore: %v\n", err)
	}
}

// reportFailure tells of a query that failed: on standard error, and as a
// result too if those are JSON.
func (a *app) reportFailure(name string, err error) {
	if errors.Is(err, errReported) {
		return
	}
	if _, named := errors.AsType[fileError](err); !named {
		err = inFile(name, "", err)
	}
	a.printError(err)
	a.writeFailure(name, err)
}

// writeFailure gives a query its error as a result, if those are JSON.
func (a *app) writeFailure(name string, err error) {
	if a.format == formatJSON {
		// A failed write shows when a.out is flushed.
		_ = a.writeJSON(struct {
			Query string `json:"query"`
			Error string `json:"error"`
		}{name, err.Error()})
	}
}

// warnf writes a line to standard error.
func (a *app) warnf(format string, args ...any) {
	a.bar.clear()
	fmt.Fprintf(a.stderr, "warning: "+format+"\n", args...)
}
