// Command locate prints the directory of the binaries that the envtest backend would use, fetching them if
// need be. The benchmarks give their baselines the same ones.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/seatrial/seatrial/framework/internal/backend/controlplane/binaries"
	"github.com/seatrial/seatrial/internal/settings"
)

func main() {
	log.SetFlags(0)
	s, err := settings.Load()
	if err != nil {
		log.Fatal(err)
	}
	set, err := binaries.Find(context.Background(), s, binaries.Full, os.Stderr)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(set.Dir)
}
