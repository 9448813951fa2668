package desk

import (
	"context"
	"fmt"
	"testing"
)

// BenchmarkBacklog sends what has piled up for ten destinations. The time for each entry should not grow with their number.
func BenchmarkBacklog(b *testing.B) {
	d := open(b, b.TempDir())
	Handle(d, "k", func(context.Context, *Attempt, struct{}) error { return nil })
	check(b, d.Tx(b.Context(), func(tx *Tx) (err error) {
		for n := 0; n < b.N && err == nil; n++ {
			err = tx.Post(Entry{Kind: "k", Key: fmt.Sprint(n), Lane: fmt.Sprint(n % 10)})
		}
		return err
	}))
	d.Start()
	ended(b, d, "k", fmt.Sprint(b.N-1))
}
