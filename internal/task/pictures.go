package task

import "slices"

// mostPictures is how many the model's context may have from earlier steps. Providers refuse a request with about 100.
const mostPictures = 60

func (m Message) pictures() int { return len(m.Images) }

// lastStep is the index of the last reply. The model has not seen the results that follow it.
func (s *State) lastStep() int {
	for i, m := range slices.Backward(s.Messages) {
		if m.Role == RoleAssistant {
			return i
		}
	}
	return 0
}

// stepAfter is the index of the first reply after a message.
func (s *State) stepAfter(i int) int {
	return i + 1 + slices.IndexFunc(s.Messages[i+1:], func(m Message) bool { return m.Role == RoleAssistant })
}

// crowded reports whether a compaction is due for the pictures alone.
func (s *State) crowded() bool {
	old := s.meter.pictures
	if old <= mostPictures {
		return false
	}
	for _, m := range s.Messages[s.lastStep():] {
		old -= m.pictures()
	}
	return old > mostPictures
}

// dropPictures takes them out of all but the last step's results. The user's own stay while they are few.
func (s *State) dropPictures() {
	old, attached := s.Messages[:s.lastStep()], 0
	for _, m := range old {
		if m.Role == RoleUser {
			attached += m.pictures()
		}
	}
	for i, m := range old {
		if m.pictures() == 0 || m.Role == RoleUser && attached <= mostPictures/2 {
			continue
		}
		was := m.tokens()
		s.meter.pictures -= m.pictures()
		m.Images, m.Text = nil, m.Text+"\n"+note("Its picture is no longer shown.")
		s.Messages[i] = m
		s.meter.sizes[i] += m.tokens() - was
		s.meter.total += m.tokens() - was
	}
}
