package main

import (
	"bytes"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"text/template"

	"github.com/distkern/distkern/internal/figure"
)

//go:embed benchmarks.md.tmpl
var pageText string

// write puts the page and its pictures into a folder.
func write(folder string, all records, verdicts []verdict) error {
	parts := map[string]string{
		"facts": factTable(all), "summary": summary(verdicts), "misses": misses(verdicts), "targets": targetTable(all),
		"float32": peerTable(all, "float32"), "float64": peerTable(all, "float64"),
		"backEnds": backEndTable(all), "destination": destinationTable(all), "sizes": sizeAxis.table(all, "float32") + "\n" + sizeAxis.table(all, "float64"),
		"degrees": degreeAxis.table(all, "float32"), "counts": countAxis.table(all, "float32"), "worst": worstTable(all),
		"command": commandTable(all), "accuracy": accuracyTable(all),
	}
	for name, sheet := range map[string]figure.Sheet{"leads": leadSheet(all), "sweeps": sweepSheet(all)} {
		if len(sheet.Panels) == 0 {
			parts[name] = ""
			continue
		}
		parts[name] = "benchmarks-" + name + ".png"
		picture, err := sheet.PNG()
		if err = errors.Join(err, os.WriteFile(filepath.Join(folder, parts[name]), picture, 0o644)); err != nil {
			return err
		}
	}
	var page bytes.Buffer
	if err := template.Must(template.New("").Option("missingkey=error").Parse(pageText)).Execute(&page, parts); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "benchmarks.md"), page.Bytes(), 0o644)
}
