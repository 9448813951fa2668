package eval

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/belay/belay/internal/surface/words"
)

//go:embed page.html
var pageTemplate string

func (r Report) page(w io.Writer) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"count": words.Count, "defuse": words.Defuse, "percent": percent, "join": strings.Join,
		"at": func(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) },
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return page.Execute(w, struct {
		Report
		Quarters []tick
		Plots    []plot
	}{r, ticks(1, 0.25, percent), []plot{
		r.plot("Tokens", func(n float64) string { return words.Tokens(int64(n)) }, func(t *Trial) *float64 { return new(float64(t.Usage.Tokens())) }),
		r.plot("Cost", words.Dollars, func(t *Trial) *float64 { return t.Usage.Cost }),
		r.plot("Time", duration, func(t *Trial) *float64 { return &t.Seconds }),
	}})
}

// plot has a strip for each model, with a dot for each trial. Places are shares of its width.
type plot struct {
	Title  string
	Ticks  []tick
	Strips []strip
}

type tick struct {
	At    float64
	Label string
}

type strip struct {
	Model  string
	Dots   []dot
	Median tick
}

type dot struct {
	tick
	Y       int
	Outcome Outcome
}

// plot shows a figure of each trial that was judged. Only a cost can be nil, and then the model has no dots.
func (r Report) plot(title string, label func(float64) string, figure func(*Trial) *float64) plot {
	p, largest := plot{Title: title}, 0.0
	for _, s := range r.Models {
		row, values := strip{Model: s.Model, Median: tick{Label: "no trial judged"}}, []float64{}
		for i, t := range s.judged {
			value := figure(t)
			if value == nil {
				row.Dots, values, row.Median.Label = nil, nil, "price unknown"
				break
			}
			values = append(values, *value)
			row.Dots = append(row.Dots, dot{tick{*value, t.Task + ": " + label(*value)}, 8 + i*7%17, t.Outcome}) // staggered, so that equal ones show
		}
		if n := len(values); n > 0 {
			slices.Sort(values)
			median := (values[n/2] + values[(n-1)/2]) / 2
			row.Median, largest = tick{median, "median " + label(median)}, max(largest, values[n-1])
		}
		p.Strips = append(p.Strips, row)
	}
	if largest == 0 {
		return p
	}
	step := roundUp(largest / 4)
	end := math.Ceil(largest/step) * step
	p.Ticks = ticks(end, step, label)
	for i := range p.Strips {
		row := &p.Strips[i]
		row.Median.At /= end
		for j := range row.Dots {
			row.Dots[j].At /= end
		}
	}
	return p
}

// roundUp returns the next of 1, 2 or 5 times a power of ten.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 5} {
		if x <= factor*power {
			return factor * power
		}
	}
	return 10 * power
}

func ticks(end, step float64, label func(float64) string) (list []tick) {
	for i := range int(math.Round(end/step)) + 1 {
		list = append(list, tick{float64(i) * step / end, label(float64(i) * step)})
	}
	return list
}
