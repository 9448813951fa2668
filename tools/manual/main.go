// Manual writes what is generated from the program: docs/reference or, with -package, a release's
// manual pages and shell completions. Run it from the top of the source.
package main

import (
	"errors"
	"flag"
	"log"
	"os"
	"path/filepath"
)

const referenceDir = "docs/reference"

func main() {
	into := flag.String("package", "", "write the manual pages and completions into `DIR`")
	flag.Parse()
	log.SetFlags(0)
	var err error
	if *into != "" {
		err = writePackage(*into)
	} else {
		err = writeReference()
	}
	if err != nil {
		log.Fatal(err)
	}
}

// reference returns the pages by their names.
func reference() (map[string]string, error) {
	settings, settingsErr := settingsPage()
	routes, types, apiErr := apiPages()
	return map[string]string{"commands.md": commandsPage(), "settings.md": settings, "api.md": routes, "api-types.md": types}, errors.Join(settingsErr, apiErr)
}

func writeReference() error {
	pages, err := reference()
	if err != nil {
		return err
	}
	err = os.MkdirAll(referenceDir, 0o777)
	for name, text := range pages {
		err = errors.Join(err, os.WriteFile(filepath.Join(referenceDir, name), []byte(text), 0o666))
	}
	return err
}
