package api

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Words is the set of identifiers in some code.
type Words map[string]bool

var (
	markdownCode = regexp.MustCompile("(?s)```.*?```|`[^`]*`")
	identifier   = regexp.MustCompile(`\w+`)
)

// Manual returns, for README.md and for each page under docs/, the words in its code spans and code blocks.
func Manual(root string) ([]Words, error) {
	return readWords(root, isPage)
}

// shown returns the words in all the code that users are shown: that of the manual, the examples,
// the starter and the quickstart.
func shown(root string) (Words, error) {
	texts, err := readWords(root, func(file string) bool { return isPage(file) || isSample(file) })
	if err != nil {
		return nil, err
	}
	if len(texts) == 0 {
		return nil, fmt.Errorf("%s has no manual and no examples, so it promises nothing", root)
	}
	all := Words{}
	for _, words := range texts {
		maps.Copy(all, words)
	}
	return all, nil
}

func isPage(file string) bool {
	return file == "README.md" || strings.HasPrefix(file, "docs/") && path.Ext(file) == ".md"
}

func isSample(file string) bool {
	dir, name := path.Dir(file), path.Base(file)
	isExample := isPublic(dir) && strings.Contains(name, "example") && strings.HasSuffix(name, "_test.go")
	return isExample || path.Ext(name) == ".go" && slices.Contains([]string{"starter", "quickstart"}, path.Base(dir))
}

func readWords(root string, wanted func(file string) bool) ([]Words, error) {
	found, err := files(root, wanted)
	if err != nil {
		return nil, err
	}
	var texts []Words
	for _, file := range found {
		data, err := os.ReadFile(filepath.Join(root, file))
		if err != nil {
			return nil, err
		}
		code := string(data)
		if isPage(file) {
			code = strings.Join(markdownCode.FindAllString(code, -1), " ")
		}
		words := Words{}
		for _, word := range identifier.FindAllString(code, -1) {
			words[word] = true
		}
		texts = append(texts, words)
	}
	return texts, nil
}
