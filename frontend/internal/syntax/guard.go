package syntax

import pg "github.com/pganalyze/pg_query_go/v6"

// MaxDepth is how deep expressions, joins, set operations and subqueries may
// nest. Each link of a chain such as a + b + c is a level.
const MaxDepth = 1000

const (
	// maxTokenDepth bounds the depth that the tokens suggest. They overstate
	// it, as IS NOT DISTINCT FROM is one level, so this is above MaxDepth.
	maxTokenDepth = 4 * MaxDepth
	// safeLength is a length of text too short to nest dangerously. A level takes
	// two bytes or more, and the parser's stack holds several times this many.
	safeLength = 16 << 10
)

// TooDeep returns the error for a tree past MaxDepth.
func TooDeep(offset int) *Error {
	return Errorf(offset, "the statement nests or chains past the limit of %d levels", MaxDepth)
}

// bracket measures the depth of the text between a pair of brackets.
type bracket struct {
	// links counts joins and set operators, whose chains run across the items.
	links int
	// operators and inner belong to the current item of a list, an AND or an OR.
	operators, inner int
	deepest          int
	between          bool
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
	stack := make([]bracket, 1)
	previous := pg.Token_NUL
	for _, t := range tokens {
		kind := t.Token
		if kind == pg.Token_SQL_COMMENT || kind == pg.Token_C_COMMENT {
			continue
		}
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

func advance(stack []bracket, token pg.Token) []bracket {
	top := &stack[len(stack)-1]
	switch token {
	case pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_ASCII_46:
	case pg.Token_ASCII_40, pg.Token_ASCII_91, pg.Token_CASE:
		return append(stack, bracket{})
	case pg.Token_ASCII_41, pg.Token_ASCII_93, pg.Token_END_P:
		if len(stack) > 1 {
			outer := &stack[len(stack)-2]
			outer.inner = max(outer.inner, top.depth()+1)
			return stack[:len(stack)-1]
		}
	case pg.Token_JOIN, pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT:
		top.links++
		top.nextItem()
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
