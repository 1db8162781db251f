// Package selector reads the part after the colon in file:a,b,c, which picks columns or arrays by name.
package selector

import "strings"

// Split cuts text into a path and a selection. Either may hold colons, so the
// path is the longest start of text that exists or is "-", for standard input.
// If there is none, the path is all of text.
func Split(text string, exists func(path string) bool) (path, selection string) {
	for end := len(text); end > 0; end = strings.LastIndexByte(text[:end], ':') {
		if path := text[:end]; path == "-" || exists(path) {
			return path, strings.TrimPrefix(text[end:], ":")
		}
	}
	return text, ""
}
