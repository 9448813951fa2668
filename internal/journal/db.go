package journal

import (
	"database/sql"

	"github.com/belay/belay/internal/store"
)

// DB is the database, for records that belong to no task.
func (j *Journal) DB() *sql.DB { return j.db }

// Site is where the journal lies.
func (j *Journal) Site() store.Site { return j.site }
