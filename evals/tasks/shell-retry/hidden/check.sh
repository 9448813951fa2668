set -u
fail() { echo "$1"; exit 1; }
script=$PWD/retry.sh
cd "$(mktemp -d)" || exit
mkdir bin tmp
printf '#!/bin/sh\necho "$1" >> slept\n' > bin/sleep
cat > bin/flaky <<'EOF'
#!/bin/sh
echo >> tries
echo "try $(($(wc -l < tries))) of <$2> <$3>"
cat
[ "$(wc -l < tries)" -ge "$1" ] || exit 7
EOF
chmod +x bin/*
export PATH=$PWD/bin:$PATH TMPDIR=$PWD/tmp
try() { # the limit, the try that succeeds, and then the last try, its status and the sleeps
  : > tries; : > slept
  printf 'a\0b\n\n' | bash "$script" "$1" flaky "$2" 'x  y' '*' > out
  [[ $? == "$4" ]] || fail "with $1 and $2, the status is not $4"
  printf 'try %s of <x  y> <*>\na\0b\n\n' "$3" | cmp - out || fail "with $1 and $2, the output is wrong"
  [[ $(xargs < slept) == "$5" ]] || fail "with $1 and $2, it slept $(xargs < slept)"
}
try 3 1 1 0 ''
try 9 3 3 0 '1 2'
try 6 99 6 7 '1 2 4 8 8'
try 1 2 1 7 ''
[[ -z $(ls -A tmp) ]] || fail 'a temporary file is left'
