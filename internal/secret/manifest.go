package secret

import (
	"regexp"
	"strings"
)

var (
	secretKind = regexp.MustCompile(`\bkind"?: ?["']?Secret\b`)
	yamlData   = regexp.MustCompile(`(?m)^([ ]*)(?:data|stringData):[ \t]*\r?$`)
	flowData   = regexp.MustCompile(`\b(?:data|stringData)"?: ?\{((?:` + quoted + `|[^{}"'])*)\}`)
)

// manifestData finds the data of the Secrets in a text that holds manifests, as a ConfigMap or a custom resource may.
func manifestData(text string) (spans []Span) {
	start := 0
	for document := range strings.SplitAfterSeq(text, "\n---") {
		if secretKind.MatchString(document) {
			for _, span := range dataValues(document) {
				if inText("", document[span.Start:span.End]) {
					spans = append(spans, Span{Start: start + span.Start, End: start + span.End})
				}
			}
		}
		start += len(document)
	}
	return spans
}

func dataValues(document string) (spans []Span) {
	for _, data := range flowData.FindAllStringSubmatchIndex(document, -1) {
		spans = append(spans, flowValues(document, data[2], data[3])...)
	}
	for _, data := range yamlData.FindAllStringSubmatchIndex(document, -1) {
		spans = append(spans, yamlValues(document, data[1], data[3]-data[2])...)
	}
	return spans
}
