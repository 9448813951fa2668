package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestATaskMovesWholeToAnotherInstallation(t *testing.T) {
	t.Parallel()
	files := map[string]string{"a": "a0\n", "given": "given\n"}
	from, to := rig.NewRepo(t, files), rig.NewRepo(t, files)
	from.Cast(rig.Parts{
		"go":    {rig.Tool("delegate", "task", "child"), rig.Bash("seq 100000 > large; echo '<&>' | tee a /mnt/user-data/outputs/report"), rig.Tool("ask", "question", "more?")},
		"child": {rig.Bash("echo child > made"), modeltest.Say("made")},
	})
	from.Belay(3, "run", "--upload", "given", "go")
	archive := filepath.Join(t.TempDir(), "tasks.tar.gz")
	from.Belay(0, "export", "-o", archive)
	rig.Contains(t, from.Belay(2, "export", "-o", ".").Stderr, "no plain file")

	data, err := os.ReadFile(archive)
	to.Check(err)
	to.Write("../short", string(data[:len(data)/2]))
	rig.Contains(t, to.Belay(2, "import", "../short").Stderr, "cut short")
	rig.Contains(t, to.Belay(2, "import", "a").Stderr, "belay export")
	rig.Equal(t, strings.TrimSpace(to.Belay(0, "ls", "--json").Stdout), "[]")
	rig.Contains(t, to.Belay(0, "import", archive, "--project", ".").Stdout, "Imported 1 task")
	rig.Contains(t, to.Belay(0, "import", archive).Stdout, "Imported 0 tasks; 1 were here")

	for _, args := range [][]string{{"log", "last", "--json"}, {"log", from.Show().Children[0].ID, "--json"}, {"diff", "last"}} {
		rig.Contains(t, to.Belay(0, args...).Stdout, from.Belay(0, args...).Stdout)
	}
	rig.Equal(t, to.Sh("cat "+string(to.Show().Outputs[0])), "<&>\n")
	to.Model.Add(rig.Bash("cat /mnt/user-data/*/given /mnt/user-data/outputs/*"), modeltest.Say("done"))
	to.Belay(0, "send", "last", "yes")
	to.Belay(0, "resume", "last", "--apply")
	rig.Contains(t, to.Told(0), "now at "+to.Project)
	rig.Contains(t, to.Told(1), "given\n<&>")
	rig.Equal(t, to.Sh("cat a made; wc -l < large"), "<&>\nchild\n100000\n")
	rig.Equal(t, from.Read("a"), "a0\n")
}

func TestABackupOfAServerHasItsOwnFoldersAndStartsNothing(t *testing.T) {
	t.Parallel()
	from, to := rig.New(t, nil), rig.New(t, nil)
	s := from.Serve()
	from.Model.Add(rig.Bash("mkdir d; echo kept > d/file; ln -s d/file link"), modeltest.Say("done"), rig.Hang)
	id := rig.JSON[belay.Task](s, 201, "POST /tasks", map[string]any{"prompt": "go"}).ID
	s.Settled(id, belay.Done)
	from.Belay(0, "apply", id)
	fork := strings.TrimSpace(from.Belay(0, "fork", id).Stdout)
	from.Belay(0, "send", id, "more")
	from.Until("it runs", func() bool { return len(from.Model.Requests()) == 3 })
	s.Call(404, "GET /export?tasks=nothing", nil)
	to.Write("../backup", s.Call(200, "GET /export", nil))

	other := to.Serve()
	ada := other.Invite("Ada")
	to.Belay(2, "import", "../backup", "--user", "nobody")
	to.Belay(0, "import", "../backup", "--user", rig.JSON[struct{ User string }](ada, 200, "GET /me", nil).User)
	other.Call(404, "GET /tasks/"+id, nil)
	rig.Equal(t, ada.Settled(id, belay.Paused).Reason, "it was imported")
	rig.Equal(t, to.Sh("cat "+string(ada.Settled(fork, belay.Done).Project)+"/link"), "kept\n")
}
