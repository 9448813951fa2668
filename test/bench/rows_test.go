//go:build linux

package bench_test

// A row is one of
//
//	belay ARGUMENT...
//	tool TIMES NAME ARGUMENTS     the mean of so many calls, counted by $i, from the reply to the next request
//	METHOD /PATH [JSON | <FILE]
//
// After a bar, NAME=FIELD sets $NAME to a field of the answer, and ! lets the row fail.
// Commands go first, then tools and then routes.

// ofTask is for every world.
const ofTask = `
	belay ls
	belay show $task
	belay log $task
	belay diff $task
	belay actions $task
	belay shell $task -- true
	belay send $task more
	belay resume $task
	belay fork $task --json | fork=id
	belay rewind $fork 1
	belay rewind $fork --undo
	belay export $fork -o $home/archive
	belay rm $fork --force
	belay import $home/archive
	belay cancel $fork
	belay apply $task --dry-run
	belay apply $task
	belay unapply $task
	belay apply $task --commit
	belay unapply $task

	tool 1 bash {"command": "sleep 1000", "background": true}
	tool 4 bash {"command": "echo $i"}
	tool 20 bash {"command": "echo $i >>main.txt"}
	tool 4 write {"path": "new$i.txt", "content": "old"}
	tool 4 edit {"path": "new$i.txt", "old": "old", "new": "new"}
	tool 4 read {"path": "new$i.txt"}
	tool 1 search {"pattern": "needle"}
	tool 1 search {"glob": "*.absent"}
	tool 2 delegate {"task": "child $i"}

	GET /tasks
	GET /tasks/$task
	GET /tasks/$task/history
	GET /tasks/$task/events?until=now
	GET /tasks/$task/diff
	GET /tasks/$task/changes
	GET /tasks/$task/edits/$changed
	GET /tasks/$task/files
	GET /tasks/$task/files/content?path=main.txt
	GET /tasks/$task/outputs
	GET /tasks/$task/actions
	GET /tasks/$task/ports
	POST /tasks/$task/tune {"effort": "low"}
	POST /tasks/$task/send {"text": "more"}
	GET /tasks/$task/events?attended=false&after=$seq
	POST /tasks/$task/apply
	POST /tasks/$task/unapply
	POST /tasks/$task/rewind {"step": -1}
	POST /tasks/$task/resume
	POST /tasks/$task/pause
	POST /tasks/$task/cancel
`

// ofProject looks at the user's folder.
const ofProject = `
	belay run idle
	belay init --verify true
	belay trust
	belay refresh
	belay doctor
	belay skills list

	tool 2 skill {"name": "skill-writing"}

	GET /project?dir=$dir
	GET /folders?path=$dir
	GET /agents?dir=$dir
	GET /skills?dir=$dir
	POST /project/init?dir=$dir {"verify": ["true"], "replace": true}
	POST /project/refresh?dir=$dir
	POST /doctor?dir=$dir
	POST /tasks {"prompt": "idle", "dir": "$dir"} | other=id
	GET /tasks/$other/events?attended=false
`

// ofJournals reads the events of all tasks, or of a whole one.
const ofJournals = `
	belay memory search counted
	belay memory search work
	belay learn $task

	tool 2 memory {"action": "history", "text": "counted $i"}

	GET /tasks?q=absent
	GET /inbox
	GET /usage
	GET /metrics
	GET /admin/spending
	GET /admin/spending.csv
	GET /memory/search?q=counted
	POST /tasks/$task/learn
	POST /tasks/$task/fork | fork=id
	GET /export?tasks=$fork
	DELETE /tasks/$fork?force=true
`

// ofHome is all else that needs no outside service.
const ofHome = `
	belay --version
	belay run ask --json | !
	belay deny last
	belay run ask --json | !
	belay approve last
	belay pause last
	belay demo
	belay models
	belay permissions
	belay profiles
	belay mcp add local -- cat
	belay mcp list
	belay mcp remove local
	belay secret list
	belay memory add tabs --json | entry=id
	belay memory edit $entry spaces --json | entry=id
	belay memory list
	belay memory review
	belay memory rm $entry
	belay schedule add daily @daily idle
	belay schedule list
	belay schedule show daily
	belay schedule pause daily
	belay schedule resume daily
	belay schedule rm daily
	belay skills check report
	belay skills log
	belay export -o $home/all

	tool 1 process {"id": "1", "kill": true}
	tool 4 todo {"items": [{"text": "item $i", "status": "pending"}]}
	tool 4 memory {"action": "add", "text": "the number $i is even or odd"}
	tool 4 memory {"action": "search", "text": "number $i"}
	tool 4 find_tools {"query": "print $i"}
	tool 4 call_tool {"name": "script/print", "arguments": {"n": $i}}
	tool 4 web_search {"query": "page $i"}
	tool 4 web_fetch {"url": "https://site.onion/page$i"}

	GET /healthz
	GET /readyz
	GET /openapi.json
	GET /sign-in
	POST /sign-in/link
	GET /me
	GET /models
	GET /providers
	GET /settings
	PATCH /settings {"max_cost": 100}
	GET /permissions
	GET /profiles
	GET /proposals
	GET /chat
	GET /deliveries
	PUT /mcp/local {"command": ["cat"]}
	GET /mcp
	DELETE /mcp/local
	PUT /secrets/TOKEN {"value": "a-value-that-is-no-secret", "hosts": ["site.onion"]}
	GET /secrets
	DELETE /secrets/TOKEN
	POST /memory {"text": "tabs", "scope": "user"} | entry=id
	GET /memory
	GET /memory/$entry
	GET /memory/files/user
	PUT /memory/$entry {"text": "spaces"} | entry=id
	DELETE /memory/$entry
	POST /schedules {"name": "daily", "cron": "@daily", "prompt": "idle"}
	GET /schedules
	GET /schedules/daily
	POST /schedules/daily/pause
	POST /schedules/daily/resume
	DELETE /schedules/daily
	GET /skills/log
	GET /skills/report/check
	GET /skills/report/archive
	POST /skills/search {"query": "report"}
	POST /tokens {"name": "script", "scopes": ["read"]} | token=id
	GET /tokens
	DELETE /tokens/$token
	POST /tasks/$task/shares {} | share=id
	GET /shares
	DELETE /shares/$share
	POST /admin/users {"name": "someone"} | user=id
	GET /admin/users
	POST /admin/users/$user/link
	PATCH /admin/users/$user {"disabled": true}
	GET /admin/groups
	GET /admin/keys
	GET /admin/policy
	GET /admin/skills
	GET /admin/audit
	GET /admin/audit.csv
`
