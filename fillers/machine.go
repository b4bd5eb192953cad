package fillers

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/seatrial/seatrial/clusters/api/anywhere"
	"github.com/seatrial/seatrial/fillers/fill"
)

// WithOsFamilyForTinkerbellMachineConfig sets a machine config's OS.
func WithOsFamilyForTinkerbellMachineConfig(family anywhere.OSFamily) MachineFiller {
	return fill.Set(func(m *machineConfig) { m.Spec.OSFamily = family })
}

// WithSSHAuthorizedKeyForTinkerbellMachineConfig makes key the only one of the first user, who
// keeps their name. Where there is no user, it adds ec2-user.
func WithSSHAuthorizedKeyForTinkerbellMachineConfig(key string) MachineFiller {
	return fill.Func(func(m *machineConfig) error {
		if strings.TrimSpace(key) == "" {
			return errors.New("the SSH key is empty")
		}
		setSSHKey(m, key)
		return nil
	})
}

func setSSHKey(m *machineConfig, key string) {
	if len(m.Spec.Users) == 0 {
		m.Spec.Users = []anywhere.UserConfiguration{{Name: "ec2-user"}}
	}
	m.Spec.Users[0].SSHAuthorizedKeys = []string{key}
}

// WithMachineOSImageURL sets a machine config's image. It leaves the datacenter's, which may not be set as well.
func WithMachineOSImageURL(url string) MachineFiller {
	return fill.Set(func(m *machineConfig) { m.Spec.OSImageURL = url })
}

// WithTemplateRef has a machine config use the named template, or with the empty string the default one.
func WithTemplateRef(name string) MachineFiller {
	return fill.Set(func(m *machineConfig) {
		m.Spec.TemplateRef = anywhere.Ref{}
		if name != "" {
			m.Spec.TemplateRef = anywhere.Ref{Kind: anywhere.TinkerbellTemplateConfigKind, Name: name}
		}
	})
}

// WithHardwareSelector has a machine config take the machines with one label. It replaces any selector or affinity.
func WithHardwareSelector(key, value string) MachineFiller {
	return fill.Set(func(m *machineConfig) { selectBy(m, key, value) })
}

func selectBy(m *machineConfig, key, value string) {
	m.Spec.HardwareSelector, m.Spec.HardwareAffinity = anywhere.HardwareSelector{key: value}, nil
}

// WithHardwareAffinity has a machine config take the machines that match any of the selectors, which
// are written as for kubectl: "type=worker,rack in (a,b)". It replaces any selector or required terms.
func WithHardwareAffinity(selectors ...string) MachineFiller {
	return fill.Func(func(m *machineConfig) (err error) {
		terms := make([]anywhere.HardwareAffinityTerm, len(selectors))
		for i, selector := range selectors {
			if terms[i], err = parseTerm(selector); err != nil {
				return err
			}
		}
		m.Spec.HardwareSelector, fill.Ensure(&m.Spec.HardwareAffinity).Required = nil, terms
		return nil
	})
}

// WithPreferredHardware adds weight, from 1 to 100, to the rank of the machines that match selector.
// It replaces an earlier weight for that selector. A hardwareSelector becomes the required term of the affinity.
func WithPreferredHardware(weight int32, selector string) MachineFiller {
	return fill.Func(func(m *machineConfig) error {
		term, err := parseTerm(selector)
		if err != nil {
			return err
		}
		affinity := fill.Ensure(&m.Spec.HardwareAffinity)
		if len(affinity.Required) == 0 && len(m.Spec.HardwareSelector) > 0 {
			affinity.Required = []anywhere.HardwareAffinityTerm{{LabelSelector: metav1.LabelSelector{MatchLabels: m.Spec.HardwareSelector}}}
			m.Spec.HardwareSelector = nil
		}
		affinity.Preferred = slices.DeleteFunc(affinity.Preferred, func(w anywhere.WeightedHardwareAffinityTerm) bool {
			return equality.Semantic.DeepEqual(w.HardwareAffinityTerm, term)
		})
		affinity.Preferred = append(affinity.Preferred, anywhere.WeightedHardwareAffinityTerm{Weight: weight, HardwareAffinityTerm: term})
		return nil
	})
}

var operators = map[selection.Operator]metav1.LabelSelectorOperator{
	selection.Equals: metav1.LabelSelectorOpIn, selection.DoubleEquals: metav1.LabelSelectorOpIn, selection.In: metav1.LabelSelectorOpIn,
	selection.NotEquals: metav1.LabelSelectorOpNotIn, selection.NotIn: metav1.LabelSelectorOpNotIn,
	selection.Exists: metav1.LabelSelectorOpExists, selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
}

// parseTerm does not use metav1.ParseToLabelSelector, which refuses "!=".
func parseTerm(selector string) (term anywhere.HardwareAffinityTerm, err error) {
	requirements, err := labels.ParseToRequirements(selector)
	if err != nil {
		return term, fmt.Errorf("selector %q: %w", selector, err)
	}
	s := &term.LabelSelector
	for _, r := range requirements {
		operator, known := operators[r.Operator()]
		_, repeated := s.MatchLabels[r.Key()]
		switch values := slices.Sorted(maps.Keys(r.Values())); {
		case !known:
			return term, fmt.Errorf("selector %q: an affinity cannot compare numbers", selector)
		case operator == metav1.LabelSelectorOpIn && len(values) == 1 && !repeated:
			setKey(&s.MatchLabels, r.Key(), values[0])
		default:
			s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{Key: r.Key(), Operator: operator, Values: values})
		}
	}
	return term, nil
}
