package clone

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// Check says what is wrong with a repository's URL and ref. With public set, it has to be one of HTTPS.
func Check(address, ref string, public bool) error {
	u, err := url.Parse(address)
	if strings.HasPrefix(address, "git@") {
		u, err = &url.URL{Scheme: "ssh"}, nil
	}
	if err != nil || !slices.Contains([]string{"https", "http", "ssh", "file"}, u.Scheme) {
		return errors.New("the repository is no git URL; write it as in https://example.org/project.git, or as OWNER/NAME for GitHub")
	}
	switch _, password := u.User.Password(); {
	case public && u.Scheme != "https":
		return errors.New("you can fetch only a public repository, by its https URL")
	case password || u.User != nil && u.Scheme != "ssh":
		return errors.New("the repository's URL has a login in it; leave that to a git credential helper")
	case strings.ContainsAny(ref, ": *") || strings.HasPrefix(ref, "-"):
		return fmt.Errorf("%q is no branch, tag or commit", ref)
	}
	return nil
}
