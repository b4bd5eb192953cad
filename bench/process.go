package main

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/seatrial/seatrial/framework"
	"github.com/seatrial/seatrial/framework/process"
)

// asProcess compares one trial of the same operator, as a program and in the test process. An Env has one
// operator, so each side has a control plane of its own, which idles while the other side is measured.
func (b *bench) asProcess(ctx context.Context) (r float64, err error) {
	program := process.Operator(process.Build(b.operator), process.Install(filepath.Join(b.operator, "install.yaml")))
	err = withOperator(ctx, program, func(outside *framework.Env) error {
		return withEnv(ctx, func(inside *framework.Env) error {
			// A first trial warms each side up, and compiles the program.
			err := errors.Join(ourSpec(outside)(ctx), ourSpec(inside)(ctx))
			if err == nil {
				r, err = ratio(ctx, b.rounds*b.sized(specsPerRound),
					side{"process/process", timed(ourSpec(outside))},
					side{"process/in-process", timed(ourSpec(inside))})
			}
			return err
		})
	})
	return r, err
}
