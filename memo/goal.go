package memo

import "github.com/weir/weir/props"

// Goal is a group with a requirement on it.
type Goal struct {
	Required props.Required
}
