package tree

import "strings"

// braces is a JSON object, a YAML flow map or a TOML inline table, whose members are to be deleted or added.
type braces struct {
	text    string // the file
	whole   span
	members []braceMember
	// gap follows a comma between two members on one line.
	gap string
}

// braceMember is a key with its value.
type braceMember struct {
	span
	deleted bool
	// padding goes before a comma that would otherwise be read as a part of the member.
	padding string
}

// comma returns the offset of the comma after m, or -1.
func (b braces) comma(m braceMember) int {
	for i := m.end; i < b.whole.end; i++ {
		switch b.text[i] {
		case ',':
			return i
		case '#':
			i = lineEnd(b.text, i) - 1
		}
	}
	return -1
}

// withComma returns the end of m, or of its comma if that is on the same line.
func (b braces) withComma(m braceMember) int {
	if next := skipBlanks(b.text, m.end); strings.HasPrefix(b.text[next:], ",") {
		return next + 1
	}
	return m.end
}

// endsLine reports whether at most a comment follows offset i on its line.
func endsLine(text string, i int) bool {
	i = skipBlanks(text, i)
	return i == len(text) || text[i] == '\n' || text[i] == '#'
}

// lines returns the lines that m stands on, and whether it has them to itself.
func (b braces) lines(m braceMember) (span, bool) {
	start, startsLine := margin(b.text, m.start)
	if end := b.withComma(m); startsLine && endsLine(b.text, end) {
		return span{start, lineEnd(b.text, end)}, true
	}
	return span{}, false
}

// edit deletes the marked members and puts added after the last one, in the layout of the others.
func (b braces) edit(s *splicer, added []string) {
	if len(b.members) == 0 {
		s.insert(b.whole.start+1, strings.Join(added, ","+b.gap))
		return
	}
	if len(added) > 0 {
		b.add(s, added)
	} else if b.holdsNothing() {
		s.replace(b.whole, "{}")
		return
	}
	kept := len(b.members) // the members from here on are all deleted
	for len(added) == 0 && kept > 0 && b.members[kept-1].deleted {
		kept--
	}
	for i, m := range b.members {
		if m.deleted {
			b.remove(s, m, kept > 0 && i >= kept)
		}
	}
	if last := len(b.members) - 1; kept > 0 && kept <= last && b.comma(b.members[last]) < 0 {
		b.removeComma(s, b.members[kept-1])
	}
}

// holdsNothing reports whether neither a member nor a comment is left.
func (b braces) holdsNothing() bool {
	done := b.whole.start
	for _, m := range b.members {
		if !m.deleted || strings.Contains(b.text[done:m.start], "#") {
			return false
		}
		done = m.end
	}
	return !strings.Contains(b.text[done:b.whole.end], "#")
}

func (b braces) removeComma(s *splicer, m braceMember) {
	if at := b.comma(m); at >= 0 && strings.HasPrefix(b.text[at:], ",#") {
		s.replace(span{at, at + 1}, " ")
	} else if at >= 0 {
		s.replace(span{at, at + 1}, "")
	}
}

// remove deletes a member with the blanks on one side: those before it if nothing is left after it.
func (b braces) remove(s *splicer, m braceMember, atEnd bool) {
	start, startsLine := margin(b.text, m.start)
	end := b.withComma(m)
	if end == m.end {
		b.removeComma(s, m)
	}
	switch lines, alone := b.lines(m); {
	case alone:
		s.replace(lines, "")
	case !startsLine && (atEnd || endsLine(b.text, end)) && !strings.HasPrefix(b.text[end:], "#"):
		s.replace(span{start, end}, "")
	default:
		s.replace(span{m.start, skipBlanks(b.text, end)}, "")
	}
}

// add may put the new members in the place of a deleted last one, which it then marks as kept.
func (b braces) add(s *splicer, added []string) {
	last := &b.members[len(b.members)-1]
	start, startsLine := margin(b.text, last.start)
	indent, gap := b.text[start:last.start], b.gap
	if startsLine {
		gap = "\n" + indent
	}
	text := strings.Join(added, ","+gap)
	comma := b.comma(*last)
	switch lines, alone := b.lines(*last); {
	case alone && comma < lines.end:
		if comma >= 0 {
			text += ","
		} else if !last.deleted {
			s.insert(last.end, last.padding+",")
		}
		s.insert(lines.end, indent+text+"\n")
	case last.deleted:
		s.replace(last.span, text)
		last.deleted = false
	default:
		s.insert(last.end, last.padding+","+gap+text)
	}
}
