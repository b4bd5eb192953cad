// Apidiff fails if the module in one directory breaks the Go API that the docs in another promise.
// scripts/apidiff.sh runs it on the last release and the work tree.
//
//	apidiff BASE_DIR HEAD_DIR
package main

import (
	"fmt"
	"os"

	"github.com/seatrial/seatrial/internal/tools/api"
)

func main() {
	if len(os.Args) != 3 {
		fmt.Fprintln(os.Stderr, "usage: apidiff BASE_DIR HEAD_DIR")
		os.Exit(2)
	}
	changes, err := api.Compare(os.Args[1], os.Args[2])
	if err != nil {
		fmt.Fprintln(os.Stderr, "apidiff:", err)
		os.Exit(2)
	}
	list("These changes are allowed, since the base's docs do not show the names:", changes.Unpromised)
	list("These changes break programs that follow the base's docs:", changes.Breaking)
	if len(changes.Breaking) > 0 {
		os.Exit(1)
	}
}

func list(heading string, changes []string) {
	if len(changes) > 0 {
		fmt.Println(heading)
	}
	for _, change := range changes {
		fmt.Println("  " + change)
	}
}
