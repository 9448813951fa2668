package acp

import (
	"cmp"
	"fmt"
	"mime"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/belay/belay"
)

// maxInline is the size up to which embedded text goes into the message. Any larger is an upload.
const maxInline = 64 << 10

// block is one part of a prompt.
type block struct {
	Type, Text, URI, MimeType string
	Data                      []byte
	Resource                  struct {
		URI, MimeType string
		Text          *string
		Blob          []byte
	}
}

// draft is a prompt on its way to becoming a message.
type draft struct {
	cwd string
	// typed is what the user wrote, with a mention in place of each thing that they attached.
	typed strings.Builder
	// context has the embedded texts.
	context []string
	files   []string
	// folder holds the files that came in the prompt itself.
	folder string
}

func (d *draft) message(typed string) belay.Message {
	if strings.TrimSpace(typed) == "" && len(d.files) > 0 {
		typed = "See what is attached."
	}
	return belay.Message{Text: strings.Join(append([]string{typed}, d.context...), "\n\n"), Files: d.files}
}

func (d *draft) discard() {
	if d.folder != "" {
		_ = os.RemoveAll(d.folder) // the system clears what is left
	}
}

func (d *draft) add(b block) error {
	switch r := b.Resource; {
	case b.Type == "text":
		d.typed.WriteString(b.Text)
	case b.Type == "image":
		return d.attach("image", b.MimeType, b.Data)
	case b.Type == "resource_link":
		name, file, inside := d.name(b.URI)
		if info, err := os.Stat(file); err == nil && !inside && info.Mode().IsRegular() { // a sandbox cannot see it
			d.files, name = append(d.files, file), filepath.Base(file)
		}
		d.mention(name)
	case b.Type == "resource" && r.Text != nil && len(*r.Text) <= maxInline:
		name, _, _ := d.name(r.URI)
		d.mention(name)
		d.context = append(d.context, name+", as the editor has it:\n"+fenced("", *r.Text))
	case b.Type == "resource":
		if r.Text != nil {
			r.Blob = []byte(*r.Text)
		}
		name, file, _ := d.name(r.URI)
		d.mention(name)
		return d.attach(filepath.Base(cmp.Or(file, "attachment")), r.MimeType, r.Blob)
	default:
		return badParams("a prompt may have text, images, resources and links to them, and no %.40q", b.Type)
	}
	return nil
}

func (d *draft) mention(name string) {
	if typed := d.typed.String(); typed != "" && !strings.ContainsAny(typed[len(typed)-1:], " \n(") {
		d.typed.WriteString(" ")
	}
	d.typed.WriteString("@" + name)
}

// name is what a model is to call a resource. For one on this machine it also
// returns the file, and whether that lies in the working folder.
func (d *draft) name(uri string) (name, file string, inside bool) {
	u, err := url.Parse(uri)
	if err != nil || u.Scheme != "file" || u.Host != "" && u.Host != "localhost" || !path.IsAbs(u.Path) {
		return uri, "", false
	}
	if file = filepath.FromSlash(u.Path); filepath.VolumeName(file[1:]) != "" { // as in /C:/
		file = file[1:]
	}
	name = file
	parent, _ := filepath.EvalSymlinks(filepath.Dir(file)) // as cwd is resolved
	if rel, ok := relative(d.cwd, filepath.Join(cmp.Or(parent, filepath.Dir(file)), filepath.Base(file))); ok {
		name, inside = filepath.ToSlash(rel), true
	}
	if u.Fragment != "" { // the lines of a selection
		name += "#" + u.Fragment
	}
	return name, file, inside
}

// attach makes a file of data, for the task to get as an upload.
func (d *draft) attach(name, mediaType string, data []byte) (err error) {
	if len(data) == 0 {
		return badParams("the attached %s is empty", name)
	} else if d.folder == "" {
		if d.folder, err = os.MkdirTemp("", "belay-attached-"); err != nil {
			return err
		}
	}
	if filepath.Ext(name) == "" {
		mediaType, _, _ = mime.ParseMediaType(mediaType)
		if kind, format, _ := strings.Cut(mediaType, "/"); kind == "image" || format == "pdf" {
			name += "." + strings.TrimSuffix(format, "+xml")
		}
	}
	file := filepath.Join(d.folder, name)
	for n := 2; ; n++ {
		if _, err := os.Lstat(file); err != nil {
			break
		}
		file = filepath.Join(d.folder, fmt.Sprint(n, "-", name))
	}
	d.files = append(d.files, file)
	return os.WriteFile(file, data, 0o600)
}
