package expr

import (
	"bytes"
	"unicode/utf8"
)

// defaultEscape is the escape of a LIKE without an ESCAPE clause.
const defaultEscape = `\`

// likePattern is a LIKE pattern cut at each %. The first segment must match at the start of the text, the last at its
// end, and those between wherever they first can, so matching never backtracks.
type likePattern []likeSegment

// likeSegment is text without a %, cut at each _: exactly one character lies between two of its pieces.
type likeSegment [][]byte

func parseLike(pattern, escape string) (likePattern, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return nil, invalidArgument("the escape of LIKE must be one character, not %q", escape)
	}
	var (
		parsed  likePattern
		segment likeSegment
		piece   []byte
		escaped bool
	)
	for _, r := range pattern {
		switch {
		case escaped:
			piece, escaped = utf8.AppendRune(piece, r), false
		case string(r) == escape:
			escaped = true
		case r == '_':
			segment, piece = append(segment, piece), nil
		case r == '%':
			parsed, segment, piece = append(parsed, append(segment, piece)), nil, nil
		default:
			piece = utf8.AppendRune(piece, r)
		}
	}
	if escaped {
		return nil, invalidArgument("the LIKE pattern %q ends with its escape character", pattern)
	}
	return append(parsed, append(segment, piece)), nil
}

func (p likePattern) matches(text []byte) bool {
	text, ok := p[0].cutPrefix(text)
	if !ok || len(p) == 1 {
		return ok && len(text) == 0
	}
	if text, ok = p[len(p)-1].cutSuffix(text); !ok {
		return false
	}
	for _, segment := range p[1 : len(p)-1] {
		if text, ok = segment.cutThrough(text); !ok {
			return false
		}
	}
	return true
}

func (s likeSegment) cutPrefix(text []byte) (rest []byte, ok bool) {
	text, ok = bytes.CutPrefix(text, s[0])
	for _, piece := range s[1:] {
		if !ok || len(text) == 0 {
			return nil, false
		}
		_, size := utf8.DecodeRune(text)
		text, ok = bytes.CutPrefix(text[size:], piece)
	}
	return text, ok
}

func (s likeSegment) cutSuffix(text []byte) (rest []byte, ok bool) {
	text, ok = bytes.CutSuffix(text, s[len(s)-1])
	for i := len(s) - 2; i >= 0; i-- {
		if !ok || len(text) == 0 {
			return nil, false
		}
		_, size := utf8.DecodeLastRune(text)
		text, ok = bytes.CutSuffix(text[:len(text)-size], s[i])
	}
	return text, ok
}

// cutThrough returns what follows the segment's first match.
func (s likeSegment) cutThrough(text []byte) (rest []byte, ok bool) {
	for {
		start := bytes.Index(text, s[0])
		if start < 0 {
			return nil, false
		}
		if rest, ok = s.cutPrefix(text[start:]); ok || start == len(text) {
			return rest, ok
		}
		_, size := utf8.DecodeRune(text[start:])
		text = text[start+size:]
	}
}
