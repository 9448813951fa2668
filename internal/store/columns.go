package store

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"time"
)

type scanner func(value any) error

func (s scanner) Scan(value any) error { return s(value) }

// JSON is a field for Query that decodes a column of text or bytes.
func JSON(into any) sql.Scanner {
	return scanner(func(value any) error { return json.Unmarshal(fmt.Appendf(nil, "%s", value), into) })
}

// AsJSON is the text for such a column. The value has to be plain data.
func AsJSON(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// Seconds is a field for Query that reads a Unix time. 0 and NULL are no time.
func Seconds(into *time.Time) sql.Scanner {
	return scanner(func(value any) error {
		if seconds, _ := value.(int64); seconds != 0 {
			*into = time.Unix(seconds, 0).UTC()
		}
		return nil
	})
}

// Alone is the fields of a query for one column.
func Alone[T any](value *T) []any { return []any{value} }
