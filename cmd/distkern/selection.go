package main

import (
	"fmt"
	"regexp"
)

// selectionFlags choose among a command's workloads or checks.
type selectionFlags struct {
	Only *regexp.Regexp `placeholder:"REGEXP" help:"Run only those whose names match."`
	Skip *regexp.Regexp `placeholder:"REGEXP" help:"Leave out those whose names match."`
}

func (f selectionFlags) selects(name string) bool {
	return (f.Only == nil || f.Only.MatchString(name)) && (f.Skip == nil || !f.Skip.MatchString(name))
}

func (f selectionFlags) nothingSelected(noun string) error {
	if f.Skip != nil {
		return fmt.Errorf("--skip %q leaves no %s", f.Skip, noun)
	}
	return fmt.Errorf("--only %q matches no %s", f.Only, noun)
}
