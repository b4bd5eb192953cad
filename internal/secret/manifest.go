package secret

import (
	"regexp"
	"strings"
)

var (
	secretKind = regexp.MustCompile(`\bkind"?: ?["']?Secret\b`)
	yamlData   = regexp.MustCompile(`(?m)^([ ]*)(?:data|stringData):[ \t]*\r?$`)
	yamlEntry  = regexp.MustCompile(`^\s*\S+:[ \t]+(\S.*?)\s*$`)
	flowData   = regexp.MustCompile(`\b(?:data|stringData)"?: ?\{((?:` + quoted + `|[^{}"'])*)\}`)
	flowEntry  = regexp.MustCompile(`:\s*(` + quoted + `|[^\s,]+)`)
)

// manifestData finds the data of the Secrets in a text that holds manifests, as a ConfigMap or a custom resource may.
func manifestData(text string) (spans []Span) {
	start := 0
	for document := range strings.SplitAfterSeq(text, "\n---") {
		if secretKind.MatchString(document) {
			for _, span := range dataValues(document) {
				if literal(document[span.Start:span.End]) {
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
		for _, at := range flowEntry.FindAllStringSubmatchIndex(document[data[2]:data[3]], -1) {
			spans = append(spans, unquoted(document, data[2]+at[2], data[2]+at[3]))
		}
	}
	for _, data := range yamlData.FindAllStringSubmatchIndex(document, -1) {
		entries := block(document, data[1], data[3]-data[2], "|")
		for at := entries.Start; at < entries.End; at++ {
			line := restOfLine(document[at:])
			if value := yamlEntry.FindStringSubmatchIndex(line); value != nil {
				span := unquoted(document, at+value[2], at+value[3])
				if blockStart.MatchString(line[value[2]:value[3]]) {
					span = block(document, at, entries.Start-strings.LastIndexByte(document[:entries.Start], '\n')-1, "|")
				}
				spans, at = append(spans, span), max(at, span.End-len(line))
			}
			at += len(line)
		}
	}
	return spans
}
