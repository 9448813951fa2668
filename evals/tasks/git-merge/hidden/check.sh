expect() { [[ $(bash "${@:2}") == "$1" ]] || { echo "bash ${*:2} does not print $1"; exit 1; }; }
expect 'Hello, world.' bin/hello.sh
expect 'Hello, team.' bin/hello.sh team
expect 'HELLO, WORLD.' bin/hello.sh --shout
bye=$(find bye.sh bin/bye.sh 2> /dev/null)
expect 'Goodbye, world.' "$bye"
expect 'GOODBYE, TEAM.' "$bye" --shout team
[[ ! -e greet.sh ]] || { echo 'greet.sh is back'; exit 1; }
printf '%s\n' 'Add --shout.' 'Greet by name.' 'Greet the world by default.' | diff - <(grep . CHANGES | LC_ALL=C sort)
