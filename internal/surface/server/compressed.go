package server

import (
	"compress/gzip"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
)

// serveCompressed sends a file that the build has left as NAME.gz, and unpacks it for the rare client that cannot.
func serveCompressed(w http.ResponseWriter, r *http.Request, name string, packed fs.File) {
	var body io.Reader = packed
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	w.Header().Add("Vary", "Accept-Encoding")
	if info, err := packed.Stat(); err == nil && takesGzip(r) {
		w.Header().Set("Content-Encoding", "gzip")
		w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
	} else if body, err = gzip.NewReader(packed); err != nil {
		http.Error(w, "the workbench was built wrongly", http.StatusInternalServerError)
		return
	}
	_, _ = io.Copy(w, body) // the client has left
}

func takesGzip(r *http.Request) bool {
	for entry := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if coding, parameters, _ := mime.ParseMediaType(entry); coding == "gzip" {
			weight, unstated := strconv.ParseFloat(parameters["q"], 64)
			return unstated != nil || weight > 0
		}
	}
	return false
}
