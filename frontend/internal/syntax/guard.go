package syntax

import pg "github.com/pganalyze/pg_query_go/v6"

// MaxDepth is how deep expressions, joins, set operations and subqueries may
// nest. Each link of a chain such as a + b + c is a level, but not of a UNION.
const MaxDepth = 1000

const (
	// maxTokenDepth bounds the depth that the tokens suggest. They overstate
	// it, as IS NOT DISTINCT FROM is one level, so this is above MaxDepth.
	maxTokenDepth = 4 * MaxDepth
	// MaxTokens bounds the time that the parser takes.
	MaxTokens = 250_000
	// safeLength is a length of text too short to nest dangerously. A level takes
	// two bytes or more, and the parser's stack holds several times this many.
	safeLength = 16 << 10
)

// TooDeep returns the error for a tree past MaxDepth.
func TooDeep(offset int) *Error {
	return Errorf(offset, "the statement nests or chains past the limit of %d levels", MaxDepth)
}

// TooManyTokens returns the error for a statement past MaxTokens.
func TooManyTokens(offset int) *Error {
	return Errorf(offset, "the statement is longer than the limit of %d tokens", MaxTokens)
}

// bracket measures the depth of the text between a pair of brackets.
type bracket struct {
	// links counts joins and set operators, whose chains run across the items.
	links int
	// operators and inner belong to the current item of a list, an AND or an OR.
	operators, inner int
	deepest          int
	between          bool
	// isCase is set between CASE and END.
	isCase bool
}

func (b *bracket) depth() int { return b.links + max(b.deepest, b.operators+b.inner) }

func (b *bracket) nextItem() {
	b.deepest, b.operators, b.inner = max(b.deepest, b.operators+b.inner), 0, 0
}

// guard refuses text whose tree may be deep enough to overflow the stack of
// the parser, which would kill the process.
func guard(text string) *Error {
	if len(text) <= safeLength {
		return nil
	}
	tokens, err := scan(text)
	if err != nil {
		return err
	}
	if len(tokens) > MaxTokens {
		return TooManyTokens(int(tokens[MaxTokens].Start))
	}
	stack := make([]bracket, 1)
	previous := pg.Token_NUL
	for _, t := range tokens {
		kind := t.Token
		if t.KeywordKind != pg.KeywordKind_NO_KEYWORD && (previous == pg.Token_ASCII_46 || previous == pg.Token_AS) {
			kind = pg.Token_IDENT
		}
		stack, previous = advance(stack, kind), kind
		if len(stack)+stack[len(stack)-1].depth() > maxTokenDepth {
			return TooDeep(int(t.Start))
		}
	}
	return nil
}

// leave closes the innermost bracket, if there is one.
func leave(stack []bracket) []bracket {
	last := len(stack) - 1
	if last == 0 {
		return stack
	}
	stack[last-1].inner = max(stack[last-1].inner, stack[last].depth()+1)
	return stack[:last]
}

// leaveCases closes each CASE that is still open, which was a column's label.
func leaveCases(stack []bracket) []bracket {
	for stack[len(stack)-1].isCase {
		stack = leave(stack)
	}
	return stack
}

func advance(stack []bracket, token pg.Token) []bracket {
	top := &stack[len(stack)-1]
	switch token {
	case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_ASCII_46:
	case pg.Token_ASCII_40, pg.Token_ASCII_91, pg.Token_CASE:
		return append(stack, bracket{isCase: token == pg.Token_CASE})
	case pg.Token_ASCII_41, pg.Token_ASCII_93:
		return leave(leaveCases(stack))
	case pg.Token_END_P:
		if top.isCase {
			return leave(stack)
		}
	case pg.Token_JOIN, pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT:
		stack = leaveCases(stack)
		stack[len(stack)-1].links++
		stack[len(stack)-1].nextItem()
	case pg.Token_AND:
		if !top.between {
			top.nextItem()
		}
		top.between = false
	case pg.Token_ASCII_44, pg.Token_OR, pg.Token_WHEN:
		top.nextItem()
	default:
		top.between = top.between || token == pg.Token_BETWEEN
		top.operators++
	}
	return stack
}
