package textfile

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDecode(t *testing.T) {
	for _, data := range []string{"é1", "\xef\xbb\xbfé1", "\xff\xfe\xe9\x001\x00", "\xfe\xff\x00\xe9\x001"} {
		text, err := Decode([]byte(data))
		require.NoError(t, err)
		assert.Equal(t, "é1", text)
	}
}

func TestAtCountsCharacters(t *testing.T) {
	assert.EqualError(t, At("a\r\néé!", 7, errors.New("here")), "2:3: here")
	assert.EqualError(t, At("", -1, errors.New("empty")), "1:1: empty")
}
